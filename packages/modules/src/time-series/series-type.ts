import { type DatabaseView, defineType, type ValueReader, type ValueWriter } from '../api/index.ts';
import { AGGREGATORS, Bucket } from './aggregation.ts';
import { decode } from './chunk.ts';
import type { LabelIndex } from './label-index.ts';
import { DUPLICATE_POLICIES, LARGEST_CHUNK, type Rule, Series, Settings, SMALLEST_CHUNK } from './series.ts';

const LATEST_TIME = Number.MAX_SAFE_INTEGER;

export function keyBytes(key: string): Buffer {
  return Buffer.from(key, 'latin1');
}

function saveRule({ destination, aggregator, duration, alignment, open }: Rule, writer: ValueWriter): void {
  writer.data(keyBytes(destination));
  const numbers = [AGGREGATORS.indexOf(aggregator), duration, alignment, Number(open !== undefined)];
  if (open)
    numbers.push(
      open.start,
      open.previous?.time ?? -1,
      open.previous?.value ?? 0,
      ...Bucket.FIGURES.map((name) => open[name]),
    );
  for (const number of numbers) writer.number(number);
}

function save(series: Series, writer: ValueWriter): void {
  const { settings, source, rules, chunks } = series;
  writer.number(settings.retention);
  writer.number(settings.chunkSize);
  writer.number(Number(settings.isCompressed));
  writer.number(DUPLICATE_POLICIES.indexOf(settings.duplicatePolicy));
  writer.number(settings.ignoredTimeDifference);
  writer.number(settings.ignoredValueDifference);
  writer.number(settings.labels.size);
  for (const text of [...settings.labels].flat()) writer.data(text);
  writer.number(Number(source !== undefined));
  if (source !== undefined) writer.data(keyBytes(source));
  writer.number(rules.length);
  for (const rule of rules) saveRule(rule, writer);
  writer.number(chunks.length);
  for (const { encoded, lastTime, lastValue } of chunks) {
    writer.data(encoded);
    writer.number(lastTime);
    writer.number(lastValue);
  }
}

function loadList<Item>(reader: ValueReader, load: () => Item): Item[] {
  const items: Item[] = [];
  for (let left = reader.integer(0, Infinity); left > 0; left--) items.push(load());
  return items;
}

function loadKey(reader: ValueReader): string {
  return Buffer.from(reader.bytes()).toString('latin1');
}

function loadBucket(reader: ValueReader): Bucket {
  const start = reader.integer(-LATEST_TIME, LATEST_TIME);
  const previous = { time: reader.integer(-1, LATEST_TIME), value: reader.number() };
  const bucket = new Bucket(start, previous.time < 0 ? undefined : previous);
  for (const name of Bucket.FIGURES) bucket[name] = reader.number();
  return bucket;
}

function load(reader: ValueReader): Series {
  const series = new Series().configure({
    retention: reader.integer(0, LATEST_TIME),
    chunkSize: reader.integer(SMALLEST_CHUNK, LARGEST_CHUNK),
    isCompressed: reader.integer(0, 1) === 1,
    duplicatePolicy: DUPLICATE_POLICIES[reader.integer(0, DUPLICATE_POLICIES.length - 1)]!,
    ignoredTimeDifference: reader.integer(0, LATEST_TIME),
    ignoredValueDifference: reader.number(),
    labels: new Map(loadList(reader, () => [reader.text(), reader.text()])),
  });
  if (reader.integer(0, 1) === 1) series.source = loadKey(reader);
  series.rules = loadList(reader, () => ({
    destination: loadKey(reader),
    aggregator: AGGREGATORS[reader.integer(0, AGGREGATORS.length - 1)]!,
    duration: reader.integer(1, LATEST_TIME),
    alignment: reader.integer(0, LATEST_TIME),
    open: reader.integer(0, 1) === 1 ? loadBucket(reader) : undefined,
  }));
  loadList(reader, () => {
    const samples = decode(Buffer.from(reader.bytes()));
    samples.push(reader.number(), reader.number());
    const isInOrder = samples.times.every(
      (time, i, times) => Number.isSafeInteger(time) && time > (times[i - 1] ?? series.lastTime),
    );
    if (!isInOrder) throw new RangeError('its samples are out of order');
    series.appendChunk(samples);
  });
  return series;
}

/** The two ends of a rule know each other by key. What still names the new key is left from a rule that has ended. */
function followRename(series: Series, from: string, to: string, database: DatabaseView): void {
  const source = series.source === undefined ? undefined : database.edit(seriesType, keyBytes(series.source));
  if (source !== undefined) source.rules = source.rules.filter((rule) => rule.destination !== to);
  for (const rule of source?.rules ?? []) if (rule.destination === from) rule.destination = to;
  for (const rule of series.rules) {
    const destination = database.edit(seriesType, keyBytes(rule.destination));
    if (destination?.source === from) destination.source = to;
    else if (destination?.source === to) destination.source = undefined;
  }
}

export const seriesType = defineType<Series, LabelIndex>({
  name: 'TSDB-TYPE',
  version: 1,
  save,
  load,
  size: (series) => series.memoryBytes,
  copy(series) {
    const copy = new Series().configure(Object.assign(new Settings(), series.settings));
    for (const chunk of series.chunks) copy.appendChunk(chunk.samples());
    return copy;
  },
  placed(series, key, database, index) {
    const name = key.toString('latin1');
    if (series.key === undefined) index.add(series);
    else if (series.key !== name) followRename(series, series.key, name, database);
    series.key = name;
  },
  freed: (series, index) => index.remove(series),
});
