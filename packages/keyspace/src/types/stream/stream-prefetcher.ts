import { KeyHints } from '@cinnabar/kernel';
import type { Arena } from '@cinnabar/structures';
import type { Streams } from './streams.ts';

/**
 * Brings the streams of a batch into the cache. Each is a tree of objects, so it goes down a level at a time, in loops
 * bare enough for the misses to overlap.
 */
export class StreamPrefetcher {
  private readonly arena: Arena;
  private readonly streams: Streams;
  /** From the start, the slots of streams whose entries will be wanted; from the end, those whose groups will. */
  private readonly slots = new Int32Array(KeyHints.CAPACITY);
  private entriesEnd = 0;
  private groupsStart = KeyHints.CAPACITY;

  constructor(arena: Arena, streams: Streams) {
    this.arena = arena;
    this.streams = streams;
  }

  add(slot: number, namesGroup: boolean): void {
    this.slots[namesGroup ? --this.groupsStart : this.entriesEnd++] = slot;
  }

  run(): void {
    const sum = this.touchEntries(this.entriesEnd) ^ this.touchGroups(this.groupsStart);
    this.arena.touchedSum = sum & 1;
    this.entriesEnd = 0;
    this.groupsStart = KeyHints.CAPACITY;
  }

  private touchEntries(end: number): number {
    const { arena, streams, slots } = this;
    let sum = 0;
    for (let i = 0; i < end; i++) sum ^= streams.at(slots[i]!).latestOffset;
    for (let i = 0; i < end; i++) {
      const { memory, blocks, lastId } = streams.at(slots[i]!);
      sum ^= memory.bytes ^ blocks.root ^ +lastId.isZero;
    }
    for (let i = 0; i < end; i++) sum ^= arena.getWord(streams.at(slots[i]!).blocks.root, 0);
    return sum;
  }

  /** Most streams have one group, and the first consumer stands for the one that is meant. */
  private touchGroups(start: number): number {
    const { arena, streams, slots } = this;
    const end = KeyHints.CAPACITY;
    let sum = 0;
    for (let i = start; i < end; i++) sum ^= streams.at(slots[i]!).latestOffset;
    for (let i = start; i < end; i++) {
      const { memory, groups } = streams.at(slots[i]!);
      sum ^= memory.bytes ^ groups.size;
    }
    for (let i = start; i < end; i++) sum ^= streams.at(slots[i]!).groups.first?.namePointer ?? 0;
    for (let i = start; i < end; i++) {
      const group = streams.at(slots[i]!).groups.first;
      if (group !== undefined) sum ^= arena.getWord(group.namePointer, 0) ^ group.pending.root ^ group.consumers.size;
    }
    for (let i = start; i < end; i++) {
      const group = streams.at(slots[i]!).groups.first;
      if (group !== undefined) sum ^= arena.getWord(group.pending.root, 0) ^ (group.consumers.first?.namePointer ?? 0);
    }
    return sum;
  }
}
