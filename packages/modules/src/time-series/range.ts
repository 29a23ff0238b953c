/** Reads a range of a series, raw or in buckets. */
import { CommandError, type Room } from '../api/index.ts';
import { Bucket, type Bucketing, bucketStartOf } from './aggregation.ts';
import { type Sample, Samples } from './chunk.ts';
import type { Series } from './series.ts';

const MOST_BUCKETS_WITH_EMPTY = 1_000_000;
const TOO_MANY_BUCKETS = new CommandError(`ERR TSDB: EMPTY cannot give more than ${MOST_BUCKETS_WITH_EMPTY} buckets`);
/** V8 ends the process when an array grows to about twice this. */
const MOST_SAMPLES = 60_000_000;
const TOO_MANY_SAMPLES = new CommandError(`ERR TSDB: a range cannot cover more than ${MOST_SAMPLES} samples`);
/** A sample in two arrays that grow by copying, and one in a reply. */
const COLLECTED_BYTES = 48;
const REPLIED_BYTES = 256;

export interface RangeQuery {
  /** For a client's query. A compaction has begun to write, and cannot be refused. */
  room?: Room;
  from: number;
  to: number;
  isReversed?: boolean;
  count?: number;
  onlyTimes?: ReadonlySet<number>;
  onlyValues?: readonly [min: number, max: number];
  bucketing?: Bucketing;
  /** How far through a bucket its timestamp is: 0, a half or 1. */
  stampedAt?: number;
  reportsEmpty?: boolean;
}

/** The samples that pass the filters. With a `count`, it stops in the first chunk that takes it past so many results. */
function collect(series: Series, query: RangeQuery, unclosed: Sample | undefined): Samples {
  const {
    to,
    isReversed,
    count = Infinity,
    onlyTimes,
    onlyValues: [min, max] = [-Infinity, Infinity],
    bucketing,
  } = query;
  const from = Math.max(query.from, series.oldestRetained);
  const passes = (time: number, value: number): boolean =>
    time >= from && time <= to && value >= min && value <= max && (onlyTimes?.has(time) ?? true);
  const samples = new Samples();
  let [resultCount, lastStart] = [0, NaN];
  const take = (time: number, value: number): void => {
    if (!passes(time, value)) return;
    const start = bucketing === undefined ? time : bucketStartOf(bucketing, time);
    if (start !== lastStart) resultCount++;
    lastStart = start;
    samples.push(time, value);
  };
  if (unclosed && isReversed) take(unclosed.time, unclosed.value);
  for (const { times, values } of series.walk(from, to, isReversed)) {
    if (isReversed) for (let i = times.length - 1; i >= 0; i--) take(times[i]!, values[i]!);
    else for (let i = 0; i < times.length; i++) take(times[i]!, values[i]!);
    if (resultCount > count) break;
    if (query.room !== undefined && samples.times.length > MOST_SAMPLES) throw TOO_MANY_SAMPLES;
    query.room?.reserve(times.length * COLLECTED_BYTES);
  }
  if (unclosed && !isReversed && resultCount <= count) take(unclosed.time, unclosed.value);
  if (isReversed) for (const column of [samples.times, samples.values]) column.reverse();
  return samples;
}

/** The starts of the first and last buckets of a query with EMPTY, which go no further than the series does. */
function spanWithEmpty(series: Series, query: RangeQuery, bucketing: Bucketing, lastTime: number): [number, number] {
  const { count = Infinity, isReversed } = query;
  const { duration } = bucketing;
  let first = bucketStartOf(bucketing, Math.max(query.from, series.after(-1)?.time ?? Math.max(0, lastTime)));
  let last = lastTime < 0 ? -Infinity : bucketStartOf(bucketing, Math.min(query.to, lastTime));
  if (isReversed) first = Math.max(first, last - (count - 1) * duration);
  else last = Math.min(last, first + (count - 1) * duration);
  if ((last - first) / duration >= MOST_BUCKETS_WITH_EMPTY) throw TOO_MANY_BUCKETS;
  return [first, last];
}

function aggregate(series: Series, query: RangeQuery, bucketing: Bucketing, unclosed: Sample | undefined): Samples {
  const { aggregator, duration } = bucketing;
  const { stampedAt = 0, reportsEmpty } = query;
  const [first, last] = reportsEmpty
    ? spanWithEmpty(series, query, bucketing, unclosed?.time ?? series.lastTime)
    : [-Infinity, Infinity];
  const [from, to] = [Math.max(query.from, first), Math.min(query.to, last + duration - 1)];
  if (reportsEmpty) query.room?.reserve(Math.max(0, (last - first) / duration) * COLLECTED_BYTES);
  const samples = collect(series, { ...query, from, to }, unclosed);
  const { times, values } = samples;
  const needsNeighbours = aggregator === 'twa' || (aggregator === 'last' && reportsEmpty);
  const following = needsNeighbours ? series.after(to) : undefined;
  let previous = needsNeighbours ? series.before(from) : undefined;
  const results = new Samples();
  for (let i = 0, start = first; reportsEmpty ? start <= last : i < times.length; start += duration) {
    if (!reportsEmpty) start = bucketStartOf(bucketing, times[i]!);
    const bucket = new Bucket(start, previous);
    for (; i < times.length && times[i]! - start < duration; i++) bucket.add(times[i]!, values[i]!);
    const value = bucket.result(
      aggregator,
      Math.max(start, query.from),
      Math.min(start + duration, query.to),
      samples.at(i) ?? following,
    );
    results.push(Math.max(0, start + Math.floor(stampedAt * duration)), value);
    previous = bucket.lastSample;
  }
  return results;
}

/** In the query's order. `unclosed` is the bucket that a compaction has not been given yet. */
export function readRange(series: Series, query: RangeQuery, unclosed?: Sample): Sample[] {
  const { bucketing, isReversed, count, from, to } = query;
  if (from > to) return [];
  const { times, values } = bucketing
    ? aggregate(series, query, bucketing, unclosed)
    : collect(series, query, unclosed);
  const length = Math.min(times.length, count ?? Infinity);
  query.room?.reserve(length * REPLIED_BYTES);
  return Array.from({ length }, (_, i) => {
    const at = isReversed ? times.length - 1 - i : i;
    return { time: times[at]!, value: values[at]! };
  });
}
