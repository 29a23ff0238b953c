/**
 * The order of a large sorted set: a B+tree of records, by score and then member, wholly in the arena. Branches count
 * what is under each child, so going from a record to its rank, or back, takes logarithmic time. It costs about five
 * bytes a record, and four if they come in order.
 *
 * The tree never allocates a record, and frees them only with itself. A ScoreTree object is a cursor: `open` it on a root, and store `root`
 * again after any change.
 */
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer, wordIndexOf } from '../arena/pointer.ts';
import { touchRecord } from '../hash-table/page.ts';
import {
  branchWord,
  capacityAt,
  childOf,
  createNode,
  describe,
  firstOf,
  heightOf,
  Item,
  insertItem,
  lengthOf,
  moveItems,
  Node,
  removeItems,
  setFirst,
} from './node.ts';
import { type Bound, Path } from './path.ts';

const LEAST_ROOM_TO_SPILL = 12;
const LEAVES_A_STEP = 16;

export class ScoreTree {
  root = NULL;
  private readonly arena: Arena;
  private readonly path: Path;

  constructor(arena: Arena) {
    this.arena = arena;
    this.path = new Path(arena);
  }

  /** Makes and opens a tree of records that are in order already, in linear time. */
  create(records: ArrayLike<Pointer> = [], count = records.length): Pointer {
    let level = this.buildLevel(records, count, 0);
    for (let height = 1; level.length > 1; height++) level = this.buildLevel(level, level.length, height);
    this.root = level[0]!;
    return this.root;
  }

  open(root: Pointer): this {
    this.root = root;
    return this;
  }

  rankOf(record: Pointer): number {
    return this.path.toRecord(this.root, record);
  }

  countBelow(bound: Bound): number {
    return this.path.toBound(this.root, bound);
  }

  /** The same just after a `countBelow` that gave `rank`, for a bound that is likely near. It may give no less than that. */
  countOn(rank: number, bound: Bound): number {
    const steps = this.path.stepsTo(bound);
    return steps === undefined ? this.countBelow(bound) : rank + steps;
  }

  /**
   * Copies out records from `rank` on, upwards or (with a `step` of -1) downwards, and brings them into the cache.
   * It stops at `most`, or at the end of a leaf, and returns how many there are.
   */
  read(rank: number, step: 1 | -1, most: number, into: Int32Array): number {
    const { arena, path } = this;
    path.toRank(this.root, rank);
    const leaf = path.nodes[0]!;
    const index = path.indexes[0]!;
    const count = Math.min(most, step > 0 ? lengthOf(arena, leaf) - index : index + 1);
    const words = arena.wordsOf(leaf);
    let sum = 0;
    for (let i = 0, at = wordIndexOf(leaf) + Node.Items + index; i < count; i++, at += step) {
      const record = words[at]!;
      into[i] = record;
      sum ^= touchRecord(arena, record);
    }
    arena.touchedSum = sum & 1;
    return count;
  }

  /** No other may have its member. */
  insert(record: Pointer): void {
    const { arena, path } = this;
    const rank = path.toPlaceFor(this.root, record);
    if (this.canSpill()) {
      this.refill(0);
      path.toPlaceFor(this.root, record);
    }
    this.addToCounts(1);
    if (rank === 0) for (let height = 1; height <= path.top; height++) setFirst(arena, path.nodes[height]!, 0, record);
    this.place(0, path.indexes[0]!, record);
  }

  remove(record: Pointer): void {
    this.path.toRecord(this.root, record);
    this.removeAtPath(1);
  }

  /** Like an upward `read`, but takes the records out of the tree. */
  take(rank: number, most: number, into: Int32Array): number {
    const count = this.read(rank, 1, most, into);
    this.removeAtPath(count);
    return count;
  }

  /**
   * Compacts the leaf that holds `rank`, and the branches above it, replacing each of its records by what `relocate`
   * returns. Returns the first rank of the next leaf.
   */
  compact(rank: number, relocate: (record: Pointer) => Pointer): number {
    const { arena, path } = this;
    const { nodes, indexes } = path;
    path.toRank(this.root, rank);
    const length = lengthOf(arena, nodes[0]!);
    for (let word = Node.Items; word < Node.Items + length; word++) {
      arena.setWord(nodes[0]!, word, relocate(arena.getWord(nodes[0]!, word)));
    }
    for (let height = 0; height < path.top; height++) {
      describe(arena, nodes[height + 1]!, indexes[height + 1]!, arena.relocate(nodes[height]!));
    }
    this.root = arena.relocate(this.root);
    return rank - indexes[0]! + length;
  }

  get isEmpty(): boolean {
    return lengthOf(this.arena, this.root) === 0;
  }

  /** Frees the tree and its records, pausing after every thousand or two. Those that were made in order lie in order. */
  *destroy(node = this.root): Generator<void> {
    const { arena } = this;
    const height = heightOf(arena, node);
    if (height === 0) return this.freeLeaf(node);
    for (let index = 0; index < lengthOf(arena, node); index++) {
      if (height > 1) yield* this.destroy(childOf(arena, node, index));
      else this.freeLeaf(childOf(arena, node, index));
      if (index % LEAVES_A_STEP === LEAVES_A_STEP - 1) yield;
    }
    arena.free(node);
  }

  /** The memory of the tree itself, without its records. It visits only branches. */
  overheadBytes(node = this.root): number {
    const { arena } = this;
    const height = heightOf(arena, node);
    const length = height === 0 ? 0 : lengthOf(arena, node);
    let bytes = arena.sizeOf(node);
    if (height === 1) return bytes + length * arena.sizeOf(childOf(arena, node, 0));
    for (let index = 0; index < length; index++) bytes += this.overheadBytes(childOf(arena, node, index));
    return bytes;
  }

