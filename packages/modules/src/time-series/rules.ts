/**
 * Compaction rules. A rule holds only while each of its two series names the other, so deleting or replacing either
 * needs no change to the other key.
 */
import { Bucket, bucketStartOf } from './aggregation.ts';
import type { Sample } from './chunk.ts';
import type { SeriesCall } from './options.ts';
import { readRange } from './range.ts';
import type { Rule, Series } from './series.ts';
import { keyBytes, seriesType } from './series-type.ts';

export function liveRulesOf({ database }: SeriesCall, source: Series): Rule[] {
  return source.rules.filter((rule) => database.peek(seriesType, keyBytes(rule.destination))?.source === source.key);
}

/** The rule that fills a series. */
export function ruleInto({ database }: SeriesCall, { source, key }: Series): Rule | undefined {
  if (source === undefined) return undefined;
  return database.peek(seriesType, keyBytes(source))?.rules.find((rule) => rule.destination === key);
}

function summaryOf({ aggregator, duration }: Rule, bucket: Bucket, next?: Sample): Sample {
  const { start } = bucket;
  return { time: Math.max(0, start), value: bucket.result(aggregator, start, start + duration, next) };
}

/** What LATEST adds to a compaction. */
export function unclosedBucketOf(call: SeriesCall, series: Series): Sample | undefined {
  const rule = ruleInto(call, series);
  const sample = rule?.open && summaryOf(rule, rule.open);
  return sample && sample.time > series.lastTime ? sample : undefined;
}

function changeDestination(call: SeriesCall, source: Series, rule: Rule, change: (destination: Series) => void): void {
  const key = keyBytes(rule.destination);
  const destination = call.database.peek(seriesType, key)?.source === source.key && call.write(seriesType, key);
  if (!destination) return;
  change(destination);
  call.changed(key, 'ts.add:dest');
}

/** A sample has been added after all the others. */
export function compactAppended(call: SeriesCall, source: Series, time: number, value: number): void {
  for (const rule of source.rules) {
    const { open } = rule;
    const start = bucketStartOf(rule, time);
    if (open?.start !== start) {
      const closed = open && summaryOf(rule, open, { time, value });
      if (closed) changeDestination(call, source, rule, (destination) => destination.put(closed.time, closed.value));
      rule.open = new Bucket(start, open?.lastSample);
    }
    rule.open!.add(time, value);
  }
}

function reopen(source: Series, rule: Rule, start: number): void {
  const bucket = new Bucket(start, source.before(start));
  for (const { time, value } of readRange(source, { from: start, to: Infinity })) bucket.add(time, value);
  rule.open = bucket.count === 0 ? undefined : bucket;
}

/** Samples have been changed, inserted or deleted in this range, so its buckets are worked out again. */
export function compactAgain(call: SeriesCall, source: Series, from: number, to: number): void {
  for (const rule of source.rules) {
    // A time-weighted average also depends on the sample on each side of its bucket.
    const [before, after] = rule.aggregator === 'twa' ? [source.before(from), source.after(to)] : [];
    const first = bucketStartOf(rule, before?.time ?? from);
    const last = bucketStartOf(rule, after?.time ?? to);
    const openStart = bucketStartOf(rule, source.lastTime);
    if (last >= openStart) reopen(source, rule, openStart);
    if (first === openStart && last === openStart) continue;
    const closed = readRange(source, { from: first, to: last + rule.duration, bucketing: rule });
    changeDestination(call, source, rule, (destination) => {
      // A delete may have opened again a bucket that had been written out.
      destination.delete(
        Math.max(0, last >= openStart && rule.open ? Math.min(first, openStart) : first),
        Math.max(0, last),
      );
      for (const { time, value } of closed)
        if (time <= Math.max(0, last) && time < openStart) destination.put(time, value);
    });
  }
}
