/**
 * In a cluster, which keys each slot has.
 *
 * Changing one of 16,384 buckets for each new key would cost a fifth of a SET in cache misses. So a change is only added
 * to the journal of its group of 128 slots, whose end is in the cache. A journal is played into the buckets, which then
 * stay in the cache too, when one of its slots is listed, when it is long, or when its removals waste much memory.
 *
 *   chunk of a journal:  hash i32 | slot in its group, +128 for a removal u8 | hash i32 | ...
 */
import { SLOT_COUNT, type Slice, slotOf } from '@cinnabar/bytes';
import { type Arena, type HashTable, NULL, offsetOf, type Pointer } from '@cinnabar/structures';
import { SlotBuckets } from './slot-buckets.ts';

const GROUP_SHIFT = 7;
const GROUP_SLOTS = 128;
const REMOVAL = 128;
const CHANGE_BYTES = 5;
const CHUNK_BYTES = 1020;
/** Playing so many takes under a millisecond. Each group's limit is a little higher, or all would fill at once. */
const MOST_CHUNKS = 64;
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

  private record(slot: number, hash: number, kind: number): Journal {
    const journal = this.journals[slot >> GROUP_SHIFT]!;
    if (journal.tailBytes === CHUNK_BYTES) this.extend(slot >> GROUP_SHIFT);
    const view = this.arena.viewOf(journal.tail);
    const at = offsetOf(journal.tail) + journal.tailBytes;
    view.setInt32(at, hash, true);
    view.setUint8(at + 4, (slot & (GROUP_SLOTS - 1)) | kind);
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

  private play(group: number): void {
    const { arena, buckets } = this;
    const journal = this.journals[group]!;
    for (const chunk of journal.chunks) {
      const view = arena.viewOf(chunk);
      const end = offsetOf(chunk) + (chunk === journal.tail ? journal.tailBytes : CHUNK_BYTES);
      for (let at = offsetOf(chunk); at < end; at += CHANGE_BYTES) {
        const change = view.getUint8(at + 4);
        const slot = (group << GROUP_SHIFT) | (change & (GROUP_SLOTS - 1));
        if (change < REMOVAL) buckets.add(slot, view.getInt32(at, true));
        else buckets.remove(slot, view.getInt32(at, true));
      }
    }
    this.empty(journal);
  }

  private empty(journal: Journal): void {
    for (const chunk of journal.chunks) this.arena.free(chunk);
    journal.chunks.length = journal.removalCount = 0;
    journal.tailBytes = CHUNK_BYTES;
  }
}
