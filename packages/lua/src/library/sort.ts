/**
 * `table.sort`. It is not stable, so scripts can see which algorithm it is. This one makes the same comparisons and
 * swaps as Lua's: a quicksort around the median of three, the smaller side first.
 */
import { ScriptError } from '../errors.ts';
import { lessThan } from '../operators.ts';
import type { Runtime, Steps } from '../runtime.ts';
import type { LuaTable } from '../table.ts';
import { first, isTruthy, type LuaFunction, type LuaValue, NO_VALUES, type Results } from '../values.ts';

function swap(table: LuaTable, i: number, j: number): void {
  const atI = table.get(i);
  table.set(i, table.get(j));
  table.set(j, atI);
}

function holds(results: Results): boolean {
  return results === true || (results !== false && isTruthy(first(results)));
}

/** Null if the comparison was suspended. */
function precedes(runtime: Runtime, order: LuaFunction | undefined, a: LuaValue, b: LuaValue): boolean | null {
  if (order === undefined) return lessThan(runtime, a, b, undefined);
  const outcome = runtime.call(order, a, b);
  return outcome === null ? null : holds(outcome);
}

export function* sort(runtime: Runtime, table: LuaTable, order: LuaFunction | undefined): Steps {
  /** The bounds of the ranges that are still to be sorted. */
  const pending = [1, table.length()];
  while (pending.length > 0) {
    const high = pending.pop()!;
    const low = pending.pop()!;
    if (low >= high) continue;
    runtime.fuel -= high - low;

    if (precedes(runtime, order, table.get(high), table.get(low)) ?? holds(yield)) swap(table, low, high);
    if (high - low === 1) continue;
    const middle = (low + high) >>> 1;
    if (precedes(runtime, order, table.get(middle), table.get(low)) ?? holds(yield)) swap(table, middle, low);
    else if (precedes(runtime, order, table.get(high), table.get(middle)) ?? holds(yield)) swap(table, middle, high);
    if (high - low === 2) continue;

    const pivot = table.get(middle);
    swap(table, middle, high - 1);
    let left = low;
    let right = high - 1;
    for (;;) {
      while (precedes(runtime, order, table.get(++left), pivot) ?? holds(yield)) if (left > high) throw invalidOrder();
      while (precedes(runtime, order, pivot, table.get(--right)) ?? holds(yield)) if (right < low) throw invalidOrder();
      if (right < left) break;
      swap(table, left, right);
    }
    swap(table, high - 1, left);
    if (left - low < high - left) pending.push(left + 1, high, low, left - 1);
    else pending.push(low, left - 1, left + 1, high);
  }
  return NO_VALUES;
}

function invalidOrder(): ScriptError {
  return new ScriptError('invalid order function for sorting');
}
