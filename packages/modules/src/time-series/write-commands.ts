import { type Bytes, CommandError, type Data, OK, type Reply } from '../api/index.ts';
import { bucketStartOf } from './aggregation.ts';
import {
  checkValue,
  NO_KEY,
  readBound,
  readBucketing,
  readPolicy,
  readSetting,
  readTime,
  readValue,
  refusal,
  type SeriesCall,
  type SeriesCommands,
} from './options.ts';
import { compactAgain, compactAppended, liveRulesOf, ruleInto } from './rules.ts';
import { type DuplicatePolicy, Series, Settings } from './series.ts';
import { seriesType } from './series-type.ts';

const DUPLICATE = refusal('Error at upsert, update is not supported when DUPLICATE_POLICY is set to BLOCK mode');
const TOO_OLD = refusal('Timestamp is older than retention');
const NOT_NEWEST = refusal('timestamp must be equal to or higher than the maximum existing timestamp');

const SETTINGS_SYNTAX =
  '[RETENTION period:integer] [ENCODING (COMPRESSED | UNCOMPRESSED)] [CHUNK_SIZE size:integer] [DUPLICATE_POLICY policy] [IGNORE time-diff:integer value-diff:double] [LABELS (label value)...]';

function mustWrite(call: SeriesCall, key: Bytes): Series {
  const series = call.write(seriesType, key);
  if (series === undefined) throw NO_KEY;
  return series;
}

function writeOrCreate(call: SeriesCall, key: Bytes, settings: Settings | undefined): Series {
  return (
    call.write(seriesType, key) ?? call.create(seriesType, key, new Series().configure(settings ?? new Settings()))
  );
}

function combine(policy: DuplicatePolicy, old: number, value: number): number {
  if (policy === 'block') throw DUPLICATE;
  if (policy === 'min' || policy === 'max') return Math[policy](old, value);
  if (policy === 'sum') return checkValue(old + value);
  return policy === 'first' ? old : value;
}

function isIgnored(call: SeriesCall, series: Series, time: number, value: number): boolean {
  const { newest, settings } = series;
  if (settings.duplicatePolicy !== 'last' || newest === undefined || ruleInto(call, series)) return false;
  const isSoon = time >= newest.lastTime && time - newest.lastTime <= settings.ignoredTimeDifference;
  return isSoon && Math.abs(value - newest.lastValue) <= settings.ignoredValueDifference;
}

/** Returns the time of the sample that now stands for this one. */
function add(
  call: SeriesCall,
  key: Bytes,
  series: Series,
  time: number,
  value: number,
  policy?: DuplicatePolicy,
): number {
  if ((policy ?? 'last') === 'last' && isIgnored(call, series, time, value)) return series.lastTime;
  if (time > series.lastTime) {
    series.append(time, value);
    if (series.rules.length > 0) compactAppended(call, series, time, value);
  } else {
    if (time < series.oldestRetained) throw TOO_OLD;
    series.put(time, value, (old) => combine(policy ?? series.settings.duplicatePolicy, old, value));
    compactAgain(call, series, time, time);
  }
  call.changed(key);
  return time;
}

/** Sends the request on with the times that it left to the clock, which `edit` puts among its words. */
function propagateWithTimes(call: SeriesCall, edit: (words: Data[], now: string) => void): void {
  if (!call.isPropagating) return;
  const { args } = call;
  args.position = 0;
  const words: Data[] = Array.from({ length: args.remaining }, () => args.bytes());
  edit(words, String(call.now));
  call.propagate(words);
}

function addOne(call: SeriesCall): Reply {
  const { args } = call;
  const key = args.bytes();
  const isNow = args.accept('*');
  const time = isNow ? call.now : readTime(args);
  const value = readValue(args);
  const settings = args.remaining > 0 ? new Settings() : undefined;
  let policy: DuplicatePolicy | undefined;
  while (args.remaining > 0) {
    if (args.accept('on_duplicate')) policy = readPolicy(args);
    else readSetting(args, settings!);
  }
  const added = add(call, key, writeOrCreate(call, key, settings), time, value, policy);
  if (isNow) propagateWithTimes(call, (words, now) => words.splice(2, 1, now));
  return added;
}

function addMany(call: SeriesCall): Reply {
  const { args } = call;
  const placesOfNow: number[] = [];
  const replies: Reply[] = [];
  if (args.remaining % 3 !== 0) throw new CommandError("ERR wrong number of arguments for 'ts.madd' command");
  while (args.remaining > 0) {
    const next = args.position + 3;
    try {
      const key = args.bytes();
      const isNow = args.accept('*');
      if (isNow) placesOfNow.push(next - 2);
      const [time, value] = [isNow ? call.now : readTime(args), readValue(args)];
      const series = call.database.peek(seriesType, key) && call.write(seriesType, key);
      replies.push(series ? add(call, key, series, time, value) : refusal('the key is not a TSDB key'));
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      replies.push(error);
    }
    args.position = next;
  }
  if (placesOfNow.length === 0) return replies;
  propagateWithTimes(call, (words, now) => {
    for (const place of placesOfNow) words[place] = now;
  });
  return replies;
}

function increment(call: SeriesCall, sign: number): Reply {
  const { args } = call;
  const [key, change] = [args.bytes(), sign * readValue(args)];
  const settings = new Settings();
  let given: number | undefined;
  while (args.remaining > 0) {
    if (!args.accept('timestamp')) readSetting(args, settings);
    else if (!args.accept('*')) given = readTime(args);
  }
  const series = writeOrCreate(call, key, settings);
  const time = given ?? call.now;
  if (time < series.lastTime) throw NOT_NEWEST;
  const added = add(call, key, series, time, checkValue((series.newest?.lastValue ?? 0) + change), 'last');
  if (given === undefined) propagateWithTimes(call, (words, now) => words.splice(3, 0, 'TIMESTAMP', now));
  return added;
}

