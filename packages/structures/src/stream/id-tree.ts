/**
 * A B+tree of fixed-size records that start with an ID: the index of a stream's blocks, and its lists of pending entries.
 *
 *   +-------+----------+----------+----------+--      in 32-bit words. A branch's record is an ID and a child,
 *   | count | capacity | record 0 | record 1 | ...    and no ID under that child is smaller.
 *   +-------+----------+----------+----------+--
 *
 * IDs mostly arrive in order and leave in order. So a node that overflows at the right edge stays full, and nodes are
 * never merged: each shrinks as it empties, and goes with its last record. Leaves are not linked, so they can move.
 */
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer, wordIndexOf } from '../arena/pointer.ts';
import { moveWords } from '../arena/words.ts';
import { ID_WORDS, StreamId } from './id.ts';
import type { StreamMemory } from './memory.ts';

const COUNT = 0;
const CAPACITY = 1;
const HEADER_WORDS = 2;
const BRANCH_WORDS = ID_WORDS + 1;
const MOST_RECORDS = 63;

export function recordCountOf(arena: Arena, node: Pointer): number {
  return arena.getWord(node, COUNT);
}

/** Where a record is in `arena.wordsOf(node)`. */
export function recordAt(node: Pointer, width: number, index: number): number {
  return wordIndexOf(node) + HEADER_WORDS + index * width;
}

function nodeBytes(width: number, capacity: number): number {
  return 4 * (HEADER_WORDS + width * capacity);
}

/** It is also a cursor: a method that finds a record makes it the current one, until the next call that is not a read. */
export class IdTree {
  size = 0;
  nodeCount = 0;
  /** The words in a record, its ID included. */
  readonly width: number;
  /** The current record. */
  leaf: Pointer = NULL;
  private index = 0;
  /** The current record is known to be the last, which spares each append the way down. */
  private isOnLast = false;
  root: Pointer = NULL;
  private height = 0;
  /** The new right half of the node that has just split. */
  private sibling: Pointer = NULL;
  private readonly memory: StreamMemory;
  private readonly arena: Arena;

  constructor(memory: StreamMemory, payloadWords: number) {
    this.memory = memory;
    this.arena = memory.arena;
    this.width = ID_WORDS + payloadWords;
  }

  /** Where the current record is in `arena.wordsOf(leaf)`. */
  get at(): number {
    return recordAt(this.leaf, this.width, this.index);
  }

  readId(into: StreamId): StreamId {
    return into.load(this.arena.wordsOf(this.leaf), this.at);
  }

  /** The first word after the current record's ID. */
  get value(): number {
    return this.arena.wordsOf(this.leaf)[this.at + ID_WORDS]!;
  }

  set value(word: number) {
    this.arena.wordsOf(this.leaf)[this.at + ID_WORDS] = word;
  }

  first(): boolean {
    return this.root !== NULL && this.edgeUnder(this.root, this.height, false);
  }

  last(): boolean {
    this.isOnLast ||= this.root !== NULL && this.edgeUnder(this.root, this.height, true);
    return this.isOnLast;
  }

  find(id: StreamId): boolean {
    return this.floor(id) && id.compareStored(this.arena.wordsOf(this.leaf), this.at) === 0;
  }

  /** Finds the last record that is not after `id`. */
  floor(id: StreamId): boolean {
    return this.root !== NULL && this.floorUnder(this.root, this.height, id);
  }

  /** Finds the first record that is not before `id`. */
  ceiling(id: StreamId): boolean {
    return this.root !== NULL && this.ceilingUnder(this.root, this.height, id);
  }

  next(): boolean {
    if (this.index + 1 < recordCountOf(this.arena, this.leaf)) return this.moveTo(this.leaf, this.index + 1);
    const id = this.readId(new StreamId());
    return id.increment() && this.ceiling(id);
  }

