/**
 * A list's blocks in order, however they are held: one block on its own (the encoding `listpack`) or a ring of them
 * (`quicklist`). It hides compression, and warns a snapshot of each change.
 *
 * To change a block, `edit` it and then `commit` it. Only a lone block stays empty.
 */
import type { Slice } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';
import { BlockRing } from './block-ring.ts';
import type { BlockCompression } from './compression.ts';
import { ListBlock } from './list-block.ts';
import type { ListContext } from './list-context.ts';

const LONE = 0;
const CHAINED = 1;

const BLOCKS_FREED_IN_A_STEP = 256;
const BLOCKS_MOVED_IN_A_STEP = 16;

/** Whoever keeps track of where a list is. */
export interface ListHome {
  readonly encoding: number;
  readonly payload: Pointer;
  update(encoding: number, payload: Pointer): void;
  /** Hears of a block of a ring before it is changed or freed. */
  willChange(block: Pointer): void;
  /** Hears before a ring is given up. */
  willChangeAll(): void;
}

export class Blocks {
  isLone = true;
  /** The second result of `locate`. */
  indexInBlock = 0;
  private readonly context: ListContext;
  private readonly arena: Arena;
  private readonly compression: BlockCompression;
  private readonly home: ListHome;
  private readonly ring: BlockRing;
  private readonly reading: ListBlock;
  private readonly editing: ListBlock;

  constructor(context: ListContext, home: ListHome) {
    this.context = context;
    this.arena = context.arena;
    this.compression = context.compression;
    this.home = home;
    this.ring = new BlockRing(this.arena);
    this.reading = new ListBlock(this.arena);
    this.editing = new ListBlock(this.arena);
  }

  /** Catches up with `home`, which may have been pointed at another list. */
  open(): this {
    this.isLone = this.home.encoding === LONE;
    if (!this.isLone) this.ring.open(this.home.payload);
    return this;
  }

  create(): void {
    this.home.update(LONE, this.editing.create().pointer);
  }

  /** Gives an empty list a copy of `listpack` as its lone block. */
  fill(listpack: Slice): void {
    this.arena.free(this.home.payload);
    this.home.update(LONE, this.editing.createFrom(listpack).pointer);
  }

  /** How many blocks there are. */
  get size(): number {
    return this.isLone ? 1 : this.ring.size;
  }

  get length(): number {
    return this.isLone ? this.reading.open(this.home.payload).count : this.ring.length;
  }

  countAt(index: number): number {
    return this.isLone ? this.length : this.ring.countAt(index);
  }

  /** Returns the block that holds an element, and sets `indexInBlock`. */
  locate(element: number): number {
    const index = this.isLone ? 0 : this.ring.locate(element);
    this.indexInBlock = this.isLone ? element | 0 : this.ring.indexInBlock;
    return index;
  }

  pointerAt(index: number): Pointer {
    return this.isLone ? this.home.payload : this.ring.pointerAt(index);
  }

  /** The size of the block's listpack. */
  bytesAt(index: number): number {
    const block = this.pointerAt(index);
    return this.compression.isCompressed(block)
      ? this.compression.listpackBytesOf(block)
      : this.reading.open(block).bytes;
  }

  /** Good until another block is looked at. */
  read(index: number): ListBlock {
    const { compression, reading } = this;
    const block = this.pointerAt(index);
    return compression.isCompressed(block) ? reading.openBytes(compression.expand(block)) : reading.open(block);
  }

  edit(index: number): ListBlock {
    if (this.isLone) return this.editing.open(this.home.payload);
    const block = this.ring.pointerAt(index);
    if (this.compression.isCompressed(block)) return this.expand(index);
    this.home.willChange(block);
    return this.editing.open(block);
  }

  /** A block that is left empty keeps its index until `sweep`. */
  commit(index: number): void {
    const { pointer, count } = this.editing;
    if (this.isLone) return this.home.update(LONE, pointer);
    this.ring.set(index, pointer, count);
    if (count === 0) this.clear(index);
    else if (this.context.compressDepth > 0) this.settle(index);
  }

  /** Empties a block without looking at it. */
  clear(index: number): void {
    this.replace(index, NULL, 0);
  }

