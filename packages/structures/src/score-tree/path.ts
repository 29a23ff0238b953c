/** The searches of a score tree. Each leaves behind the way from the root to a place in a leaf. */
import { Slice } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import { type Pointer, wordIndexOf } from '../arena/pointer.ts';
import { branchWord, heightOf, Item, lengthOf, Node } from './node.ts';
import { memberOfRecord, scoreOfRecord } from './scored-record.ts';

/** Branches are at least a third full, so this is more than 32 GiB of records need. */
const MOST_LEVELS = 12;
const LEAF_STRIDE = 10;
const MOST_NEAR_STEPS = 3;

/** A cut in the order of a sorted set. */
export interface Bound {
  /** NaN ties with every score, which leaves it to the member. That has a meaning only if all scores are equal. */
  readonly score: number;
  /** Undefined ties with every member. */
  readonly member: Slice | undefined;
  /** Whether what ties with the bound is below the cut. */
  readonly passesTies: boolean;
}

export class Path {
  /** By height: the node, and the item taken in it. */
  readonly nodes = new Int32Array(MOST_LEVELS);
  readonly indexes = new Int32Array(MOST_LEVELS);
  /** The height of the root. */
  top = 0;
  private readonly arena: Arena;
  /** The bound that is sought. */
  private score = Number.NaN;
  private member: Slice | undefined;
  private passesTies = false;
  private readonly sought = new Slice();
  private readonly met = new Slice();

  constructor(arena: Arena) {
    this.arena = arena;
  }

  /** `rank` must be in the tree. */
  toRank(root: Pointer, rank: number): void {
    const { arena, nodes, indexes } = this;
    let node = root;
    let rest = rank;
    this.top = heightOf(arena, root);
    for (let height = this.top; height > 0; height--) {
      const words = arena.wordsOf(node);
      let at = wordIndexOf(node) + Node.Items;
      let index = 0;
      for (; rest >= words[at + Item.Count]!; at += Item.Words, index++) rest -= words[at + Item.Count]!;
      nodes[height] = node;
      indexes[height] = index;
      node = words[at + Item.Child]!;
    }
    nodes[0] = node;
    indexes[0] = rest;
  }

  /** Returns the rank there. */
  toBound(root: Pointer, bound: Bound): number {
    this.aimAtBound(bound);
    return this.descend(root) + this.searchLeaf();
  }

  /** How many records on from here the bound cuts, if that is only a few and in the same leaf. */
  stepsTo(bound: Bound): number | undefined {
    const leaf = this.nodes[0]!;
    const index = this.indexes[0]!;
    const most = Math.min(MOST_NEAR_STEPS, lengthOf(this.arena, leaf) - index);
    this.aimAtBound(bound);
    for (let steps = 0; steps < most; steps++) {
      if (!this.passes(this.arena.getWord(leaf, Node.Items + index + steps))) return steps;
    }
    return undefined;
  }

  /** Goes to where a record that is not in the tree belongs, and returns the rank there. */
  toPlaceFor(root: Pointer, record: Pointer): number {
    this.aimAt(record);
    return this.descend(root) + this.searchLeaf();
  }

  /** Goes to a record that is in the tree, and returns its rank. Its neighbours are not read. */
  toRecord(root: Pointer, record: Pointer): number {
    this.aimAt(record);
    const rank = this.descend(root);
    const leaf = this.nodes[0]!;
    const words = this.arena.wordsOf(leaf);
    const first = wordIndexOf(leaf) + Node.Items;
    for (let index = 0, length = lengthOf(this.arena, leaf); index < length; index++) {
      if (words[first + index] !== record) continue;
      this.indexes[0] = index;
      return rank + index;
    }
    throw new Error(`Record ${record} is not in its score tree`);
  }

  private aimAtBound({ score, member, passesTies }: Bound): void {
    this.score = score;
    this.member = member;
    this.passesTies = passesTies;
  }

  private aimAt(record: Pointer): void {
    this.score = scoreOfRecord(this.arena, record);
    this.member = memberOfRecord(this.arena, record, this.sought);
    this.passesTies = true;
  }

  /** Finds the leaf, and returns how many records come before it. A plain scan mispredicts less than halving does. */
  private descend(root: Pointer): number {
    const { arena, nodes, indexes, score } = this;
    let node = root;
    let rank = 0;
    this.top = heightOf(arena, root);
    for (let height = this.top; height > 0; height--) {
      const view = arena.viewOf(node);
      const last = view.getInt32(wordIndexOf(node) * 4, true) - 1;
      let at = (wordIndexOf(node) + Node.Items) * 4;
      let index = 0;
      for (let lastTied = -1; index < last; index++, at += Item.Words * 4) {
        const nextScore = view.getFloat64(at + (Item.Words + Item.Score) * 4, true);
        if (!(nextScore < score)) {
          if (nextScore > score) break;
          if (lastTied < 0) lastTied = this.lastPassedChild(node, index, last);
          if (index === lastTied) break;
        }
        rank += view.getInt32(at + Item.Count * 4, true);
      }
      nodes[height] = node;
      indexes[height] = index;
      node = view.getInt32(at + Item.Child * 4, true);
    }
    nodes[0] = node;
    return rank;
  }

  /** Halves its way through children whose scores may tie, since each comparison then reads a record. */
  private lastPassedChild(branch: Pointer, first: number, last: number): number {
    const view = this.arena.viewOf(branch);
    let low = first;
    for (let high = last; low < high; ) {
      const middle = (low + high + 1) >> 1;
      const at = (wordIndexOf(branch) + branchWord(middle, Item.First)) * 4;
      const isHigher = view.getFloat64(at + Item.Score * 4, true) > this.score;
      if (!isHigher && this.passes(view.getInt32(at, true))) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /**
   * Each probe is likely a cache miss. Halving would wait for them in turn, but the processor runs ahead through a
   * scan, so two scans, by strides and then by steps, wait about twice in all.
   */
  private searchLeaf(): number {
    const leaf = this.nodes[0]!;
    const words = this.arena.wordsOf(leaf);
    const first = wordIndexOf(leaf) + Node.Items;
    let end = lengthOf(this.arena, leaf);
    let index = 0;
    // Members cost more to compare than to wait for.
    while (Number.isNaN(this.score) && index < end) {
      const middle = (index + end) >> 1;
      if (this.passesMember(words[first + middle]!)) index = middle + 1;
      else end = middle;
    }
    while (index + LEAF_STRIDE <= end && this.passes(words[first + index + LEAF_STRIDE - 1]!)) index += LEAF_STRIDE;
    end = Math.min(end, index + LEAF_STRIDE - 1);
    while (index < end && this.passes(words[first + index]!)) index++;
    this.indexes[0] = index;
    return index;
  }

  private passes(record: Pointer): boolean {
    const score = scoreOfRecord(this.arena, record);
    return score < this.score || (!(score > this.score) && this.passesMember(record));
  }

  private passesMember(record: Pointer): boolean {
    const order = this.member === undefined ? 0 : memberOfRecord(this.arena, record, this.met).compare(this.member);
    return order < 0 || (order === 0 && this.passesTies);
  }
}
