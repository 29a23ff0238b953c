/**
 * In a cluster, which keys each slot has.
 *
 * Changing one of 16,384 buckets for each new key would cost a fifth of a SET in cache misses. So a change is only added
 * to the journal of its group of 128 slots, whose end is in the cache. A journal is played into the buckets, which then
 * stay in the cache too, when one of its slots is listed, when it is long, or when its removals waste much memory.
 *
 *   chunk of a journal:  hash i32 | kind u8: the slot in its group, +128 for a removal | hash i32 | ...
 */
import { SLOT_COUNT, type Slice, slotOf } from '@cinnabar/bytes';
import { type Arena, type HashTable, NULL, offsetOf, type Pointer } from '@cinnabar/structures';
import { SlotBuckets } from './slot-buckets.ts';

const GROUP_SHIFT = 7;
const GROUP_SLOTS = 128;
const REMOVAL = 128;
const KINDS = 256;
const CHANGE_BYTES = 5;
const CHUNK_BYTES = 1020;
/** Playing so many takes under a millisecond. Each group's limit is a little higher, or all would fill at once. */
const MOST_CHUNKS = 64;
const MOST_CHANGES = ((MOST_CHUNKS + SLOT_COUNT / GROUP_SLOTS / 2) * CHUNK_BYTES) / CHANGE_BYTES;
/** A journal may hold one removal for so many of its group's keys, and a few more. */
const KEYS_PER_REMOVAL = 16;
const FREE_REMOVALS = 64;

class Journal {
  readonly chunks: Pointer[] = [];
  /** The last chunk, and how much of it is used. */
  tail: Pointer = NULL;
  tailBytes = CHUNK_BYTES;
  removalCount = 0;
  keyCount = 0;
}

/** The slot of the key that a command was routed by, which saves working it out again if the command adds that key. */
export class RoutedKey {
  private key: Slice | undefined;
  private start = 0;
  private slot = 0;

  /** Good until the next command, which must call this or `forget`. */
  note(key: Slice): number {
    if (this.key !== key) this.key = key;
    this.start = key.start;
    this.slot = slotOf(key);
    return this.slot;
  }

  forget(): void {
    this.key = undefined;
  }

  slotOf(key: Slice): number {
    return key === this.key && key.start === this.start ? this.slot : slotOf(key);
  }
}

export class SlotIndex {
  private readonly arena: Arena;
  private readonly buckets: SlotBuckets;
  private readonly counts = new Int32Array(SLOT_COUNT);
  private readonly journals = Array.from({ length: SLOT_COUNT / GROUP_SLOTS }, () => new Journal());
  /** Scratch for `play`. */
  private readonly sorted = new Int32Array(MOST_CHANGES);
  private readonly ends = new Int32Array(KINDS);

  constructor(arena: Arena, table: HashTable) {
    this.arena = arena;
    this.buckets = new SlotBuckets(arena, table);
  }

  count(slot: number): number {
    return this.counts[slot]!;
  }

  add(slot: number, hash: number): void {
    this.counts[slot]!++;
    this.record(slot, hash, 0).keyCount++;
  }

  remove(slot: number, hash: number): void {
    this.counts[slot]!--;
    const journal = this.record(slot, hash, REMOVAL);
    if (++journal.removalCount > FREE_REMOVALS + --journal.keyCount / KEYS_PER_REMOVAL) this.play(slot >> GROUP_SHIFT);
  }

  /** The entries of up to `most` keys. */
  entries(slot: number, most: number): Pointer[] {
    this.play(slot >> GROUP_SHIFT);
    return this.buckets.entries(slot, most);
  }

  /** For a table that no database has any more. */
  clear(): void {
    for (const journal of this.journals) this.empty(journal);
    this.buckets.clear();
  }

  *compact(): Generator<void> {
    for (const journal of this.journals) {
      const { chunks } = journal;
      for (const [at, chunk] of chunks.entries()) chunks[at] = this.arena.relocate(chunk);
      journal.tail = chunks.at(-1) ?? NULL;
      yield;
    }
    yield* this.buckets.compact();
  }

  private record(slot: number, hash: number, removal: number): Journal {
    const journal = this.journals[slot >> GROUP_SHIFT]!;
    if (journal.tailBytes === CHUNK_BYTES) this.extend(slot >> GROUP_SHIFT);
    const view = this.arena.viewOf(journal.tail);
    const at = offsetOf(journal.tail) + journal.tailBytes;
    view.setInt32(at, hash, true);
    view.setUint8(at + 4, (slot & (GROUP_SLOTS - 1)) | removal);
    journal.tailBytes += CHANGE_BYTES;
    return journal;
  }

  private extend(group: number): void {
    const journal = this.journals[group]!;
    if (journal.chunks.length >= MOST_CHUNKS + (group >> 1)) this.play(group);
    journal.tail = this.arena.allocate(CHUNK_BYTES);
    journal.tailBytes = 0;
    journal.chunks.push(journal.tail);
  }

  /** A slot takes all its additions at once, so that a bucket grows once. Its removals can as well come after them. */
  private play(group: number): void {
    const { buckets, sorted, ends } = this;
    const journal = this.journals[group]!;
    if (journal.chunks.length === 0) return;
    this.sortByKind(journal);
    for (let kind = 0, start = 0; kind < KINDS; start = ends[kind++]!) {
      const slot = (group << GROUP_SHIFT) | (kind & (GROUP_SLOTS - 1));
      if (kind >= REMOVAL) for (let at = start; at < ends[kind]!; at++) buckets.remove(slot, sorted[at]!);
      else if (start < ends[kind]!) buckets.add(slot, sorted, start, ends[kind]!);
    }
    this.empty(journal);
  }

  /** Puts the journal's hashes in `sorted`, where those of each kind stop at `ends[kind]`. */
  private sortByKind({ chunks, tail, tailBytes }: Journal): void {
    const { arena, ends, sorted } = this;
    const endOf = (chunk: Pointer): number => offsetOf(chunk) + (chunk === tail ? tailBytes : CHUNK_BYTES);
    ends.fill(0);
    for (const chunk of chunks) {
      const view = arena.viewOf(chunk);
      for (let at = offsetOf(chunk), end = endOf(chunk); at < end; at += CHANGE_BYTES) ends[view.getUint8(at + 4)]!++;
    }
    for (let kind = 0, start = 0; kind < KINDS; kind++) {
      const count = ends[kind]!;
      ends[kind] = start;
      start += count;
    }
    for (const chunk of chunks) {
      const view = arena.viewOf(chunk);
      for (let at = offsetOf(chunk), end = endOf(chunk); at < end; at += CHANGE_BYTES)
        sorted[ends[view.getUint8(at + 4)]!++] = view.getInt32(at, true);
    }
  }

  private empty(journal: Journal): void {
    for (const chunk of journal.chunks) this.arena.free(chunk);
    journal.chunks.length = journal.removalCount = 0;
    journal.tailBytes = CHUNK_BYTES;
  }
}
