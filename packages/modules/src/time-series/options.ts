/** Reads the arguments that the commands share. */
import { type Arguments, type Call, type CommandDefinition, CommandError } from '../api/index.ts';
import { AGGREGATORS, type Bucketing } from './aggregation.ts';
import type { LabelIndex } from './label-index.ts';
import type { RangeQuery } from './range.ts';
import { DUPLICATE_POLICIES, type DuplicatePolicy, LARGEST_CHUNK, type Settings, SMALLEST_CHUNK } from './series.ts';

export type SeriesCall = Call<LabelIndex>;
export type SeriesCommands = Record<string, CommandDefinition<LabelIndex>>;

export function refusal(reason: string): CommandError {
  return new CommandError(`ERR TSDB: ${reason}`);
}

export const NO_KEY = refusal('the key does not exist');
const BAD_TIMESTAMP = refusal('invalid timestamp, must be a nonnegative integer below 2^53');
const BAD_VALUE = refusal('invalid value');
const BAD_CHUNK_SIZE = refusal(
  `CHUNK_SIZE value must be a multiple of 8 in the range [${SMALLEST_CHUNK} .. ${LARGEST_CHUNK}]`,
);

const BUCKET_STAMPS = new Map(
  Object.entries({ '-': 0, START: 0, LOW: 0, '~': 0.5, MID: 0.5, '+': 1, END: 1, HIGH: 1 }),
);

export function readTime(args: Arguments, error = BAD_TIMESTAMP): number {
  return args.integer(0, Number.MAX_SAFE_INTEGER, error);
}

/** A time, or `-` or `+`. One beyond the latest that a sample can have, as clients send for "no limit", means `+`. */
export function readBound(args: Arguments): number {
  if (args.accept('-')) return 0;
  return Math.min(args.accept('+') ? Infinity : args.integer(0, Infinity, BAD_TIMESTAMP), Number.MAX_SAFE_INTEGER);
}

export function checkValue(value: number): number {
  if (!Number.isFinite(value)) throw BAD_VALUE;
  return value;
}

export function readValue(args: Arguments): number {
  return checkValue(args.number(BAD_VALUE));
}

export function readChoice<Choice extends string>(args: Arguments, choices: readonly Choice[], what: string): Choice {
  const word = args.keyword();
  const choice = choices.find((candidate) => candidate === word.toLowerCase());
  if (choice === undefined) throw refusal(`Unknown ${what} '${word}'`);
  return choice;
}

export function readPolicy(args: Arguments): DuplicatePolicy {
  return readChoice(args, DUPLICATE_POLICIES, 'DUPLICATE_POLICY');
}

export function readBucketing(args: Arguments): Omit<Bucketing, 'alignment'> {
  const aggregator = readChoice(args, AGGREGATORS, 'aggregation type');
  return {
    aggregator,
    duration: args.integer(1, Number.MAX_SAFE_INTEGER, refusal('bucketDuration must be greater than zero')),
  };
}

function readLabels(args: Arguments): Map<string, string> {
  const labels = new Map<string, string>();
  while (args.remaining > 0) {
    // node-redis sends IGNORE after the labels. Its three words cannot be pairs.
    if (args.remaining === 3 && args.accept('ignore')) {
      args.position--;
      break;
    }
    const [label, value] = [args.text(), args.text()];
    if (label === '' || value === '' || /[(),]/.test(value)) throw refusal("Couldn't parse LABELS");
    labels.set(label, value);
  }
  return labels;
}

/** Reads one option into `settings`. */
export function readSetting(args: Arguments, settings: Settings): void {
  if (args.accept('retention')) settings.retention = readTime(args, refusal("Couldn't parse RETENTION"));
  else if (args.accept('duplicate_policy')) settings.duplicatePolicy = readPolicy(args);
  else if (args.accept('labels')) settings.labels = readLabels(args);
  else if (args.accept('uncompressed')) settings.isCompressed = false;
  else if (args.accept('encoding')) {
    settings.isCompressed = readChoice(args, ['compressed', 'uncompressed'], 'ENCODING') === 'compressed';
  } else if (args.accept('chunk_size')) {
    settings.chunkSize = args.integer(SMALLEST_CHUNK, LARGEST_CHUNK, BAD_CHUNK_SIZE);
    if (settings.chunkSize % 8 !== 0) throw BAD_CHUNK_SIZE;
  } else if (args.accept('ignore')) {
    settings.ignoredTimeDifference = readTime(args);
    settings.ignoredValueDifference = readValue(args);
    if (settings.ignoredValueDifference < 0) throw BAD_VALUE;
  } else args.end();
}

/** The words up to the end, or to one for which `isEnd` holds. */
export function readUntil(args: Arguments, isEnd: (word: string) => boolean): string[] {
  const words: string[] = [];
  while (args.remaining > 0) {
    const word = args.text();
    if (isEnd(word)) {
      args.position--;
      break;
    }
    words.push(word);
  }
  return words;
}

/** Reads the bounds, then every option. `readOther` reads one that is not about the range, or throws. */
export function readRangeQuery(call: SeriesCall, isReversed: boolean, readOther: () => void): RangeQuery {
  const { args } = call;
  const query: RangeQuery = { from: readBound(args), to: readBound(args), isReversed, room: call };
  let bucketing: Omit<Bucketing, 'alignment'> | undefined;
  let alignment: number | undefined;
  while (args.remaining > 0) {
    if (args.accept('count')) query.count = args.integer(1, Infinity, refusal('Invalid COUNT value'));
    else if (args.accept('aggregation')) bucketing = readBucketing(args);
    else if (args.accept('empty')) query.reportsEmpty = true;
    else if (args.accept('filter_by_value')) query.onlyValues = [args.number(), args.number()];
    else if (args.accept('filter_by_ts'))
      query.onlyTimes = new Set(readUntil(args, (word) => !/^\d+$/.test(word)).map(Number));
    else if (args.accept('align')) {
      if (args.accept('start') || args.accept('-')) alignment = query.from;
      else alignment = args.accept('end') || args.accept('+') ? query.to : readTime(args);
    } else if (args.accept('buckettimestamp')) {
      query.stampedAt = BUCKET_STAMPS.get(args.keyword());
      if (query.stampedAt === undefined) throw refusal('unknown BUCKETTIMESTAMP parameter');
    } else readOther();
  }
  if (bucketing !== undefined) query.bucketing = { ...bucketing, alignment: alignment ?? 0 };
  else if ((alignment ?? query.stampedAt ?? query.reportsEmpty) !== undefined) {
    throw refusal('ALIGN, BUCKETTIMESTAMP and EMPTY can only be used with AGGREGATION');
  }
  return query;
}
