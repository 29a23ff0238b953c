/**
 * The allocator for all of users' data, which lives outside the V8 heap so that garbage collection never visits it.
 *
 * A segment is a 32 MiB ArrayBuffer, cut into 16 KiB pages. A span is a run of pages holding cells of one size, or
 * one large allocation. An allocation larger than a segment is a segment of its own, so every allocation is
 * contiguous and is reached the same way: `viewOf(pointer)` at `offsetOf(pointer)`.
 *
 * Buffers are never resized, detached or transferred: each of those slows every DataView in the process.
 */
import { copyBytes } from '@cinnabar/bytes';
import {
  MAX_SEGMENTS,
  NULL,
  offsetOf,
  PAGE_BYTES,
  PAGES_PER_SEGMENT,
  type Pointer,
  pageOf,
  SEGMENT_BYTES,
  SEGMENT_SHIFT,
  wordIndexOf,
} from './pointer.ts';
import { NO_ROOM, Segment } from './segment.ts';
import { classIndexOf, LARGEST_CELL, SizeClass, Span } from './span.ts';
import { moveWords } from './words.ts';

/** Readable bytes after every segment, so that a prefetch or a whole-word read may run past an allocation's end. */
const OVERRUN_BYTES = 256;
/** V8 answers each full segment with a collection, which a test that starts many small servers should not pay for. */
const FIRST_SEGMENT_BYTES = 2 ** 21;
const MOST_WASTE_IN_A_HOLE = 0.2;
/** Stands in for segment 0, which holds NULL, and for dropped segments. */
const NO_SEGMENT = new ArrayBuffer(OVERRUN_BYTES);

export class Arena {
  /** The capacity of all live allocations, plus whatever has been charged. */
  usedBytes = 0;
  /** The same, with the free cells of the spans that hold them. */
  spanBytes = 0;
  /** Read by nobody, but without it the loads of `touch` would be optimised away. */
  touchedSum = 0;
  onCharge: ((bytes: number) => void) | undefined;
  readonly sizeClasses = SizeClass.all();
  /** Indexed by segment number, like the two arrays below. */
  readonly segments: (Segment | undefined)[] = [undefined];
  private readonly views: DataView[] = [new DataView(NO_SEGMENT)];
  private readonly words: Int32Array[] = [new Int32Array(NO_SEGMENT)];
  private segmentCount = 0;
  private droppedBytes = 0;
  private readonly onResize: ((addressedBytes: number) => void) | undefined;

  /** `onResize` hears how much of the 32 GiB address space is taken, in time to refuse more data. */
  constructor(onResize?: (addressedBytes: number) => void) {
    this.onResize = onResize;
  }

  viewOf(pointer: Pointer): DataView {
    return this.views[pointer >>> SEGMENT_SHIFT]!;
  }

  wordsOf(pointer: Pointer): Int32Array {
    return this.words[pointer >>> SEGMENT_SHIFT]!;
  }

  /** The `index`th 32-bit word of an allocation. */
  getWord(pointer: Pointer, index: number): number {
    return this.wordsOf(pointer)[wordIndexOf(pointer) + index]!;
  }

  setWord(pointer: Pointer, index: number, value: number): void {
    this.wordsOf(pointer)[wordIndexOf(pointer) + index] = value;
  }

  /** Brings the start of each allocation into the cache. In a loop this bare, the misses overlap. */
  touch(pointers: readonly Pointer[]): void {
    let sum = 0;
    for (let i = 0; i < pointers.length; i++) sum ^= this.getWord(pointers[i]!, 0) ^ this.getWord(pointers[i]!, 9);
    this.touchedSum = sum & 1;
  }