  previous(): boolean {
    if (this.index > 0) return this.moveTo(this.leaf, this.index - 1);
    const id = this.readId(new StreamId());
    return id.decrement() && this.floor(id);
  }

  /** Finds the record, or adds one with garbage after its ID. Returns whether it is new. It may be written to. */
  insert(id: StreamId): boolean {
    const { size } = this;
    if (this.root === NULL) this.root = this.newNode(this.width, 1);
    this.root = this.insertUnder(this.root, this.height, id, true);
    if (this.sibling !== NULL) {
      const left = this.root;
      this.root = this.newNode(BRANCH_WORDS, 2);
      this.height++;
      this.adopt(this.root, 0, left, true);
      this.adopt(this.root, 1, this.takeSibling(), true);
    }
    return this.size > size;
  }

  /** The record must be there. */
  remove(id: StreamId): void {
    this.size--;
    this.isOnLast = false;
    this.root = this.removeUnder(this.root, this.height, id);
    for (; this.height > 0 && recordCountOf(this.arena, this.root) === 1; this.height--) {
      const child = this.childOf(this.root, 0);
      this.freeNode(this.root);
      this.root = child;
    }
  }

  /** The leaves in order, for reading with `recordCountOf` and `recordAt`. */
  leaves(): Pointer[] {
    let nodes = this.root === NULL ? [] : [this.root];
    for (let level = this.height; level > 0; level--) nodes = nodes.flatMap((node) => this.childrenOf(node));
    return nodes;
  }

  /** For emptying the tree bit by bit, after which it is not used. Returns whether records remain. */
  freeLastLeaf(): boolean {
    this.isOnLast = false;
    if (this.root !== NULL && this.freeLastUnder(this.root, this.height)) this.root = NULL;
    return this.root !== NULL;
  }

  /** This tree must be empty. */
  copyFrom(source: IdTree): void {
    this.root = source.root === NULL ? NULL : this.copyOf(source.root, source.height);
    this.height = source.height;
    this.size = source.size;
    this.nodeCount = source.nodeCount;
  }

  /** Passes the nodes through `arena.relocate`, and each record to `visit`. The tree may change at each yield. */
  *compact(visit?: () => void): Generator<void> {
    for (const id = new StreamId(); this.ceiling(id); yield) {
      this.root = this.relocatePath(this.root, this.height, this.readId(id));
      this.ceiling(id);
      for (const count = recordCountOf(this.arena, this.leaf); this.index < count; this.index++) {
        this.readId(id);
        visit?.();
      }
      if (!id.increment()) return;
    }
  }

  private widthAt(level: number): number {
    return level === 0 ? this.width : BRANCH_WORDS;
  }

  private moveTo(leaf: Pointer, index: number): true {
    this.leaf = leaf;
    this.index = index;
    this.isOnLast = false;
    return true;
  }

  private childOf(node: Pointer, index: number): Pointer {
    return this.arena.wordsOf(node)[recordAt(node, BRANCH_WORDS, index) + ID_WORDS]!;
  }

  private setChild(node: Pointer, index: number, child: Pointer): void {
    this.arena.wordsOf(node)[recordAt(node, BRANCH_WORDS, index) + ID_WORDS] = child;
  }

  private childrenOf(node: Pointer): Pointer[] {
    return Array.from({ length: recordCountOf(this.arena, node) }, (_, i) => this.childOf(node, i));
  }

