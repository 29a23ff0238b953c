/**
 * A list of byte strings, as a sequence of listpacks of bounded size. A push or a pop takes constant time; reaching an
 * index takes a scan of the blocks' counts, and a walk in one block.
 */
import { copyBytes, type Int64, parseInt64, Slice } from '@cinnabar/bytes';
import { NULL } from '../arena/pointer.ts';
import {
  ElementReader,
  type ElementSink,
  elementBefore,
  elementBytes,
  elementEquals,
  skipElement,
  writeParsedElement,
} from '../listpack/element.ts';
import { EMPTY_LISTPACK_BYTES, FIRST_ELEMENT } from '../listpack/listpack.ts';
import { Blocks, type ListHome } from './blocks.ts';
import type { ListBlock } from './list-block.ts';
import type { ListContext } from './list-context.ts';

export const enum End {
  Head,
  Tail,
}

/** What Redis allows for an element's tag and trailer when it decides whether a block has room. */
const ASSUMED_OVERHEAD = 8;
const SPARE_BYTES = 512;

/** A cursor on whichever list its home names. Indexes count from the head, and must be in range. */
export class Quicklist {
  readonly blocks: Blocks;
  readonly context: ListContext;
  private readonly reader = new ElementReader();
  private spare: Slice | undefined;

  constructor(context: ListContext, home: ListHome) {
    this.context = context;
    this.blocks = new Blocks(context, home);
  }

  get length(): number {
    return this.blocks.open().length;
  }

  /** Leaves the `listpack` encoding if so many more elements, of so many bytes in all, would outgrow it. */
  expect(count: number, textBytes: number): void {
    const blocks = this.blocks.open();
    if (!blocks.isLone) return;
    const block = blocks.read(0);
    if (!this.context.fits(block.bytes + textBytes, block.count + count)) blocks.chain();
  }

  push(end: End, text: Slice): void {
    this.expect(1, text.length);
    this.pushExpected(end, text);
  }

  /** Pushes one of the elements that `expect` has just been told of, and returns the new length. */
  pushExpected(end: End, text: Slice): number {
    const { blocks } = this;
    const { size } = blocks;
    const index = end === End.Head ? 0 : size - 1;
    const block = size === 0 ? undefined : blocks.edit(index);
    if (block === undefined) this.addBlock(0, text);
    else if (blocks.isLone || this.hasRoom(block.bytes, block.count, text)) {
      const integer = parseInt64(text);
      const gap = block.extend(end === End.Head, elementBytes(text, integer), this.roomFor(block));
      writeParsedElement(block.view, gap, text, integer);
      blocks.commit(index);
    } else {
      block.fit();
      blocks.commit(index);
      this.addBlock(end === End.Head ? 0 : size, text);
    }
    return blocks.length;
  }

  /** The element at an end, good until this list is next used. */
  peek(end: End): Slice {
    const blocks = this.blocks.open();
    const block = blocks.read(end === End.Head ? 0 : blocks.size - 1);
    const text = this.reader.read(block.view, end === End.Head ? block.first : elementBefore(block.view, block.end));
    // The expanded block is in scratch space that all lists share.
    return block.pointer === NULL ? text.clone() : text;
  }

  send(from: number, count: number, sink: ElementSink): void {
    const { reader } = this;
    const blocks = this.blocks.open();
    let index = blocks.locate(from);
    for (let left = count, first = blocks.indexInBlock; left > 0; first = 0) {
      const block = blocks.read(index++);
      const { view } = block;
      const taken = Math.min(left, block.count - first);
      for (let i = 0, at = block.seek(first); i < taken; i++) at = reader.send(view, at, sink);
      left -= taken;
    }
  }

  /** Removes `count` elements from an end, sending them as they go if there is a `sink`. */
  pop(end: End, count: number, sink?: ElementSink): void {
    this.blocks.open();
    this.take(end, count, sink);
    this.shrink();
  }

  /** Moves the element at one end to the other, or back to the same. */
  rotate(from: End, to: End): void {
    const text = this.keep(this.peek(from));
    // One long push may have left a listpack over its limit, which the next push notices.
    this.expect(0, text.length - elementBytes(text, parseInt64(text)));
    if (from !== to) {
      this.take(from, 1, undefined);
      this.pushExpected(to, text);
    }
    this.shrink();
  }

  set(index: number, text: Slice): void {
    this.expect(1, text.length);
    const { blocks } = this;
    const blockIndex = blocks.locate(index);
    const block = blocks.edit(blockIndex);
    const at = block.seek(blocks.indexInBlock);
    const to = skipElement(block.view, at);
    const isInPlace = blocks.isLone || block.count === 1 || this.hasRoom(block.bytes - (to - at), 0, text);
    if (isInPlace) this.write(block, at, to, text);
    else block.splice(at, to, 0, -1);
    blocks.commit(blockIndex);
    if (!isInPlace) this.insertInBlock(blockIndex, blocks.indexInBlock, text, true);
    this.shrink();
  }

