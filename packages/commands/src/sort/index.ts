import { Slice } from '@cinnabar/bytes';
import { type Feature, keyAt, keysElsewhere } from '@cinnabar/kernel';
import { dataCommandGroup, listType } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import { End, NULL } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { localeCollate } from './collation.ts';
import { findSortKeys, parseSortOptions, type SortOptions } from './options.ts';
import { rankElements } from './order.ts';
import { findSource } from './source.ts';
import { SortWorkspace } from './workspace.ts';

const command = dataCommandGroup('generic');

/** Ranks the elements up to the end of the LIMIT, and returns where in the ranking that starts. */
function select(call: DataCall, workspace: SortWorkspace, options: SortOptions): number {
  const { elements, ranking } = workspace;
  const source = findSource(call.db, call.args.at(1));
  const { size } = source;
  const first = Math.min(Math.max(options.offset, 0), size);
  const count = options.count < 0 ? size - first : Math.min(options.count, size - first);
  // The order of a set differs between servers, so it must not reach the data.
  const needsOrder = !source.hasOrder && (options.targetAt !== undefined || call.origin === 'script');
  if (options.isSorted || needsOrder) {
    const sorting = options.isSorted ? options : { ...options, isAlphabetic: true, by: undefined };
    source.copyRange(0, size, elements.prepare(size));
    ranking.reserve(size);
    rankElements(call, workspace, sorting, first + count);
    ranking.count = first + count;
    return first;
  }
  const isReversed = options.isDescending && source.hasOrder;
  if (count > 0) source.copyRange(isReversed ? size - first - count : first, count, elements.prepare(count));
  for (let i = 0; i < count; i++) ranking.add(0, isReversed ? count - 1 - i : i);
  return 0;
}

type ResultSink = Pick<Reply, 'bulk' | 'null' | 'isDiscarding'>;

function sendResults(
  { db }: DataCall,
  { elements, ranking }: SortWorkspace,
  first: number,
  { gets }: SortOptions,
  sink: ResultSink,
): void {
  for (let i = first; i < ranking.count && !sink.isDiscarding; i++) {
    const element = elements.at(ranking.items[i]!);
    if (gets.length === 0) sink.bulk(element);
    for (let g = 0; g < gets.length; g++) {
      const result = gets[g]!.lookUp(db, element);
      if (result === undefined) sink.null();
      else sink.bulk(result);
    }
  }
}

function sortIn(workspace: SortWorkspace, call: DataCall, options: SortOptions): void {
  const { db, args, reply } = call;
  const first = select(call, workspace, options);
  const count = (workspace.ranking.count - first) * Math.max(options.gets.length, 1);
  if (options.targetAt === undefined) {
    reply.array(count);
    return sendResults(call, workspace, first, options, reply);
  }
  const key = args.at(options.targetAt);
  if (count > 0) {
    const list = db.keyspace.values.create(listType);
    const bulk = (result: Slice): void => list.push(End.Tail, result);
    sendResults(call, workspace, first, options, { bulk, null: () => bulk(new Slice()), isDiscarding: false });
    db.store(key, db.write(key), list, undefined);
    db.changed(key, 'sortstore', count);
  } else {
    const entry = db.write(key);
    if (entry !== NULL) db.delete(key, entry);
  }
  reply.integer(count);
}

function sort(call: DataCall, mayStore: boolean): void {
  const workspace = call.kernel.get(SortWorkspace);
  try {
    sortIn(workspace, call, parseSortOptions(call, mayStore));
  } finally {
    workspace.clear();
  }
}

const SYNTAX =
  'key [BY by-pattern:pattern] [LIMIT offset:integer count:integer] [GET get-pattern:pattern]... [ASC | DESC] [ALPHA]';
const categories = ['set', 'sortedset', 'list', 'dangerous'] as const;
const keys = [keyAt(1, 'RO access'), keysElsewhere('RO access')];

export const sortFeature: Feature = {
  commands: [
    command({
      name: 'sort',
      summary: 'Sorts the elements of a list, set or sorted set, and returns or stores them.',
      syntax: `${SYNTAX} [STORE destination:key]`,
      arity: -2,
      flags: ['write', 'denyoom'],
      categories,
      keys: [...keys, keysElsewhere('OW update')],
      findKeys: findSortKeys,
      run: (call) => sort(call, true),
    }),
    command({
      name: 'sort_ro',
      summary: 'Returns the elements of a list, set or sorted set, sorted.',
      syntax: SYNTAX,
      arity: -2,
      flags: ['readonly'],
      categories,
      keys,
      findKeys: () => [{ index: 1, flags: 'RO access' }],
      run: (call) => sort(call, false),
    }),
  ],
  parameters: [localeCollate],
  install(kernel) {
    const workspace = kernel.provide(new SortWorkspace());
    kernel.everySecond.add(() => workspace.trim());
  },
};