  private freeLeaf(leaf: Pointer): void {
    const { arena } = this;
    const words = arena.wordsOf(leaf);
    const first = wordIndexOf(leaf) + Node.Items;
    const end = first + lengthOf(arena, leaf);
    let sum = 0;
    for (let at = first; at < end; at++) sum ^= arena.getWord(words[at]!, 0);
    arena.touchedSum = sum & 1;
    // The cell freed last is the first to be used again.
    for (let at = end - 1; at >= first; at--) arena.free(words[at]!);
    arena.free(leaf);
  }

  /** Shares the items evenly among as few nodes as will hold them. */
  private buildLevel(items: ArrayLike<Pointer>, count: number, height: number): Pointer[] {
    const nodes: Pointer[] = [];
    let next = 0;
    for (let left = Math.ceil(count / capacityAt(height)) || 1; left > 0; left--) {
      const node = createNode(this.arena, height);
      const length = Math.ceil((count - next) / left);
      for (let index = 0; index < length; index++, next++) {
        if (height === 0) this.arena.setWord(node, Node.Items + index, items[next]!);
        else describe(this.arena, node, index, items[next]!);
      }
      this.arena.setWord(node, Node.Length, length);
      nodes.push(node);
    }
    return nodes;
  }

  private addToCounts(change: number): void {
    const { arena, path } = this;
    for (let height = 1; height <= path.top; height++) {
      const branch = path.nodes[height]!;
      const word = branchWord(path.indexes[height]!, Item.Count);
      arena.setWord(branch, word, arena.getWord(branch, word) + change);
    }
  }

  /** Sharing a full leaf's records with its neighbour puts off a split, which would leave two leaves half empty. */
  private canSpill(): boolean {
    const { arena, path } = this;
    if (path.top === 0 || lengthOf(arena, path.nodes[0]!) < capacityAt(0)) return false;
    const neighbour = childOf(arena, path.nodes[1]!, Math.abs(path.indexes[1]! - 1));
    return lengthOf(arena, neighbour) + LEAST_ROOM_TO_SPILL <= capacityAt(0);
  }

  private place(height: number, index: number, item: Pointer): void {
    const node = this.path.nodes[height]!;
    if (lengthOf(this.arena, node) < capacityAt(height)) insertItem(this.arena, node, index, item);
    else this.split(height, index, item);
  }

  private split(height: number, index: number, item: Pointer): void {
    const { arena, path } = this;
    const node = path.nodes[height]!;
    const capacity = capacityAt(height);
    // What is added at either end is usually followed by more, so the old leaf is left full.
    const kept = height === 0 && this.isAtEitherEnd() ? index : capacity >> 1;
    const right = createNode(arena, height);
    moveItems(arena, node, kept, capacity - kept, right, 0);
    if (index > kept || index === capacity) insertItem(arena, right, index - kept, item);
    else insertItem(arena, node, index, item);

    if (height < path.top) {
      describe(arena, path.nodes[height + 1]!, path.indexes[height + 1]!, node);
      this.place(height + 1, path.indexes[height + 1]! + 1, right);
    } else this.root = this.buildLevel([node, right], 2, height + 1)[0]!;
  }

  private isAtEitherEnd(): boolean {
    const { nodes, indexes, top } = this.path;
    // Only in the first leaf can a record come before all the others.
    if (indexes[0] === 0) return true;
    for (let height = 1; height <= top; height++) {
      if (indexes[height] !== lengthOf(this.arena, nodes[height]!) - 1) return false;
    }
    return indexes[0] === capacityAt(0);
  }

  private removeAtPath(count: number): void {
    const { arena, path } = this;
    const { nodes, indexes, top } = path;
    removeItems(arena, nodes[0]!, indexes[0]!, count);
    this.addToCounts(-count);
    if (top === 0 || (indexes[0] !== 0 && !this.isSparse(0))) return;

    for (let height = 0; height < top; height++) {
      if (this.isSparse(height)) this.refill(height);
      else setFirst(arena, nodes[height + 1]!, indexes[height + 1]!, firstOf(arena, nodes[height]!));
    }
    if (lengthOf(arena, this.root) > 1) return;
    this.root = childOf(arena, this.root, 0);
    arena.free(nodes[top]!);
  }

  private isSparse(height: number): boolean {
    return lengthOf(this.arena, this.path.nodes[height]!) * 3 < capacityAt(height);
  }

  /** Joins a node with its neighbour or, if that would be too much for one, evens the two out. */
  private refill(height: number): void {
    const { arena, path } = this;
    const parent = path.nodes[height + 1]!;
    const index = Math.max(path.indexes[height + 1]! - 1, 0);
    const left = childOf(arena, parent, index);
    const right = childOf(arena, parent, index + 1);
    const leftLength = lengthOf(arena, left);
    const total = leftLength + lengthOf(arena, right);
    const wanted = total <= capacityAt(height) ? total : total >> 1;
    if (wanted >= leftLength) moveItems(arena, right, 0, wanted - leftLength, left, leftLength);
    else moveItems(arena, left, wanted, leftLength - wanted, right, 0);

    describe(arena, parent, index, left);
    if (wanted < total) return describe(arena, parent, index + 1, right);
    removeItems(arena, parent, index + 1, 1);
    arena.free(right);
  }
}