  /** Puts `text` before or after the element at `index`. */
  insert(index: number, isAfter: boolean, text: Slice): void {
    this.expect(1, text.length);
    const { blocks } = this;
    const blockIndex = blocks.locate(index);
    this.insertInBlock(blockIndex, blocks.indexInBlock + (isAfter ? 1 : 0), text, isAfter);
  }

  /** Gives `visit` the index of each match among the `most` elements at an end, until it returns false. */
  search(text: Slice, from: End, most: number, visit: (index: number) => boolean): void {
    const blocks = this.blocks.open();
    const { size, length } = blocks;
    const integer = parseInt64(text);
    const limit = Math.min(most, length);
    for (let passed = 0, i = 0; passed < limit; i++) {
      const block = blocks.read(from === End.Head ? i : size - 1 - i);
      const { view } = block;
      const stop = Math.min(limit, passed + block.count);
      if (from === End.Head) {
        for (let at = block.first; passed < stop; passed++, at = skipElement(view, at)) {
          if (elementEquals(view, at, text, integer) && !visit(passed)) return;
        }
      } else {
        for (let at = block.end; passed < stop; passed++) {
          at = elementBefore(view, at);
          if (elementEquals(view, at, text, integer) && !visit(length - 1 - passed)) return;
        }
      }
    }
  }

  /** Removes up to `most` elements equal to `text`, starting at an end, and returns how many. */
  remove(text: Slice, from: End, most: number): number {
    const blocks = this.blocks.open();
    const { size } = blocks;
    const integer = parseInt64(text);
    let removed = 0;
    let visited = 0;
    for (; visited < size && removed < most; visited++) {
      const index = from === End.Head ? visited : size - 1 - visited;
      removed += this.removeInBlock(index, text, integer, from, most - removed);
    }
    this.sweepEnd(from, visited);
    if (removed > 0) this.shrink();
    return removed;
  }

  /** Adds the `count` elements of a valid listpack: as one block if the settings allow, as they usually do. */
  appendListpack(listpack: Slice, count: number): void {
    const blocks = this.blocks.open();
    const { view, start, length } = listpack;
    // A block must state its count, which a listpack need not.
    if (!this.context.fits(length, count) || view.getUint16(start + 4, true) !== count) {
      for (let i = 0, at = start + FIRST_ELEMENT; i < count; i++, at = skipElement(view, at)) {
        this.push(End.Tail, this.reader.read(view, at));
      }
    } else if (blocks.length === 0) blocks.fill(listpack);
    else {
      if (blocks.isLone) blocks.chain();
      blocks.add(blocks.size, listpack);
      blocks.commit(blocks.size - 1);
      blocks.settleEnds();
    }
  }

  /** A copy that is good until the next. */
  private keep(text: Slice): Slice {
    if (text.length > SPARE_BYTES) return text.clone();
    this.spare ??= Slice.of(Buffer.allocUnsafe(SPARE_BYTES));
    text.copyTo(this.spare.view, 0);
    return this.spare.set(this.spare.view, 0, text.length);
  }

  private hasRoom(bytes: number, count: number, { length }: Slice): boolean {
    return this.context.fits(bytes + length + ASSUMED_OVERHEAD, count + 1) && length < this.context.solitaryLength;
  }

  private hasRoomAt(index: number, text: Slice): boolean {
    const { blocks } = this;
    return index >= 0 && index < blocks.size && this.hasRoom(blocks.bytesAt(index), blocks.countAt(index), text);
  }

  /** Writes `text` in place of the one element, or none, from `at` to `to`. */
  private write(block: ListBlock, at: number, to: number, text: Slice): void {
    const integer = parseInt64(text);
    const gap = block.splice(at, to, elementBytes(text, integer), at === to ? 1 : 0, this.roomFor(block));
    writeParsedElement(block.view, gap, text, integer);
  }

  /** A block of a long list is likely to fill, so it grows by half each time, but not past a full one's size class. */
  private roomFor(block: ListBlock): number {
    return this.blocks.isLone ? 0 : Math.min((3 * block.bytes) >> 1, this.context.mostBytes - ASSUMED_OVERHEAD);
  }

  private writeAt(index: number, indexInBlock: number, text: Slice): void {
    const block = this.blocks.edit(index);
    const at = block.seek(indexInBlock);
    this.write(block, at, at, text);
    this.blocks.commit(index);
  }

  private addBlock(index: number, text: Slice): void {
    this.blocks.add(index);
    this.writeAt(index, 0, text);
    this.blocks.settleEnds();
  }

