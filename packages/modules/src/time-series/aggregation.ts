import type { Sample } from './chunk.ts';

/** Those that can also combine series at one moment, where there is no order. */
export const REDUCERS = ['avg', 'sum', 'min', 'max', 'range', 'count', 'std.p', 'std.s', 'var.p', 'var.s'] as const;
export const AGGREGATORS = [...REDUCERS, 'first', 'last', 'twa'] as const;
export type Aggregator = (typeof AGGREGATORS)[number];

export interface Bucketing {
  readonly aggregator: Aggregator;
  readonly duration: number;
  /** A time at which a bucket starts. */
  readonly alignment: number;
}

/** Negative if the bucket that holds time 0 starts before it. */
export function bucketStartOf({ duration, alignment }: Bucketing, time: number): number {
  const offset = (time - alignment) % duration;
  return time - (offset < 0 ? offset + duration : offset);
}

function interpolate(a: Sample, b: Sample, time: number): number {
  return a.value + ((b.value - a.value) * (time - a.time)) / (b.time - a.time);
}

/** All that any aggregator needs to know of the samples in a span of time. */
export class Bucket {
  /** The fields that are saved with a rule. */
  static readonly FIGURES = [
    'count',
    'sum',
    'min',
    'max',
    'mean',
    'squares',
    'area',
    'firstTime',
    'first',
    'lastTime',
    'last',
  ] as const;

  readonly start: number;
  /** The sample before the bucket. */
  readonly previous: Sample | undefined;
  count = 0;
  sum = 0;
  min = Infinity;
  max = -Infinity;
  /** With the sum of squared deviations, kept by Welford's method, which does not cancel out as raw squares do. */
  mean = 0;
  squares = 0;
  /** Under the line that joins the samples. */
  area = 0;
  firstTime = 0;
  first = 0;
  lastTime = 0;
  last = 0;

  constructor(start: number, previous?: Sample) {
    this.start = start;
    this.previous = previous;
  }

  get lastSample(): Sample | undefined {
    return this.count === 0 ? this.previous : { time: this.lastTime, value: this.last };
  }

  add(time: number, value: number): void {
    if (this.count++ === 0) {
      this.firstTime = time;
      this.first = value;
    } else this.area += ((this.last + value) / 2) * (time - this.lastTime);
    const deviation = value - this.mean;
    this.mean += deviation / this.count;
    this.squares += deviation * (value - this.mean);
    this.sum += value;
    this.min = Math.min(this.min, value);
    this.max = Math.max(this.max, value);
    this.lastTime = time;
    this.last = value;
  }

  /** The last three matter only to `twa`: the span to average over, and the sample after the bucket. */
  result(aggregator: Aggregator, from = 0, to = 0, next?: Sample): number {
    const { count } = this;
    if (aggregator === 'twa') return this.timeWeightedAverage(from, to, next);
    if (aggregator === 'count' || aggregator === 'sum') return this[aggregator];
    if (count === 0) return aggregator === 'last' ? (this.previous?.value ?? NaN) : NaN;
    switch (aggregator) {
      case 'avg':
        return this.sum / count;
      case 'range':
        return this.max - this.min;
      case 'var.p':
        return this.squares / count;
      case 'var.s':
        return count === 1 ? 0 : this.squares / (count - 1);
      case 'std.p':
        return Math.sqrt(this.result('var.p'));
      case 'std.s':
        return Math.sqrt(this.result('var.s'));
      default:
        return this[aggregator];
    }
  }

  /** The line runs on to an edge of the span only if there is a sample beyond that edge. */
  private timeWeightedAverage(from: number, to: number, next: Sample | undefined): number {
    const { previous, first, firstTime, last, lastTime } = this;
    if (this.count === 0) return previous && next ? interpolate(previous, next, (from + to) / 2) : NaN;
    let { area } = this;
    if (previous)
      area += interpolate(previous, { time: firstTime, value: first }, (from + firstTime) / 2) * (firstTime - from);
    if (next) area += interpolate({ time: lastTime, value: last }, next, (lastTime + to) / 2) * (to - lastTime);
    const span = (next ? to : lastTime) - (previous ? from : firstTime);
    return span === 0 ? last : area / span;
  }
}
