import { moveBytes, type Slice } from '@cinnabar/bytes';
import { NULL, offsetOf, wordIndexOf } from '../arena/pointer.ts';
import { integerElementBytes, MOST_ELEMENT_OVERHEAD, writeElement, writeIntegerElement } from '../listpack/element.ts';
import { FIRST_ELEMENT, frameListpack, UNKNOWN_COUNT } from '../listpack/listpack.ts';
import { DELETED, LEADING_ELEMENTS, type Pairs, SAME_FIELDS, writeBlockHeader } from './block.ts';
import { Entries } from './entries.ts';
import { ID_BYTES, type StreamId } from './id.ts';

/** The most that the fields and values of one entry, or of one block, may add up to. */
export const MOST_ENTRY_BYTES = 2 ** 30;
/** Room for the numbers around an entry, for those of a block's header, and for its counts to widen. */
const MOST_FRAMING_BYTES = 64;
/** The two counts, the number of fields, and the zero after them. */
const HEADER_ELEMENTS = 4;
/** A new block starts as large as the one before it, up to this. */
const MOST_RESERVED_BYTES = 4096;

/** When a block is full. */
export interface BlockLimits {
  readonly bytes: number;
  readonly entries: number;
}

/** Which of the oldest entries to remove. */
export interface Trim {
  /** The length to come down to, or the least ID to keep. */
  readonly threshold: number | StreamId;
  /** Stops at the first block that cannot go whole, unless each entry must be looked at anyway. */
  readonly isApproximate: boolean;
  /** Stops at the first block that could take the number removed above this. */
  readonly limit: number;
}

export function textBytesOf(pairs: Pairs, first: number): number {
  let bytes = 0;
  for (let i = first; i < pairs.count; i++) bytes += pairs.at(i).length;
  return bytes;
}

/** What the last element of an entry says: how many come before it. */
function elementCountOf(pairCount: number, isShared: boolean): number {
  return LEADING_ELEMENTS + (isShared ? pairCount : 2 * pairCount + 1);
}

/** A cursor that also adds and removes entries. After a change it is on no entry. */
export class EntryEditor extends Entries {
  /** `id` must be after the stream's last, and `textBytes` is the `textBytesOf` the pairs. */
  append(id: StreamId, pairs: Pairs, first: number, textBytes: number, limits: BlockLimits): void {
    const { stream, reader } = this;
    const mostBytes = textBytes + (pairs.count - first) * MOST_ELEMENT_OVERHEAD + MOST_FRAMING_BYTES;
    if (!stream.blocks.last()) this.startBlock(id, pairs, first, mostBytes);
    else {
      const { start, end, liveCount, deletedCount } = this.openBlock();
      const bytes = end + 1 - start;
      if (bytes + textBytes < limits.bytes && liveCount + deletedCount < limits.entries) this.reserve(mostBytes);
      else {
        this.resizeBlock(bytes);
        this.startBlock(id, pairs, first, mostBytes + Math.min(bytes, MOST_RESERVED_BYTES));
      }
    }
    this.writeEntry(id, pairs, first);
    this.setCounts(reader.liveCount + 1, reader.deletedCount);
    stream.noteAdded(id);
  }

  /** Adds a block that `BlockValidator` has accepted. Call `findFirstId` after the last. */
  appendBlock(baseId: StreamId, listpack: Slice): void {
    const { stream } = this;
    this.addBlock(baseId, listpack.length);
    listpack.copyTo(stream.memory.arena.viewOf(this.block), offsetOf(this.block) + ID_BYTES);
    stream.length += this.openBlock().liveCount;
  }

  /** Returns whether the entry was there. */
  remove(id: StreamId): boolean {
    const { stream, reader } = this;
    if (!this.find(id)) return false;
    this.markDeleted();
    if (reader.liveCount === 1) this.dropBlock();
    else this.setCounts(reader.liveCount - 1, reader.deletedCount + 1);
    if (id.compare(stream.maxDeletedId) > 0) stream.maxDeletedId.copyFrom(id);
    if (id.compare(stream.firstId) === 0) this.findFirstId();
    return true;
  }

  /** Returns how many entries went. `mayRemove`, if given, is asked about each; else whole blocks go unread. */
  trim(trim: Trim, mayRemove?: (id: StreamId) => boolean): number {
    const { stream } = this;
    const { threshold } = trim;
    const lengthBefore = stream.length;
    for (let hasBlock = stream.blocks.first(); hasBlock; ) {
      if (typeof threshold === 'number' && stream.length <= threshold) break;
      const { liveCount, baseId } = this.openBlock();
      if (lengthBefore - stream.length + liveCount > trim.limit) break;
      const isWhollyOld = this.isWhollyOld(threshold);
      if (!isWhollyOld && trim.isApproximate && mayRemove === undefined) break;
      let removed = liveCount;
      if (isWhollyOld && mayRemove === undefined) stream.length -= liveCount;
      else removed = this.trimEntries(threshold, mayRemove);
      if (isWhollyOld && removed === liveCount) {
        this.dropBlock();
        hasBlock = stream.blocks.ceiling(baseId);
      } else {
        if (removed > 0) this.setCounts(liveCount - removed, this.reader.deletedCount + removed);
        hasBlock = isWhollyOld && stream.blocks.next();
      }
    }
    if (stream.length < lengthBefore) this.findFirstId();
    return lengthBefore - stream.length;
  }