  /** If the block must be split, `joinsNext` says which half is offered the element. */
  private insertInBlock(index: number, indexInBlock: number, text: Slice, joinsNext: boolean): void {
    const { blocks } = this;
    if (blocks.isLone || this.hasRoomAt(index, text)) this.writeAt(index, indexInBlock, text);
    else if (indexInBlock === 0) {
      if (this.hasRoomAt(index - 1, text)) this.writeAt(index - 1, blocks.countAt(index - 1), text);
      else this.addBlock(index, text);
    } else if (indexInBlock === blocks.countAt(index)) {
      if (this.hasRoomAt(index + 1, text)) this.writeAt(index + 1, 0, text);
      else this.addBlock(index + 1, text);
    } else {
      this.split(index, indexInBlock);
      this.insertInBlock(joinsNext ? index + 1 : index, joinsNext ? 0 : indexInBlock, text, joinsNext);
      this.mergeRange(Math.max(index - 2, 0), Math.min(index + 4, blocks.size - 1));
    }
  }

  private split(index: number, indexInBlock: number): void {
    const { blocks } = this;
    const second = blocks.add(index + 1, blocks.read(index).contents());
    second.splice(second.first, second.seek(indexInBlock), 0, -indexInBlock);
    blocks.commit(index + 1);
    const first = blocks.edit(index);
    first.splice(first.seek(indexInBlock), first.end, 0, indexInBlock - first.count);
    blocks.commit(index);
  }

  /** Joins the neighbours that fit in one block, among those from `first` to `last`. */
  private mergeRange(first: number, last: number): void {
    const { blocks } = this;
    for (let kept = first, next = first + 1; next <= last; next++) {
      const bytes = blocks.bytesAt(kept) + blocks.bytesAt(next) - EMPTY_LISTPACK_BYTES;
      if (!this.context.fits(bytes, blocks.countAt(kept) + blocks.countAt(next))) {
        kept = next;
        continue;
      }
      const target = blocks.edit(kept);
      const source = blocks.read(next);
      const gap = target.splice(target.end, target.end, source.end - source.first, source.count);
      copyBytes(source.view, source.first, target.view, gap, source.end - source.first);
      blocks.commit(kept);
      blocks.clear(next);
    }
    blocks.sweep(first, last + 1);
  }

  private take(end: End, count: number, sink: ElementSink | undefined): void {
    const { blocks } = this;
    const { size } = blocks;
    let emptied = 0;
    for (let left = count; left > 0; ) {
      const index = end === End.Head ? emptied : size - 1 - emptied;
      const held = blocks.countAt(index);
      if (held > left || sink !== undefined || blocks.isLone)
        this.takeFromBlock(index, end, Math.min(held, left), sink);
      else blocks.clear(index);
      if (held <= left) emptied++;
      left -= held;
    }
    if (emptied > 0) this.sweepEnd(end, emptied);
  }

  private takeFromBlock(index: number, end: End, count: number, sink: ElementSink | undefined): void {
    const block = this.blocks.edit(index);
    const { view } = block;
    const edge = end === End.Head ? block.first : block.end;
    let at = edge;
    for (let i = 0; i < count; i++) {
      if (end === End.Tail) at = elementBefore(view, at);
      const next = sink === undefined ? skipElement(view, at) : this.reader.send(view, at, sink);
      if (end === End.Head) at = next;
    }
    block.cut(end === End.Head, Math.min(at, edge), Math.max(at, edge), count);
    this.blocks.commit(index);
  }

  private removeInBlock(index: number, text: Slice, integer: Int64 | undefined, from: End, most: number): number {
    let block = this.blocks.read(index);
    let removed = 0;
    // The walk's place, as a distance from its end of the block, which a removal leaves as it is.
    let passedBytes = 0;
    for (let left = block.count; left > 0 && removed < most; left--) {
      const { view } = block;
      const at = from === End.Head ? block.first + passedBytes : elementBefore(view, block.end - passedBytes);
      const bytes = skipElement(view, at) - at;
      if (elementEquals(view, at, text, integer)) {
        const offset = at - block.start;
        if (removed++ === 0) block = this.blocks.edit(index);
        block.splice(block.start + offset, block.start + offset + bytes, 0, -1);
      } else passedBytes += bytes;
    }
    if (removed > 0) this.blocks.commit(index);
    return removed;
  }

  private sweepEnd(end: End, count: number): void {
    const first = end === End.Head ? 0 : this.blocks.size - count;
    this.blocks.sweep(first, first + count);
  }

  /** Goes back to the `listpack` encoding if little enough is left. */
  private shrink(): void {
    const { blocks } = this;
    if (blocks.isLone || blocks.size > 1) return;
    if (blocks.size === 0 || this.context.fitsTwice(blocks.bytesAt(0), blocks.length)) blocks.unchain();
  }
}