  /** At least `bytes` (1 or more) of memory that holds garbage. */
  allocate(bytes: number): Pointer {
    if (bytes > LARGEST_CELL) return this.allocateLarge(bytes);
    const sizeClass = this.sizeClasses[classIndexOf(bytes)]!;
    const { open, cellBytes } = sizeClass;
    if (open.length === 0) this.addSpan(this.spanPagesFor(sizeClass), cellBytes, sizeClass).open();
    const span = open[open.length - 1]!;
    let cell = span.freedCell;
    if (cell === NULL) cell = (span.start + span.usedCells * (cellBytes >> 3)) | 0;
    else span.freedCell = this.getWord(cell, 0);
    if (++span.usedCells === span.capacity) span.close();
    this.usedBytes += cellBytes;
    return cell;
  }

  free(pointer: Pointer): void {
    const span = this.spanOf(pointer);
    this.usedBytes -= span.cellBytes;
    if (--span.usedCells === 0 && !isLastOpen(span)) return this.removeSpan(span);
    this.setWord(pointer, 0, span.freedCell);
    span.freedCell = pointer;
    span.open();
  }

  /** How many bytes the allocation can hold. */
  sizeOf(pointer: Pointer): number {
    return this.spanOf(pointer).cellBytes;
  }

  /** Whether the allocation is the size that `allocate(bytes)` would give. */
  suits(pointer: Pointer, bytes: number): boolean {
    const wanted = bytes > LARGEST_CELL ? wholePages(bytes) : this.sizeClasses[classIndexOf(bytes)]!.cellBytes;
    return this.sizeOf(pointer) === wanted;
  }

  /** Grows or shrinks an allocation to suit `bytes`, keeping its first `keptBytes`. It may move. */
  reallocate(pointer: Pointer, bytes: number, keptBytes: number): Pointer {
    if (this.suits(pointer, bytes)) return pointer;
    const moved = this.copyOf(pointer, bytes, keptBytes);
    this.free(pointer);
    return moved;
  }

  /** A new allocation with the same contents. */
  duplicate(pointer: Pointer): Pointer {
    const bytes = this.sizeOf(pointer);
    return this.copyOf(pointer, bytes, bytes);
  }

  /** Moves the allocation if compaction wants its place, and returns where it now is. */
  relocate(pointer: Pointer): Pointer {
    if (!this.spanOf(pointer).isEvacuating) return pointer;
    const moved = this.duplicate(pointer);
    this.free(pointer);
    return moved;
  }

  /** Counts (or, if negative, discounts) memory that a value holds on the V8 heap. */
  charge(bytes: number): void {
    this.usedBytes += bytes;
    this.spanBytes += bytes;
    this.onCharge?.(bytes);
  }

  /** How much memory the OS has had to provide. */
  get residentBytes(): number {
    let bytes = 0;
    for (const segment of this.segments) {
      if (segment === undefined) continue;
      const { byteLength } = this.views[segment.number]!;
      bytes += byteLength > SEGMENT_BYTES + OVERRUN_BYTES ? byteLength : segment.touchedPages * PAGE_BYTES;
    }
    return bytes;
  }

  /**
   * Drops empty segments, which `free` keeps so that churn does not map and unmap them. Returns the bytes of the full-sized
   * ones that were dropped since the last call; the OS gets them back at the next full garbage collection.
   */
  trim(): number {
    for (const { open } of this.sizeClasses) {
      for (let i = open.length - 1; i >= 0; i--) if (open[i]!.usedCells === 0) this.removeSpan(open[i]!);
    }
    for (const segment of this.segments) if (segment?.takenPages === 0) this.dropSegment(segment);
    const { droppedBytes } = this;
    this.droppedBytes = 0;
    return droppedBytes;
  }

  private spanOf(pointer: Pointer): Span {
    return this.segments[pointer >>> SEGMENT_SHIFT]!.spanOfPage[pageOf(pointer)]!;
  }

  private copyOf(pointer: Pointer, bytes: number, keptBytes: number): Pointer {
    const copy = this.allocate(bytes);
    const words = this.wordsOf(copy);
    // Allocations are whole words, and a copy within one array needs no new typed arrays.
    if (words === this.wordsOf(pointer))
      moveWords(words, wordIndexOf(pointer), wordIndexOf(copy), (keptBytes + 3) >> 2);
    else copyBytes(this.viewOf(pointer), offsetOf(pointer), this.viewOf(copy), offsetOf(copy), keptBytes);
    return copy;
  }

