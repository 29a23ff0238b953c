/**
 * A stable sort of indexes by numeric keys. The keys move with the indexes, so that a comparison is two sequential
 * loads, and only a tie costs a call. The built-in sort would call a function for each.
 */

export type BreakTie = (a: number, b: number) => number;

interface Items {
  readonly keys: Float64Array;
  readonly indexes: Int32Array;
}

const FIRST_RUN = 8;

/** The indexes of the `wanted` smallest keys, in order, in O(n log wanted) time. It scrambles `keys`. */
export function smallestFirst(keys: Float64Array, wanted: number, breakTie: BreakTie): Int32Array {
  const { length } = keys;
  let from: Items = { keys, indexes: new Int32Array(length) };
  let to: Items = { keys: new Float64Array(length), indexes: new Int32Array(length) };
  for (let start = 0; start < length; start += FIRST_RUN) {
    insertionSort(from, start, Math.min(start + FIRST_RUN, length), breakTie);
  }
  for (let run = FIRST_RUN; run < length; run *= 2) {
    for (let start = 0; start < length; start += 2 * run) merge(from, to, start, run, wanted, breakTie);
    [from, to] = [to, from];
  }
  return from.indexes.subarray(0, wanted);
}

function insertionSort({ keys, indexes }: Items, start: number, end: number, breakTie: BreakTie): void {
  for (let index = start; index < end; index++) {
    const key = keys[index]!;
    let at = index;
    for (
      ;
      at > start && (keys[at - 1]! > key || (keys[at - 1] === key && breakTie(indexes[at - 1]!, index) > 0));
      at--
    ) {
      keys[at] = keys[at - 1]!;
      indexes[at] = indexes[at - 1]!;
    }
    keys[at] = key;
    indexes[at] = index;
  }
}

/** Merges two runs, as far as their first `wanted` items. */
function merge(
  { keys, indexes }: Items,
  to: Items,
  start: number,
  run: number,
  wanted: number,
  breakTie: BreakTie,
): void {
  const middle = Math.min(start + run, keys.length);
  const end = Math.min(middle + run, keys.length);
  const stop = Math.min(end, start + wanted);
  let out = start;
  let left = start;
  let right = middle;
  for (; out < stop && left < middle && right < end; out++) {
    // Which side is next cannot be predicted, so it is computed rather than branched on.
    const isRight =
      keys[left] === keys[right] ? +(breakTie(indexes[left]!, indexes[right]!) > 0) : +(keys[left]! > keys[right]!);
    const next = left + ((right - left) & -isRight);
    to.keys[out] = keys[next]!;
    to.indexes[out] = indexes[next]!;
    right += isRight;
    left += 1 - isRight;
  }
  for (let next = left < middle ? left : right; out < stop; out++, next++) {
    to.keys[out] = keys[next]!;
    to.indexes[out] = indexes[next]!;
  }
}
