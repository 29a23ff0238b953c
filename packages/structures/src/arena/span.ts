/** Size classes, and the runs of pages that are cut into cells of one class. */
import { NULL, PAGE_BYTES, type Pointer, UNIT_BYTES } from './pointer.ts';

/** Classes are 8 bytes apart up to here, then eight to each doubling, so rounding wastes at most an eighth. */
const LARGEST_EVEN_STEP = 256;
const EVEN_STEP_CLASSES = 32;
/** Anything larger gets whole pages to itself. */
export const LARGEST_CELL = 131072;
const FEWEST_SPAN_PAGES = 4;
const MOST_SPAN_WASTE = 1 / 64;

export function classIndexOf(bytes: number): number {
  if (bytes <= LARGEST_EVEN_STEP) return (bytes - 1) >> 3;
  const doublings = 23 - Math.clz32(bytes - 1);
  return EVEN_STEP_CLASSES + doublings * 8 + (((bytes - 1) >> (doublings + 5)) & 7);
}

function cellBytesOf(index: number): number {
  if (index < EVEN_STEP_CLASSES) return (index + 1) * UNIT_BYTES;
  const step = index - EVEN_STEP_CLASSES;
  return (9 + (step & 7)) << ((step >> 3) + 5);
}

export class SizeClass {
  readonly cellBytes: number;
  readonly spanPages: number;
  /** The spans that cells may be taken from; the last is used first. */
  readonly open: Span[] = [];

  constructor(index: number) {
    this.cellBytes = cellBytesOf(index);
    let pages = FEWEST_SPAN_PAGES;
    while ((pages * PAGE_BYTES) % this.cellBytes > pages * PAGE_BYTES * MOST_SPAN_WASTE) pages++;
    this.spanPages = pages;
  }

  static all(): SizeClass[] {
    return Array.from({ length: classIndexOf(LARGEST_CELL) + 1 }, (_, index) => new SizeClass(index));
  }
}

const CLOSED = -1;

export class Span {
  readonly start: Pointer;
  readonly pages: number;
  readonly cellBytes: number;
  readonly capacity: number;
  /** Undefined for a span that is one large allocation. */
  readonly sizeClass: SizeClass | undefined;
  usedCells = 0;
  /** The head of a list threaded through the freed cells. When it is empty, the cells past `usedCells` are fresh. */
  freedCell = NULL;
  isEvacuating = false;
  private openAt = CLOSED;

  constructor(start: Pointer, pages: number, cellBytes: number, sizeClass: SizeClass | undefined) {
    this.start = start;
    this.pages = pages;
    this.cellBytes = cellBytes;
    this.capacity = sizeClass === undefined ? 1 : Math.floor((pages * PAGE_BYTES) / cellBytes);
    this.sizeClass = sizeClass;
  }

  get bytes(): number {
    return Math.max(this.pages * PAGE_BYTES, this.cellBytes);
  }

  /** Offers the span's free cells to its class, if it has any to offer. */
  open(): void {
    if (this.openAt !== CLOSED || this.isEvacuating || this.usedCells === this.capacity) return;
    this.openAt = this.sizeClass!.open.push(this) - 1;
  }

  close(): void {
    if (this.openAt === CLOSED) return;
    const { open } = this.sizeClass!;
    const last = open.pop()!;
    if (last !== this) {
      open[this.openAt] = last;
      last.openAt = this.openAt;
    }
    this.openAt = CLOSED;
  }
}