function createRule(call: SeriesCall): Reply {
  const { args } = call;
  const [sourceKey, destinationKey] = [args.bytes(), args.bytes()];
  if (!args.accept('aggregation')) args.end();
  const bucketing = { ...readBucketing(args), alignment: args.remaining > 0 ? readTime(args) : 0 };
  args.end();
  const [source, destination] = [mustWrite(call, sourceKey), mustWrite(call, destinationKey)];
  if (source === destination) throw refusal('the source key and destination key should be different');
  if (ruleInto(call, source)) throw refusal('the source key already has a source rule');
  if (ruleInto(call, destination)) throw refusal('the destination key already has a src rule');
  if (liveRulesOf(call, destination).length > 0) throw refusal('the destination key already has a dst rule');
  source.rules = [...liveRulesOf(call, source), { ...bucketing, destination: destination.key!, open: undefined }];
  destination.source = source.key;
  call.changed(sourceKey, 'ts.createrule:src');
  call.changed(destinationKey, 'ts.createrule:dest');
  return OK;
}

function deleteRule(call: SeriesCall): Reply {
  const [sourceKey, destinationKey] = [call.args.bytes(), call.args.bytes()];
  const [source, destination] = [mustWrite(call, sourceKey), mustWrite(call, destinationKey)];
  const rule = liveRulesOf(call, source).find((candidate) => candidate.destination === destination.key);
  if (rule === undefined) throw refusal('compaction rule does not exist');
  source.rules = source.rules.filter((other) => other !== rule);
  destination.source = undefined;
  call.changed(sourceKey, 'ts.deleterule:src');
  call.changed(destinationKey, 'ts.deleterule:dest');
  return OK;
}

function deleteRange(call: SeriesCall): Reply {
  const [key, from, to] = [call.args.bytes(), readBound(call.args), readBound(call.args)];
  const series = mustWrite(call, key);
  const { oldestRetained, lastTime } = series;
  if (oldestRetained > 0 && liveRulesOf(call, series).some((rule) => bucketStartOf(rule, from) < oldestRetained)) {
    throw refusal(
      "Can't delete from a bucket that starts before the retention period, as its compaction cannot be updated",
    );
  }
  const firstTime = series.after(from - 1)?.time ?? from;
  const count = series.delete(from, to);
  if (count === 0) return 0;
  compactAgain(call, series, firstTime, Math.min(to, lastTime));
  call.changed(key);
  return count;
}

const writing = { access: 'write', keys: { first: 1 }, category: 'timeseries', isDeterministic: true } as const;
const growing = { ...writing, access: 'grow' } as const;
const incrementing = { ...growing, syntax: `key amount:double [TIMESTAMP timestamp] ${SETTINGS_SYNTAX}`, arity: -3 };
const linking = { ...writing, keys: { first: 1, last: 2 } };

export const writeCommands: SeriesCommands = {
  'ts.create': {
    ...growing,
    summary: 'Creates an empty time series.',
    syntax: `key ${SETTINGS_SYNTAX}`,
    arity: -2,
    run(call) {
      const [key, settings] = [call.args.bytes(), new Settings()];
      while (call.args.remaining > 0) readSetting(call.args, settings);
      if (call.write(seriesType, key) !== undefined) throw refusal('key already exists');
      call.create(seriesType, key, new Series().configure(settings));
      call.changed(key);
      return OK;
    },
  },
  'ts.alter': {
    ...growing,
    summary: "Changes a series' settings. LABELS replaces all its labels.",
    syntax: `key ${SETTINGS_SYNTAX.replace(/\[ENCODING.*?\] /, '')}`,
    arity: -2,
    run(call) {
      const key = call.args.bytes();
      const series = mustWrite(call, key);
      const settings = Object.assign(new Settings(), series.settings);
      while (call.args.remaining > 0) readSetting(call.args, settings);
      if (settings.isCompressed !== series.settings.isCompressed) throw refusal('the ENCODING cannot be changed');
      call.state.remove(series);
      call.state.add(series.configure(settings));
      call.changed(key);
      return OK;
    },
  },
  'ts.add': {
    ...growing,
    summary: 'Adds a sample, at the present if the timestamp is `*`. The settings apply if the series is new.',
    syntax: `key timestamp value:double [ON_DUPLICATE policy] ${SETTINGS_SYNTAX}`,
    arity: -4,
    isFast: true,
    run: addOne,
  },
  'ts.madd': {
    ...growing,
    summary: 'Adds samples to series that exist.',
    syntax: '(key timestamp value:double)...',
    arity: -4,
    keys: { first: 1, last: -1, step: 3 },
    run: addMany,
  },
  'ts.incrby': {
    ...incrementing,
    summary: 'Adds a sample that is so much above the newest.',
    run: (call) => increment(call, 1),
  },
  'ts.decrby': {
    ...incrementing,
    summary: 'Adds a sample that is so much below the newest.',
    run: (call) => increment(call, -1),
  },
  'ts.del': {
    ...writing,
    summary: 'Deletes the samples in an inclusive range, and counts them.',
    syntax: 'key from to',
    arity: 4,
    run: deleteRange,
  },
  'ts.createrule': {
    ...linking,
    summary: 'Has later samples of one series summarised, a bucket at a time, in another.',
    syntax: 'source:key destination:key (AGGREGATION aggregator duration:integer) [alignment:integer]',
    arity: -6,
    run: createRule,
  },
  'ts.deleterule': {
    ...linking,
    summary: 'Ends a compaction rule.',
    syntax: 'source:key destination:key',
    arity: 3,
    run: deleteRule,
  },
};
