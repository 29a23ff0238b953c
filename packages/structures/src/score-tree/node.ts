/**
 * The nodes of a score tree. Both kinds are a header and then a packed row of items, so one piece of code moves the
 * items of either.
 *
 *   node         | length | height | item | item | ...          in 32-bit words; a leaf has height 0
 *   leaf item    | record |
 *   branch item  | first record | child | count | first score (2 words) |
 *
 * A branch item describes everything under its child: how many records, and which is lowest. Leaves keep no copy of
 * the scores, which would triple their size.
 */
import type { Arena } from '../arena/arena.ts';
import { type Pointer, wordIndexOf } from '../arena/pointer.ts';
import { moveWords } from '../arena/words.ts';
import { scoreOfRecord } from './scored-record.ts';

export const enum Node {
  Length,
  Height,
  Items,
}

export const enum Item {
  First,
  Child,
  Count,
  Score,
  Words = 5,
}

/** These fill allocations of 512 and 640 bytes. */
const LEAF_CAPACITY = 126;
const BRANCH_CAPACITY = 31;

export function capacityAt(height: number): number {
  return height === 0 ? LEAF_CAPACITY : BRANCH_CAPACITY;
}

function itemWordsAt(height: number): number {
  return height === 0 ? 1 : Item.Words;
}

export function createNode(arena: Arena, height: number): Pointer {
  const node = arena.allocate((Node.Items + capacityAt(height) * itemWordsAt(height)) * 4);
  arena.setWord(node, Node.Length, 0);
  arena.setWord(node, Node.Height, height);
  return node;
}

export function lengthOf(arena: Arena, node: Pointer): number {
  return arena.getWord(node, Node.Length);
}

export function heightOf(arena: Arena, node: Pointer): number {
  return arena.getWord(node, Node.Height);
}

/** Which word of a branch holds a field of an item. */
export function branchWord(index: number, field: Item): number {
  return Node.Items + index * Item.Words + field;
}

export function childOf(arena: Arena, branch: Pointer, index: number): Pointer {
  return arena.getWord(branch, branchWord(index, Item.Child));
}

/** The lowest record under a node of either kind. */
export function firstOf(arena: Arena, node: Pointer): Pointer {
  return arena.getWord(node, Node.Items);
}

export function setFirst(arena: Arena, branch: Pointer, index: number, record: Pointer): void {
  arena.setWord(branch, branchWord(index, Item.First), record);
  const scoreAt = (wordIndexOf(branch) + branchWord(index, Item.Score)) * 4;
  arena.viewOf(branch).setFloat64(scoreAt, scoreOfRecord(arena, record), true);
}

/** Makes a branch item describe `child` as it now is. */
export function describe(arena: Arena, branch: Pointer, index: number, child: Pointer): void {
  setFirst(arena, branch, index, firstOf(arena, child));
  arena.setWord(branch, branchWord(index, Item.Child), child);
  arena.setWord(branch, branchWord(index, Item.Count), recordsUnder(arena, child));
}

function recordsUnder(arena: Arena, node: Pointer): number {
  const length = lengthOf(arena, node);
  if (heightOf(arena, node) === 0) return length;
  let count = 0;
  for (let index = 0; index < length; index++) count += arena.getWord(node, branchWord(index, Item.Count));
  return count;
}

/** Puts a record in a leaf, or a child in a branch. There must be room. */
export function insertItem(arena: Arena, node: Pointer, index: number, item: Pointer): void {
  openGap(arena, node, index, 1);
  if (heightOf(arena, node) === 0) arena.setWord(node, Node.Items + index, item);
  else describe(arena, node, index, item);
}

export function removeItems(arena: Arena, node: Pointer, index: number, count: number): void {
  const words = arena.wordsOf(node);
  const at = wordIndexOf(node);
  const itemWords = itemWordsAt(words[at + Node.Height]!);
  const length = words[at + Node.Length]! - count;
  const distance = count * itemWords;
  const end = at + Node.Items + length * itemWords;
  const to = at + Node.Items + index * itemWords;
  moveWords(words, to + distance, to, end - to);
  words[at + Node.Length] = length;
}

/** Moves items between two nodes of one height. */
export function moveItems(
  arena: Arena,
  from: Pointer,
  index: number,
  count: number,
  to: Pointer,
  toIndex: number,
): void {
  const itemWords = itemWordsAt(heightOf(arena, from));
  openGap(arena, to, toIndex, count);
  for (let word = 0; word < count * itemWords; word++) {
    arena.setWord(
      to,
      Node.Items + toIndex * itemWords + word,
      arena.getWord(from, Node.Items + index * itemWords + word),
    );
  }
  removeItems(arena, from, index, count);
}

function openGap(arena: Arena, node: Pointer, index: number, count: number): void {
  const words = arena.wordsOf(node);
  const at = wordIndexOf(node);
  const itemWords = itemWordsAt(words[at + Node.Height]!);
  const length = words[at + Node.Length]!;
  const distance = count * itemWords;
  const first = at + Node.Items + index * itemWords;
  if (index < length) moveWords(words, first, first + distance, (length - index) * itemWords);
  words[at + Node.Length] = length + count;
}
