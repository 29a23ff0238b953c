import { ScriptError } from '../errors.ts';
import { toText } from '../numbers.ts';
import { writable } from '../operators.ts';
import type { Runtime, Steps } from '../runtime.ts';
import type { LuaTable } from '../table.ts';
import { first, type LuaFunction, type LuaValue, NO_VALUES, typeName } from '../values.ts';
import { functionAt, intAt, stringAt, tableAt } from './arguments.ts';
import { type Library, suspending } from './natives.ts';
import { sort } from './sort.ts';
import { TextBuilder } from './text-builder.ts';

/** Inserting at a negative position moves every index from there up, in one step that nothing can interrupt. */
const LOWEST_INSERT_POSITION = -(2 ** 20);

type Entry = readonly [LuaValue, LuaValue];

function* itemsOf(table: LuaTable): Generator<Entry> {
  for (let index = 1, length = table.length(); index <= length; index++) yield [index, table.get(index)];
}

/** Stops at the first call that returns something. */
function* visit(runtime: Runtime, entries: Iterable<Entry>, visitor: LuaFunction): Steps {
  for (const [key, value] of entries) {
    const outcome = runtime.call(visitor, key, value);
    const result = first(outcome === null ? yield : outcome);
    if (result !== undefined) return result;
  }
  return NO_VALUES;
}

export function tableLibrary(runtime: Runtime): Library {
  const forEach = (entries: typeof itemsOf) =>
    suspending(runtime, (...args) => runtime.runSteps(visit(runtime, entries(tableAt(args, 0)), functionAt(args, 1))));

  return {
    concat(...args) {
      const separator = stringAt(args, 1, '');
      const table = tableAt(args, 0);
      const start = intAt(args, 2, 1);
      const end = intAt(args, 3, table.length());
      const result = new TextBuilder(runtime.memory);
      for (let index = start; index <= end; index++) {
        const item = table.get(index);
        const text = toText(item);
        if (text === undefined) {
          throw new ScriptError(`invalid value (${typeName(item)}) at index ${index} in table for 'concat'`);
        }
        result.add(text);
        if (index < end) result.add(separator);
      }
      return result.finish();
    },
    foreach: forEach((table) => table.entries()),
    foreachi: forEach(itemsOf),
    getn: (...args) => tableAt(args, 0).length(),
    maxn(...args) {
      let highest = 0;
      for (const [key] of tableAt(args, 0).entries()) if (typeof key === 'number' && key > highest) highest = key;
      return highest;
    },
    insert(...args) {
      const table = tableAt(args, 0);
      const end = table.length() + 1;
      if (args.length !== 2 && args.length !== 3) throw new ScriptError("wrong number of arguments to 'insert'");
      const position = args.length === 2 ? end : intAt(args, 1);
      if (position < LOWEST_INSERT_POSITION) throw new ScriptError('position out of bounds');
      writable(table);
      for (let index = end; index > position; index--) table.set(index, table.get(index - 1));
      table.set(position, args[args.length - 1]);
      return NO_VALUES;
    },
    remove(...args) {
      const table = tableAt(args, 0);
      const end = table.length();
      const position = intAt(args, 1, end);
      if (position < 1 || position > end) return NO_VALUES;
      const removed = writable(table).get(position);
      for (let index = position; index < end; index++) table.set(index, table.get(index + 1));
      table.set(end, undefined);
      return removed;
    },
    setn(...args) {
      tableAt(args, 0);
      throw new ScriptError("'setn' is obsolete");
    },
    sort: suspending(runtime, (...args) =>
      runtime.runSteps(sort(runtime, tableAt(args, 0), args[1] === undefined ? undefined : functionAt(args, 1))),
    ),
  };
}