  /** Adds a block, to be committed, with a copy of `listpack` or else empty. */
  add(index: number, listpack?: Slice): ListBlock {
    const block = listpack === undefined ? this.editing.create() : this.editing.createFrom(listpack);
    this.ring.insert(index, block.pointer, 0);
    return block;
  }

  /** Removes the empty blocks from `from` up to `to`. */
  sweep(from: number, to: number): void {
    if (this.isLone) return;
    this.ring.removeEmpty(from, to);
    this.settleEnds();
  }

  /** Call it after adding blocks, which pushes others away from the ends. */
  settleEnds(): void {
    const { compressDepth } = this.context;
    const { size } = this.ring;
    for (let i = 0; compressDepth > 0 && i <= compressDepth && 2 * i < size; i++) {
      this.settle(i);
      this.settle(size - 1 - i);
    }
  }

  /** Puts the lone block in a ring. If it is empty, the ring has no blocks, and the caller must add one. */
  chain(): void {
    const { pointer, count } = this.editing.open(this.home.payload);
    this.ring.create();
    if (count === 0) this.arena.free(pointer);
    else this.ring.insert(0, pointer, count);
    this.home.update(CHAINED, this.ring.pointer);
    this.isLone = false;
  }

  /** The ring must have at most one block. */
  unchain(): void {
    this.home.willChangeAll();
    const { pointer } = this.size === 0 ? this.editing.create() : this.edit(0);
    this.ring.free();
    this.home.update(LONE, pointer);
    this.isLone = true;
  }

  copyFrom(source: Blocks): void {
    const { arena, ring } = this;
    if (source.isLone) return this.home.update(LONE, arena.duplicate(source.home.payload));
    this.home.update(CHAINED, ring.create().pointer);
    for (let i = 0; i < source.size; i++) ring.insert(i, arena.duplicate(source.pointerAt(i)), source.countAt(i));
  }

  /** Frees a lone block at once. For a ring it returns the steps that do so. */
  release(): Generator<void, void> | undefined {
    if (!this.isLone) return this.releaseRing();
    this.arena.free(this.home.payload);
    return undefined;
  }

  /** Estimated from the first `samples` blocks; 0 means all. */
  memoryUsage(samples: number): number {
    if (this.isLone) return this.arena.sizeOf(this.home.payload);
    const { size, ownBytes } = this.ring;
    const sampled = Math.min(samples || size, size);
    let bytes = 0;
    for (let i = 0; i < sampled; i++) bytes += this.arena.sizeOf(this.ring.pointerAt(i));
    return ownBytes + Math.round((bytes * size) / sampled);
  }

  /** Relocates some blocks from `first` on, and returns the next, or 0 after the last. */
  compact(first: number): number {
    const { arena, ring, home } = this;
    if (this.isLone) {
      home.update(LONE, arena.relocate(home.payload));
      return 0;
    }
    ring.relocate();
    home.update(CHAINED, ring.pointer);
    const end = Math.min(first + BLOCKS_MOVED_IN_A_STEP, ring.size);
    for (let i = first; i < end; i++) ring.set(i, arena.relocate(ring.pointerAt(i)), ring.countAt(i));
    return end === ring.size ? 0 : end;
  }

  private expand(index: number): ListBlock {
    const block = this.editing.createFrom(this.compression.expand(this.ring.pointerAt(index)));
    this.replace(index, block.pointer, block.count);
    return block;
  }

  /** Compresses or expands a block, as its distance from the ends asks. */
  private settle(index: number): void {
    const { compression, ring } = this;
    const { compressDepth } = this.context;
    const isInner = index >= compressDepth && index < ring.size - compressDepth;
    if (isInner === compression.isCompressed(ring.pointerAt(index))) return;
    if (isInner) {
      const compressed = compression.compress(this.read(index).contents());
      if (compressed !== NULL) this.replace(index, compressed, ring.countAt(index));
    } else this.expand(index);
  }

  private replace(index: number, block: Pointer, count: number): void {
    const old = this.ring.pointerAt(index);
    this.home.willChange(old);
    this.arena.free(old);
    this.ring.set(index, block, count);
  }

  private *releaseRing(): Generator<void, void> {
    const { ring } = this;
    for (let i = 0; i < ring.size; i++) {
      this.arena.free(ring.pointerAt(i));
      if (i % BLOCKS_FREED_IN_A_STEP === BLOCKS_FREED_IN_A_STEP - 1) yield;
    }
    ring.free();
  }
}
