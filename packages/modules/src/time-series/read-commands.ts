import { double, type Reply } from '../api/index.ts';
import type { Sample } from './chunk.ts';
import { NO_KEY, readRangeQuery, type SeriesCall, type SeriesCommands } from './options.ts';
import { readRange } from './range.ts';
import { liveRulesOf, ruleInto, unclosedBucketOf } from './rules.ts';
import type { Series } from './series.ts';
import { keyBytes, seriesType } from './series-type.ts';

export const RANGE_SYNTAX =
  'from to [LATEST] [FILTER_BY_TS timestamp:integer...] [FILTER_BY_VALUE min:double max:double] [COUNT count:integer] [ALIGN align] [AGGREGATION aggregator duration:integer] [BUCKETTIMESTAMP position] [EMPTY]';

export function sampleReply({ time, value }: Sample): Reply {
  return [time, double(value)];
}

export function newestReply(call: SeriesCall, series: Series, wantsUnclosed: boolean): Reply {
  const { newest } = series;
  const unclosed = wantsUnclosed ? unclosedBucketOf(call, series) : undefined;
  const sample = unclosed ?? (newest && { time: newest.lastTime, value: newest.lastValue });
  return sample === undefined ? [] : sampleReply(sample);
}

/** A map in RESP3, and in RESP2 a list of lists that each start with the name. */
export function namedReply(
  { protocol }: SeriesCall,
  rows: readonly (readonly [Reply, ...Reply[]])[],
  isPairs = false,
): Reply {
  return protocol === 2 ? rows : new Map(rows.map(([name, ...rest]) => [name, isPairs ? rest[0]! : rest]));
}

function mustRead(call: SeriesCall): Series {
  const series = call.read(seriesType, call.args.bytes());
  if (series === undefined) throw NO_KEY;
  return series;
}

function range(call: SeriesCall, isReversed: boolean): Reply {
  const { args } = call;
  const series = mustRead(call);
  let unclosed: Sample | undefined;
  const query = readRangeQuery(call, isReversed, () => {
    if (!args.accept('latest')) args.end();
    unclosed = unclosedBucketOf(call, series);
  });
  return readRange(series, query, unclosed).map(sampleReply);
}

function describe(call: SeriesCall): Reply {
  const series = mustRead(call);
  const { settings, chunks } = series;
  const isDetailed = call.args.accept('debug');
  call.args.end();
  const rules = liveRulesOf(call, series);
  return {
    totalSamples: series.count,
    memoryUsage: series.memoryBytes,
    firstTimestamp: series.after(-1)?.time ?? 0,
    lastTimestamp: Math.max(0, series.lastTime),
    retentionTime: settings.retention,
    chunkCount: chunks.length,
    chunkSize: settings.chunkSize,
    chunkType: settings.isCompressed ? 'compressed' : 'uncompressed',
    duplicatePolicy: settings.duplicatePolicy,
    labels: namedReply(call, [...settings.labels], true),
    sourceKey: ruleInto(call, series) ? keyBytes(series.source!) : null,
    rules: namedReply(
      call,
      rules.map((rule) => [keyBytes(rule.destination), rule.duration, rule.aggregator.toUpperCase(), rule.alignment]),
    ),
    ignoreMaxTimeDiff: settings.ignoredTimeDifference,
    ignoreMaxValDiff: double(settings.ignoredValueDifference),
    ...(isDetailed && {
      keySelfName: keyBytes(series.key!),
      Chunks: chunks.map(({ firstTime, lastTime, count, length }) => ({
        startTimestamp: firstTime,
        endTimestamp: lastTime,
        samples: count,
        size: length,
        bytesPerSample: double(length / count),
      })),
    }),
  };
}

const reading = { access: 'read', keys: { first: 1 }, category: 'timeseries' } as const;
const ranging = { ...reading, syntax: `key ${RANGE_SYNTAX}`, arity: -4 };

export const readCommands: SeriesCommands = {
  'ts.get': {
    ...reading,
    summary: "Returns the newest sample. LATEST includes a compaction's unfinished bucket.",
    syntax: 'key [LATEST]',
    arity: -2,
    isFast: true,
    run(call) {
      const [series, wantsUnclosed] = [mustRead(call), call.args.accept('latest')];
      call.args.end();
      return newestReply(call, series, wantsUnclosed);
    },
  },
  'ts.range': {
    ...ranging,
    summary: 'Returns the samples in a range, or a summary of each bucket.',
    run: (call) => range(call, false),
  },
  'ts.revrange': { ...ranging, summary: 'Like TS.RANGE, newest first.', run: (call) => range(call, true) },
  'ts.info': { ...reading, summary: 'Describes a time series.', syntax: 'key [DEBUG]', arity: -2, run: describe },
};