  /** How many of the node's records are not after `id`. */
  private rankIn(node: Pointer, width: number, id: StreamId): number {
    const words = this.arena.wordsOf(node);
    const first = recordAt(node, width, 0);
    let high = words[first - HEADER_WORDS + COUNT]! - 1;
    if (high < 0 || id.compareStored(words, first + high * width) >= 0) return high + 1;
    let low = 0;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (id.compareStored(words, first + middle * width) >= 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private holdsAt(leaf: Pointer, index: number, id: StreamId): boolean {
    return index >= 0 && id.compareStored(this.arena.wordsOf(leaf), recordAt(leaf, this.width, index)) === 0;
  }

  private edgeUnder(node: Pointer, level: number, isLast: boolean): true {
    const index = isLast ? recordCountOf(this.arena, node) - 1 : 0;
    return level === 0 ? this.moveTo(node, index) : this.edgeUnder(this.childOf(node, index), level - 1, isLast);
  }

  private floorUnder(node: Pointer, level: number, id: StreamId): boolean {
    const index = this.rankIn(node, this.widthAt(level), id) - 1;
    if (index < 0) return false;
    if (level === 0) return this.moveTo(node, index);
    if (this.floorUnder(this.childOf(node, index), level - 1, id)) return true;
    return index > 0 && this.edgeUnder(this.childOf(node, index - 1), level - 1, true);
  }

  private ceilingUnder(node: Pointer, level: number, id: StreamId): boolean {
    const rank = this.rankIn(node, this.widthAt(level), id);
    const hasMore = rank < recordCountOf(this.arena, node);
    if (level === 0)
      return this.holdsAt(node, rank - 1, id) ? this.moveTo(node, rank - 1) : hasMore && this.moveTo(node, rank);
    if (rank > 0 && this.ceilingUnder(this.childOf(node, rank - 1), level - 1, id)) return true;
    return hasMore && this.edgeUnder(this.childOf(node, rank), level - 1, false);
  }

  /** Returns where the node now is. */
  private insertUnder(node: Pointer, level: number, id: StreamId, isRightEdge: boolean): Pointer {
    const rank = this.rankIn(node, this.widthAt(level), id);
    if (level === 0) return this.insertInLeaf(node, rank, id, isRightEdge);
    if (rank === 0) id.store(this.arena.wordsOf(node), recordAt(node, BRANCH_WORDS, 0));
    const index = Math.max(rank - 1, 0);
    const isChildAtEdge = isRightEdge && rank === recordCountOf(this.arena, node);
    this.setChild(node, index, this.insertUnder(this.childOf(node, index), level - 1, id, isChildAtEdge));
    return this.sibling === NULL ? node : this.adopt(node, index + 1, this.takeSibling(), isRightEdge);
  }

  private insertInLeaf(leaf: Pointer, rank: number, id: StreamId, isRightEdge: boolean): Pointer {
    this.memory.willChange(leaf);
    if (this.holdsAt(leaf, rank - 1, id)) {
      this.moveTo(leaf, rank - 1);
      return leaf;
    }
    const moved = this.makeRoom(leaf, this.width, rank, isRightEdge);
    id.store(this.arena.wordsOf(this.leaf), this.at);
    this.size++;
    return moved;
  }

  private takeSibling(): Pointer {
    const { sibling } = this;
    this.sibling = NULL;
    return sibling;
  }

  /** Adds a child to a branch, and leaves the current record as it is. Returns where the branch now is. */
  private adopt(branch: Pointer, place: number, child: Pointer, isRightEdge: boolean): Pointer {
    const { leaf, index } = this;
    const moved = this.makeRoom(branch, BRANCH_WORDS, place, isRightEdge);
    this.copyWords(child, recordAt(child, 0, 0), this.leaf, recordAt(this.leaf, BRANCH_WORDS, this.index), ID_WORDS);
    this.setChild(this.leaf, this.index, child);
    this.moveTo(leaf, index);
    return moved;
  }

  /** Opens a gap before a record and makes it current, in `sibling` if need be. Returns where the node now is. */
  private makeRoom(node: Pointer, width: number, index: number, isRightEdge: boolean): Pointer {
    const { arena } = this;
    const count = recordCountOf(arena, node);
    if (count < MOST_RECORDS) {
      const isFull = count === arena.getWord(node, CAPACITY);
      const roomy = isFull ? this.resize(node, width, Math.min(2 * count + 1, MOST_RECORDS)) : node;
      this.openGap(roomy, width, index);
      return roomy;
    }
    const kept = isRightEdge && index === count ? count : count >> 1;
    const sibling = this.newNode(width, MOST_RECORDS);
    this.copyWords(node, recordAt(node, width, kept), sibling, recordAt(sibling, width, 0), (count - kept) * width);
    arena.setWord(node, COUNT, kept);
    arena.setWord(sibling, COUNT, count - kept);
    if (index < kept) this.openGap(node, width, index);
    else this.openGap(sibling, width, index - kept);
    this.sibling = sibling;
    return node;
  }

  private openGap(node: Pointer, width: number, index: number): void {
    const count = recordCountOf(this.arena, node);
    const at = recordAt(node, width, index);
    if (index < count) moveWords(this.arena.wordsOf(node), at, at + width, (count - index) * width);
    this.arena.setWord(node, COUNT, count + 1);
    this.moveTo(node, index);
  }

  /** Returns where the node now is, or NULL if it has gone. */
  private removeUnder(node: Pointer, level: number, id: StreamId): Pointer {
    const { arena } = this;
    const width = this.widthAt(level);
    const index = this.rankIn(node, width, id) - 1;
    const child = level === 0 ? NULL : this.removeUnder(this.childOf(node, index), level - 1, id);
    if (child !== NULL) {
      this.setChild(node, index, child);
      return node;
    }
    const count = recordCountOf(arena, node) - 1;
    if (count === 0) {
      this.freeNode(node);
      return NULL;
    }
    this.memory.willChange(node);
    const at = recordAt(node, width, index);
    moveWords(arena.wordsOf(node), at + width, at, (count - index) * width);
    arena.setWord(node, COUNT, count);
    return count * 4 < arena.getWord(node, CAPACITY) ? this.resize(node, width, count + 1) : node;
  }

  private newNode(width: number, capacity: number): Pointer {
    const node = this.memory.allocate(nodeBytes(width, capacity));
    this.arena.setWord(node, COUNT, 0);
    this.arena.setWord(node, CAPACITY, capacity);
    this.nodeCount++;
    return node;
  }

  private freeNode(node: Pointer): void {
    this.memory.free(node);
    this.nodeCount--;
  }

  private resize(node: Pointer, width: number, capacity: number): Pointer {
    const keptBytes = nodeBytes(width, recordCountOf(this.arena, node));
    const moved = this.memory.reallocate(node, nodeBytes(width, capacity), keptBytes);
    this.arena.setWord(moved, CAPACITY, capacity);
    return moved;
  }

  private copyWords(from: Pointer, fromAt: number, to: Pointer, toAt: number, count: number): void {
    const source = this.arena.wordsOf(from);
    const target = this.arena.wordsOf(to);
    for (let i = 0; i < count; i++) target[toAt + i] = source[fromAt + i]!;
  }

  /** Returns whether the node itself has gone. */
  private freeLastUnder(node: Pointer, level: number): boolean {
    const count = recordCountOf(this.arena, node);
    if (level === 0) this.size -= count;
    else if (!this.freeLastUnder(this.childOf(node, count - 1), level - 1)) return false;
    const isEmpty = level === 0 || count === 1;
    if (isEmpty) this.freeNode(node);
    else this.arena.setWord(node, COUNT, count - 1);
    return isEmpty;
  }

  private copyOf(node: Pointer, level: number): Pointer {
    const copy = this.memory.duplicate(node);
    if (level === 0) return copy;
    for (const [i, child] of this.childrenOf(node).entries()) this.setChild(copy, i, this.copyOf(child, level - 1));
    return copy;
  }

  private relocatePath(node: Pointer, level: number, id: StreamId): Pointer {
    if (level > 0) {
      const index = this.rankIn(node, BRANCH_WORDS, id) - 1;
      this.setChild(node, index, this.relocatePath(this.childOf(node, index), level - 1, id));
    }
    return this.arena.relocate(node);
  }
}