  /** `id` must not be before a live entry. Deleted ones after it go for good, or new entries would be out of order. */
  setLastId(id: StreamId): void {
    const { stream, reader } = this;
    stream.lastId.copyFrom(id);
    while (stream.blocks.last()) {
      let { end, deletedCount } = this.openBlock();
      let elementCount = 0;
      for (; end > reader.firstEntryAt; end = reader.at, deletedCount--) {
        reader.readEntryBefore(end);
        if (reader.id.compare(id) <= 0) break;
        elementCount += elementCountOf(reader.pairCount, (reader.flags & SAME_FIELDS) !== 0) + 1;
      }
      if (end === reader.end) return;
      if (end === reader.firstEntryAt) this.dropBlock();
      else {
        stream.memory.willChange(this.block);
        stream.latestBlock = NULL;
        this.setEnd(end, -elementCount);
        this.setCounts(reader.liveCount, deletedCount);
      }
    }
  }

  /** Brings the stream's `firstId` up to date. */
  findFirstId(): void {
    const { firstId } = this.stream;
    if (this.first()) firstId.copyFrom(this.id);
    else firstId.set(0, 0);
  }

  private isWhollyOld(threshold: number | StreamId): boolean {
    const { reader } = this;
    if (typeof threshold === 'number') return this.stream.length - reader.liveCount >= threshold;
    reader.readEntryBefore(reader.end);
    return reader.id.compare(threshold) < 0;
  }

  private trimEntries(threshold: number | StreamId, mayRemove: ((id: StreamId) => boolean) | undefined): number {
    const { reader, stream } = this;
    const lengthBefore = stream.length;
    for (let at = this.scanTo(stream.firstId); at < reader.end; at = reader.nextAt) {
      reader.readEntry(at);
      if (typeof threshold === 'number' ? stream.length <= threshold : reader.id.compare(threshold) >= 0) break;
      if (!reader.isDeleted && (mayRemove === undefined || mayRemove(reader.id))) this.markDeleted();
    }
    return lengthBefore - stream.length;
  }

  private markDeleted(): void {
    const { view, at, flags } = this.reader;
    this.stream.memory.willChange(this.block);
    view.setUint8(at, flags | DELETED);
    this.stream.length--;
  }

  private addBlock(baseId: StreamId, capacity: number): void {
    const { blocks, memory } = this.stream;
    this.block = memory.allocate(ID_BYTES + capacity);
    baseId.store(memory.arena.wordsOf(this.block), wordIndexOf(this.block));
    blocks.insert(baseId);
    blocks.value = this.block;
  }

  /** The new block has `room` for entries, and takes its shared fields from `pairs`. */
  private startBlock(id: StreamId, pairs: Pairs, first: number, room: number): void {
    let fieldBytes = 0;
    for (let i = first; i < pairs.count; i += 2) fieldBytes += pairs.at(i).length + MOST_ELEMENT_OVERHEAD;
    this.addBlock(id, fieldBytes + room);
    const view = this.stream.memory.arena.viewOf(this.block);
    const start = offsetOf(this.block) + ID_BYTES;
    const end = writeBlockHeader(view, start, pairs, first);
    frameListpack(view, start, end + 1 - start, HEADER_ELEMENTS + ((pairs.count - first) >> 1));
    this.openBlock();
  }

  private dropBlock(): void {
    const { stream } = this;
    stream.blocks.remove(this.reader.baseId);
    stream.memory.free(this.block);
    stream.latestBlock = NULL;
  }

  /** Readies the open block to grow by `bytes`. */
  private reserve(bytes: number): void {
    const { memory } = this.stream;
    const used = this.reader.end + 1 - this.reader.start;
    memory.willChange(this.block);
    if (ID_BYTES + used + bytes <= memory.arena.sizeOf(this.block)) return;
    this.resizeBlock(used + bytes + (used < MOST_RESERVED_BYTES ? used : used >> 2));
  }

  private resizeBlock(capacity: number): void {
    const { stream, reader } = this;
    stream.blocks.value = stream.memory.reallocate(
      this.block,
      ID_BYTES + capacity,
      ID_BYTES + reader.end + 1 - reader.start,
    );
    if (stream.latestBlock === this.block) stream.latestBlock = stream.blocks.value;
    this.openBlock();
  }

  private writeEntry(id: StreamId, pairs: Pairs, first: number): void {
    const { reader } = this;
    const { view, baseId } = reader;
    const isShared = reader.sharesFields(pairs, first);
    const pairCount = (pairs.count - first) >> 1;
    let at = writeIntegerElement(view, reader.end, isShared ? SAME_FIELDS : 0);
    at = writeIntegerElement(view, writeIntegerElement(view, at, id.msSince(baseId)), id.seqSince(baseId));
    if (!isShared) at = writeIntegerElement(view, at, pairCount);
    const step = isShared ? 2 : 1;
    for (let i = first + step - 1; i < pairs.count; i += step) at = writeElement(view, at, pairs.at(i));
    const elementCount = elementCountOf(pairCount, isShared);
    this.setEnd(writeIntegerElement(view, at, elementCount), elementCount + 1);
  }

  private setEnd(end: number, addedElements: number): void {
    const { view, start } = this.reader;
    const count = view.getUint16(start + 4, true);
    frameListpack(view, start, end + 1 - start, count === UNKNOWN_COUNT ? count : count + addedElements);
    this.reader.end = end;
  }

  private setCounts(live: number, deleted: number): void {
    const { reader } = this;
    const growth =
      reader.start + FIRST_ELEMENT + integerElementBytes(live) + integerElementBytes(deleted) - reader.countsEnd;
    if (growth !== 0) {
      this.reserve(growth);
      moveBytes(reader.view, reader.countsEnd, reader.countsEnd + growth, reader.end - reader.countsEnd);
      this.setEnd(reader.end + growth, 0);
    }
    writeIntegerElement(reader.view, writeIntegerElement(reader.view, reader.start + FIRST_ELEMENT, live), deleted);
  }
}