  private allocateLarge(bytes: number): Pointer {
    const capacity = wholePages(bytes);
    const span = this.addSpan(Math.min(capacity / PAGE_BYTES, PAGES_PER_SEGMENT), capacity, undefined);
    span.usedCells = 1;
    this.usedBytes += capacity;
    return span.start;
  }

  private addSpan(pages: number, cellBytes: number, sizeClass: SizeClass | undefined): Span {
    const start = cellBytes > SEGMENT_BYTES ? this.addSegment(cellBytes).pointerTo(0) : this.findPages(pages);
    const span = new Span(start, pages, cellBytes, sizeClass);
    this.segments[start >>> SEGMENT_SHIFT]!.take(span);
    this.spanBytes += span.bytes;
    return span;
  }

  /** A shorter span wastes a little at its end, but filling a hole with it is better than touching fresh memory. */
  private spanPagesFor({ spanPages, cellBytes }: SizeClass): number {
    for (let pages = spanPages; pages * PAGE_BYTES >= cellBytes; pages--) {
      const isTight = (pages * PAGE_BYTES) % cellBytes <= pages * PAGE_BYTES * MOST_WASTE_IN_A_HOLE;
      if (isTight && this.findRun(pages, true) !== NULL) return pages;
    }
    return spanPages;
  }

  /** Prefers low segments, so that high ones tend to empty. */
  private findRun(pages: number, isTouched: boolean): Pointer {
    for (const segment of this.segments) {
      if (segment === undefined) continue;
      const page = segment.findRun(pages);
      if (page !== NO_ROOM && (!isTouched || page + pages <= segment.touchedPages)) return segment.pointerTo(page);
    }
    return NULL;
  }

  private findPages(pages: number): Pointer {
    const run = this.findRun(pages, true) || this.findRun(pages, false);
    if (run !== NULL) return run;
    const startsSmall = this.segmentCount === 0 && pages * PAGE_BYTES <= FIRST_SEGMENT_BYTES;
    return this.addSegment(startsSmall ? FIRST_SEGMENT_BYTES : SEGMENT_BYTES).pointerTo(0);
  }

  private removeSpan(span: Span): void {
    const segment = this.segments[span.start >>> SEGMENT_SHIFT]!;
    span.close();
    segment.release(span);
    this.spanBytes -= span.bytes;
    if (span.cellBytes > SEGMENT_BYTES) this.dropSegment(segment);
  }

  private addSegment(bytes: number): Segment {
    const vacant = this.segments.indexOf(undefined, 1);
    const number = vacant === -1 ? this.segments.length : vacant;
    if (number === MAX_SEGMENTS) throw new RangeError('The arena has used all of its 32 GiB of addresses');
    const segment = new Segment(number, Math.min(bytes / PAGE_BYTES, PAGES_PER_SEGMENT));
    this.mount(number, segment, new ArrayBuffer(bytes + OVERRUN_BYTES));
    return segment;
  }

  private dropSegment(segment: Segment): void {
    if (segment.pages === PAGES_PER_SEGMENT) this.droppedBytes += this.views[segment.number]!.byteLength;
    this.mount(segment.number, undefined, NO_SEGMENT);
  }

  private mount(number: number, segment: Segment | undefined, buffer: ArrayBuffer): void {
    this.segments[number] = segment;
    this.views[number] = new DataView(buffer);
    this.words[number] = new Int32Array(buffer);
    this.segmentCount += segment === undefined ? -1 : 1;
    this.onResize?.(this.segmentCount * SEGMENT_BYTES);
  }
}

function wholePages(bytes: number): number {
  return Math.ceil(bytes / PAGE_BYTES) * PAGE_BYTES;
}

/** A class keeps its last open span when it empties, or one cell coming and going would map a span each time. */
function isLastOpen(span: Span): boolean {
  const open = span.sizeClass?.open;
  return open !== undefined && !span.isEvacuating && (open.length === 0 || (open.length === 1 && open[0] === span));
}
