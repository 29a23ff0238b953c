import { bytesEqual, hashOf, Slice } from '@cinnabar/bytes';
import type { Client, Kernel } from '@cinnabar/kernel';
import { RespWriter } from '@cinnabar/resp';
import type { Tracker } from './tracker.ts';

const CRLF_BYTES = 2;

/** The keys under a prefix that changed in this turn, encoded as they will be sent. */
class Changes {
  private readonly encoded = new RespWriter();
  private readonly ends: number[] = [];
  private readonly lengths: number[] = [];
  /** For each key, the client that made all of its changes, or null. */
  private readonly authors: (Client | null)[] = [];
  /** Of two keys with one hash, one may be listed again, which does no harm. */
  private readonly placesByHash = new Map<number, number>();

  add(key: Slice, author: Client | null): void {
    const { encoded, authors } = this;
    const hash = hashOf(key);
    const place = this.placesByHash.get(hash);
    if (place !== undefined && this.isAt(place, key)) {
      if (authors[place] !== author) authors[place] = null;
      return;
    }
    this.placesByHash.set(hash, authors.length);
    encoded.bulk(key);
    this.ends.push(encoded.length);
    this.lengths.push(key.length);
    authors.push(author);
  }

  sendTo(tracker: Tracker): void {
    const { encoded, authors, ends } = this;
    const ownCount = tracker.isNoLoop ? authors.filter((author) => author === tracker.client).length : 0;
    const writer = ownCount < authors.length ? tracker.beginInvalidation() : undefined;
    if (writer === undefined) return;
    writer.array(authors.length - ownCount);
    if (ownCount === 0) return writer.raw(encoded.block.view, 0, encoded.length);
    for (const [place, end] of ends.entries()) {
      const start = ends[place - 1] ?? 0;
      if (authors[place] !== tracker.client) writer.raw(encoded.block.view, start, end - start);
    }
  }

  private isAt(place: number, { view, start, length }: Slice): boolean {
    const at = this.ends[place]! - CRLF_BYTES - length;
    return this.lengths[place] === length && bytesEqual(this.encoded.block.view, at, view, start, length);
  }
}

interface Prefix {
  readonly bytes: Slice;
  readonly trackers: Set<Tracker>;
  changes: Changes | undefined;
}

/** BCAST mode: each prefix's changed keys are gathered, and sent as one message at the end of the turn. */
export class Broadcasts {
  readonly prefixes = new Map<string, Prefix>();
  private readonly kernel: Kernel;
  private changed: Prefix[] = [];

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.turn.ending.add(() => this.send());
  }

  join(tracker: Tracker, text: string): void {
    const prefix = this.prefixes.get(text) ?? {
      bytes: Slice.fromText(text),
      trackers: new Set(),
      changes: undefined,
    };
    this.prefixes.set(text, prefix);
    prefix.trackers.add(tracker);
    tracker.prefixes.add(text);
  }

  leaveAll(tracker: Tracker): void {
    for (const text of tracker.prefixes) {
      const { trackers } = this.prefixes.get(text)!;
      trackers.delete(tracker);
      if (trackers.size === 0) this.prefixes.delete(text);
    }
  }

  note(key: Slice, author: Client | null): void {
    for (const prefix of this.prefixes.values()) {
      const { view, start, length } = prefix.bytes;
      if (length > key.length || !bytesEqual(view, start, key.view, key.start, length)) continue;
      if (prefix.changes === undefined) {
        prefix.changes = new Changes();
        this.changed.push(prefix);
        this.kernel.turn.requestEnd();
      }
      prefix.changes.add(key, author);
    }
  }

  private send(): void {
    if (this.changed.length === 0) return;
    for (const prefix of this.changed) {
      for (const tracker of prefix.trackers) prefix.changes!.sendTo(tracker);
      prefix.changes = undefined;
    }
    this.changed = [];
  }
}
