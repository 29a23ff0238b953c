/**
 * One round of compaction. The arena does not know who points to what, so it cannot move anything itself: this marks
 * the places worth emptying and closes them to new allocations, and the owner of the data then passes every pointer
 * through `arena.relocate`, at its own pace. Missing a pointer only leaves a span unreclaimed.
 */
import type { Arena } from './arena.ts';
import type { Segment } from './segment.ts';
import type { SizeClass, Span } from './span.ts';

/** Emptying a fuller segment moves too much for what it frees. */
const FULLEST_WORTH_EMPTYING = 0.9;
/** Free pages are scattered, so only part of them can be counted on to take runs from elsewhere. */
const USABLE_SHARE_OF_FREE_PAGES = 0.9;

export class Evacuation {
  readonly spans: Span[] = [];
  private readonly segments: Segment[] = [];

  /** Gathers cells into fewer spans, which frees pages; or spans into fewer segments, which frees memory. */
  constructor(arena: Arena, goal: 'spans' | 'segments' = 'spans') {
    if (goal === 'segments') this.chooseSegments(arena.segments.filter((segment) => segment !== undefined));
    else for (const sizeClass of arena.sizeClasses) this.chooseSpans(sizeClass);
  }

  /** The size of the chosen spans that still hold something. */
  get remainingBytes(): number {
    return this.spans.reduce((sum, span) => sum + (span.usedCells > 0 ? span.bytes : 0), 0);
  }

  /** Reopens whatever was not emptied. */
  finish(): void {
    for (const segment of this.segments) segment.isEvacuating = false;
    for (const span of this.spans) {
      span.isEvacuating = false;
      if (span.usedCells > 0) span.open();
    }
  }

  /** Only a whole segment goes back to the OS: picks the sparsest, while the others have room for their contents. */
  private chooseSegments(segments: Segment[]): void {
    // The survivors may also grow into pages that they have not touched yet, if that frees more than it takes.
    let freePages = segments.reduce((sum, segment) => sum + segment.pages - segment.takenPages, 0);
    let movedPages = 0;
    for (const segment of segments.sort((a, b) => a.takenPages / a.touchedPages - b.takenPages / b.touchedPages)) {
      freePages -= segment.pages - segment.takenPages;
      movedPages += segment.takenPages;
      const hasRoom =
        segment.takenPages < segment.touchedPages / 4 || movedPages <= freePages * USABLE_SHARE_OF_FREE_PAGES;
      if (!hasRoom || segment.takenPages > segment.touchedPages * FULLEST_WORTH_EMPTYING) return;
      segment.isEvacuating = true;
      this.segments.push(segment);
      for (const span of segment.spans()) this.add(span);
    }
  }

  /** Picks the sparsest spans of a class, while the others have room for their cells. */
  private chooseSpans({ open }: SizeClass): void {
    let freeCells = open.reduce((sum, span) => sum + span.capacity - span.usedCells, 0);
    // Among spans that are about as full, neighbours go together, which leaves runs long enough for any class.
    const quarter = (span: Span): number => Math.floor((4 * span.usedCells) / span.capacity);
    for (const span of open.toSorted((a, b) => quarter(a) - quarter(b) || (b.start >>> 0) - (a.start >>> 0))) {
      freeCells -= span.capacity;
      if (freeCells < 0) return;
      this.add(span);
    }
  }

  private add(span: Span): void {
    // An empty span has nothing to move, and `trim` must still find it among the open ones.
    if (span.usedCells === 0) return;
    span.isEvacuating = true;
    span.close();
    this.spans.push(span);
  }
}
