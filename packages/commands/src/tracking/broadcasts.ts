import { ByteMap, bytesEqual, Slice } from '@cinnabar/bytes';
import type { Client, Kernel } from '@cinnabar/kernel';
import type { Tracker } from './tracker.ts';

interface Prefix {
  readonly bytes: Slice;
  readonly trackers: Set<Tracker>;
  /** The keys that changed in this turn, each with the client that made all of its changes, or null. */
  readonly changed: ByteMap<Client | null>;
}

/** BCAST mode: each prefix's changed keys are gathered, and sent as one message at the end of the turn. */
export class Broadcasts {
  readonly prefixes = new Map<string, Prefix>();
  private readonly kernel: Kernel;
  private stopWaiting: (() => void) | undefined;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
  }

  join(tracker: Tracker, text: string): void {
    const prefix = this.prefixes.get(text) ?? {
      bytes: Slice.fromText(text),
      trackers: new Set(),
      changed: new ByteMap(),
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
    for (const { bytes, changed } of this.prefixes.values()) {
      if (bytes.length > key.length || !bytesEqual(bytes.view, bytes.start, key.view, key.start, bytes.length))
        continue;
      const earlier = changed.get(key);
      if (earlier !== author) changed.set(key, earlier === undefined ? author : null);
      this.stopWaiting ??= this.kernel.turn.ending.add(() => this.send());
      this.kernel.turn.requestEnd();
    }
  }

  private send(): void {
    this.stopWaiting!();
    this.stopWaiting = undefined;
    for (const { trackers, changed } of this.prefixes.values()) {
      if (changed.size === 0) continue;
      const changes = [...changed];
      const allKeys = changes.map(([key]) => key);
      changed.clear();
      for (const tracker of trackers) {
        const keys = tracker.isNoLoop ? allKeys.filter((_, i) => changes[i]![1] !== tracker.client) : allKeys;
        if (keys.length > 0) tracker.invalidate(keys);
      }
    }
  }
}
