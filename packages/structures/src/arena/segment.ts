import { PAGE_SHIFT, PAGES_PER_SEGMENT, type Pointer, pageOf, SEGMENT_SHIFT } from './pointer.ts';
import type { Span } from './span.ts';

const FREE = 0;
const TAKEN = 1;
export const NO_ROOM = -1;

/** Which pages of one buffer are in use, and by which span. Runs of pages are handed out first-fit. */
export class Segment {
  readonly number: number;
  readonly pages: number;
  readonly spanOfPage = new Array<Span | undefined>(PAGES_PER_SEGMENT).fill(undefined);
  takenPages = 0;
  /** Pages from here on have never been written, so the OS has not yet given them memory. */
  touchedPages = 0;
  /** Being emptied, so closed to new spans. */
  isEvacuating = false;
  private readonly states = Buffer.alloc(PAGES_PER_SEGMENT, FREE);
  /** No free run is longer, which lets a search skip a crowded segment. */
  private longestRunBound = PAGES_PER_SEGMENT;

  constructor(number: number, pages: number) {
    this.number = number;
    this.pages = pages;
    this.states.fill(TAKEN, pages);
  }

  /** The first page of a free run of `pages`, or NO_ROOM. */
  findRun(pages: number): number {
    if (pages > this.longestRunBound || this.isEvacuating) return NO_ROOM;
    for (let first = this.states.indexOf(FREE); first !== -1; ) {
      const end = this.states.indexOf(TAKEN, first);
      if ((end === -1 ? PAGES_PER_SEGMENT : end) - first >= pages) return first;
      first = end === -1 ? -1 : this.states.indexOf(FREE, end);
    }
    this.longestRunBound = pages - 1;
    return NO_ROOM;
  }

  pointerTo(page: number): Pointer {
    return (this.number << SEGMENT_SHIFT) | (page << PAGE_SHIFT);
  }

  take(span: Span): void {
    const first = pageOf(span.start);
    this.states.fill(TAKEN, first, first + span.pages);
    this.spanOfPage.fill(span, first, first + span.pages);
    this.takenPages += span.pages;
    this.touchedPages = Math.max(this.touchedPages, first + span.pages);
  }

  release(span: Span): void {
    const first = pageOf(span.start);
    this.states.fill(FREE, first, first + span.pages);
    this.spanOfPage.fill(undefined, first, first + span.pages);
    this.takenPages -= span.pages;
    this.longestRunBound = PAGES_PER_SEGMENT;
  }

  *spans(): Generator<Span> {
    for (let page = 0; page < this.touchedPages; ) {
      const span = this.spanOfPage[page];
      if (span !== undefined) yield span;
      page += span?.pages ?? 1;
    }
  }
}
