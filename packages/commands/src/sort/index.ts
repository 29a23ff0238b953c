import { Slice } from '@cinnabar/bytes';
import { type Feature, keyAt, keysElsewhere } from '@cinnabar/kernel';
import { dataCommandGroup, listType } from '@cinnabar/keyspace';
import { End, NULL } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { Collation, localeCollate } from './collation.ts';
import { findSortKeys, parseSortOptions, type SortOptions } from './options.ts';
import { orderOf } from './order.ts';
import { findSource } from './source.ts';
import { Texts } from './texts.ts';

const command = dataCommandGroup('generic');

/** The elements within the LIMIT, as indexes into `elements`. */
interface Selection {
  readonly elements: Texts;
  readonly order: Int32Array;
}

function select(call: DataCall, options: SortOptions): Selection {
  const source = findSource(call.db, call.args.at(1));
  const { size } = source;
  const first = Math.min(Math.max(options.offset, 0), size);
  const count = options.count < 0 ? size - first : Math.min(options.count, size - first);
  // The order of a set differs between servers, so it must not reach the data.
  const needsOrder = !source.hasOrder && (options.targetAt !== undefined || call.origin === 'script');
  const elements = new Texts(options.isSorted || needsOrder ? size : count);
  if (options.isSorted || needsOrder) {
    const sorting = options.isSorted ? options : { ...options, isAlphabetic: true, by: undefined };
    source.copyRange(0, size, elements);
    return { elements, order: orderOf(call, elements, sorting, first + count).subarray(first) };
  }
  const isReversed = options.isDescending && source.hasOrder;
  if (count > 0) source.copyRange(isReversed ? size - first - count : first, count, elements);
  return { elements, order: new Int32Array(count).map((_, i) => (isReversed ? count - 1 - i : i)) };
}

function forEachResult(
  { db, reply }: DataCall,
  { elements, order }: Selection,
  { gets, targetAt }: SortOptions,
  visit: (result: Slice | undefined) => void,
): void {
  for (let i = 0; i < order.length && !(targetAt === undefined && reply.isDiscarding); i++) {
    const element = elements.at(order[i]!);
    if (gets.length === 0) visit(element);
    else for (const pattern of gets) visit(pattern.lookUp(db, element));
  }
}

function sort(call: DataCall, mayStore: boolean): void {
  const { db, args, reply } = call;
  const options = parseSortOptions(call, mayStore);
  const selection = select(call, options);
  const count = selection.order.length * Math.max(options.gets.length, 1);
  if (options.targetAt === undefined) {
    reply.array(count);
    return forEachResult(call, selection, options, (result) =>
      result === undefined ? reply.null() : reply.bulk(result),
    );
  }
  const key = args.at(options.targetAt);
  if (count > 0) {
    const list = db.keyspace.values.create(listType);
    const nothing = new Slice();
    forEachResult(call, selection, options, (result) => list.push(End.Tail, result ?? nothing));
    db.store(key, db.write(key), list, undefined);
    db.changed(key, 'sortstore', count);
  } else {
    const entry = db.write(key);
    if (entry !== NULL) db.delete(key, entry);
  }
  reply.integer(count);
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
  install: (kernel) => void kernel.provide(new Collation()),
};
