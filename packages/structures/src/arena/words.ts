/** Up to here a loop beats a call to `copyWithin`. */
const LONGEST_LOOP_MOVE = 24;

/** The ranges may overlap. */
export function moveWords(words: Int32Array, from: number, to: number, count: number): void {
  if (count > LONGEST_LOOP_MOVE) words.copyWithin(to, from, from + count);
  else if (to < from) for (let i = 0; i < count; i++) words[to + i] = words[from + i]!;
  else for (let i = count - 1; i >= 0; i--) words[to + i] = words[from + i]!;
}
