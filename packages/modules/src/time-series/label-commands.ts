/** The commands that find series by their labels. */
import type { Reply } from '../api/index.ts';
import { type Aggregator, Bucket, REDUCERS } from './aggregation.ts';
import type { Sample } from './chunk.ts';
import { parseFilter } from './label-index.ts';
import { readChoice, readRangeQuery, readUntil, refusal, type SeriesCall, type SeriesCommands } from './options.ts';
import { type RangeQuery, readRange } from './range.ts';
import { namedReply, newestReply, RANGE_SYNTAX, sampleReply } from './read-commands.ts';
import { unclosedBucketOf } from './rules.ts';
import type { Series } from './series.ts';
import { keyBytes, seriesType } from './series-type.ts';

const OPTION_AFTER_LABELS = /^(FILTER(_BY_TS|_BY_VALUE)?|COUNT|ALIGN|AGGREGATION|LATEST|GROUPBY|WITHLABELS)$/i;
const LABELS_SYNTAX = '[WITHLABELS | SELECTED_LABELS label...] (FILTER filter...)';

type Label = [name: string, value: string | null];

/** In the order of their keys. */
function findSeries(call: SeriesCall, filters: readonly string[]): Series[] {
  const isHere = (series: Series): boolean => {
    const key = keyBytes(series.key!);
    return call.database.peek(seriesType, key) === series && call.read(seriesType, key) !== undefined;
  };
  return call.state
    .find(filters.map(parseFilter))
    .filter(isHere)
    .sort((a, b) => (a.key! < b.key! ? -1 : 1));
}

class LabelOptions {
  wantsUnclosed = false;
  filters: string[] = [];
  shown: 'all' | string[] = [];

  read({ args }: SeriesCall): void {
    if (args.accept('latest')) this.wantsUnclosed = true;
    else if (args.accept('filter')) this.filters = readUntil(args, (word) => !word.includes('='));
    else if (args.accept('withlabels')) this.shown = 'all';
    else if (args.accept('selected_labels')) this.shown = readUntil(args, (word) => OPTION_AFTER_LABELS.test(word));
    else args.end();
  }

  labelsReply(call: SeriesCall, labels: ReadonlyMap<string, string>): Reply {
    const { shown } = this;
    return namedReply(
      call,
      shown === 'all' ? [...labels] : shown.map((name): Label => [name, labels.get(name) ?? null]),
      true,
    );
  }
}

function reduce(ranges: Sample[][], reducer: Aggregator, { isReversed, count }: RangeQuery): Sample[] {
  const buckets = new Map<number, Bucket>();
  for (const { time, value } of ranges.flat()) {
    if (!buckets.has(time)) buckets.set(time, new Bucket(time));
    if (!Number.isNaN(value)) buckets.get(time)!.add(time, value);
  }
  const sorted = [...buckets.values()].sort((a, b) => (isReversed ? b.start - a.start : a.start - b.start));
  return sorted.slice(0, count).map((bucket) => ({ time: bucket.start, value: bucket.result(reducer) }));
}

function groupBy(found: readonly Series[], label: string): [string, Series[]][] {
  const groups = new Map<string, Series[]>();
  for (const series of found) {
    const value = series.settings.labels.get(label);
    if (value !== undefined && !groups.get(value)?.push(series)) groups.set(value, [series]);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
}

function rangeOfMany(call: SeriesCall, isReversed: boolean): Reply {
  const { args, protocol } = call;
  const options = new LabelOptions();
  let grouping: { label: string; reducer: Aggregator } | undefined;
  const query = readRangeQuery(call, isReversed, () => {
    if (!args.accept('groupby')) return options.read(call);
    const label = args.text();
    if (!args.accept('reduce')) throw refusal('GROUPBY needs REDUCE');
    grouping = { label, reducer: readChoice(args, REDUCERS, 'reducer') };
  });
  const found = findSeries(call, options.filters);
  const rangeOf = (series: Series) =>
    readRange(series, query, options.wantsUnclosed ? unclosedBucketOf(call, series) : undefined);
  if (grouping === undefined) {
    const notes = protocol === 3 ? [{ aggregators: query.bucketing ? [query.bucketing.aggregator] : [] }] : [];
    return namedReply(
      call,
      found.map((series) => [
        keyBytes(series.key!),
        options.labelsReply(call, series.settings.labels),
        ...notes,
        rangeOf(series).map(sampleReply),
      ]),
    );
  }
  const { label, reducer } = grouping;
  const rowOf = ([value, members]: [string, Series[]]): [Reply, ...Reply[]] => {
    const sources = members.map(({ key }) => keyBytes(key!));
    const labels = new Map([[label, value]]);
    if (protocol === 2) labels.set('__reducer__', reducer).set('__source__', sources.join(','));
    const notes: Reply[] = protocol === 3 ? [{ reducers: [reducer] }, { sources }] : [];
    return [
      `${label}=${value}`,
      options.labelsReply(call, labels),
      ...notes,
      reduce(members.map(rangeOf), reducer, query).map(sampleReply),
    ];
  };
  return namedReply(call, groupBy(found, label).map(rowOf));
}

const finding = { access: 'read', keys: 'any', category: 'timeseries' } as const;
const ranging = { ...finding, syntax: `${RANGE_SYNTAX} ${LABELS_SYNTAX} [GROUPBY label (REDUCE reducer)]`, arity: -5 };

export const labelCommands: SeriesCommands = {
  'ts.queryindex': {
    ...finding,
    summary: 'Lists the series whose labels pass all the filters.',
    syntax: 'filter...',
    arity: -2,
    run: (call) =>
      new Set(
        findSeries(
          call,
          readUntil(call.args, () => false),
        ).map(({ key }) => keyBytes(key!)),
      ),
  },
  'ts.mget': {
    ...finding,
    summary: 'Returns the newest sample of each series that passes the filters.',
    syntax: `[LATEST] ${LABELS_SYNTAX}`,
    arity: -3,
    run(call) {
      const options = new LabelOptions();
      while (call.args.remaining > 0) options.read(call);
      const found = findSeries(call, options.filters);
      return namedReply(
        call,
        found.map((series) => [
          keyBytes(series.key!),
          options.labelsReply(call, series.settings.labels),
          newestReply(call, series, options.wantsUnclosed),
        ]),
      );
    },
  },
  'ts.mrange': {
    ...ranging,
    summary: 'Like TS.RANGE, for each series that passes the filters, or each group of them.',
    run: (call) => rangeOfMany(call, false),
  },
  'ts.mrevrange': { ...ranging, summary: 'Like TS.MRANGE, newest first.', run: (call) => rangeOfMany(call, true) },
};
