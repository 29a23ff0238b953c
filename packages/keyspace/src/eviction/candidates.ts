/**
 * Chooses keys to evict, many at a time. It looks at `maxmemory-samples` keys for each that it chooses, as Redis does,
 * but ranks a whole batch together, which finds colder keys and lets their cache misses overlap.
 *
 * For the allkeys policies a batch is the next stretch of a scan, which is a uniform sample as the order is a keyed
 * hash's. Like the hand of a clock, the scan comes back to a key only after it has looked at all the others.
 */
import { hashOf, Slice } from '@cinnabar/bytes';
import { HASH, type Pointer, RECORD, SLOT_WORDS_A_PAGE, touchRecords } from '@cinnabar/structures';
import { HIGHEST_FREQUENCY } from '../access.ts';
import type { Database } from '../database.ts';
import type { Keyspace } from '../keyspace.ts';
import type { maxmemoryPolicy } from './parameters.ts';

type Policy = (typeof maxmemoryPolicy)['default'];

const USUALLY_CHOSEN = 64;

/** Only a guess by the time that it is taken: commands have run since, and may have used or freed the entry. */
interface Candidate {
  db: Database;
  entry: Pointer;
  /** 0 if it did not come free. */
  hash: number;
  coldness: number;
}

/** The `count`th largest of the first `length` values, which it reorders, by quickselect. */
function largest(values: number[], length: number, count: number): number {
  const wanted = length - count;
  for (let low = 0, high = length - 1; low < high; ) {
    const pivot = values[wanted]!;
    let i = low;
    let j = high;
    while (i <= j) {
      while (values[i]! < pivot) i++;
      while (values[j]! > pivot) j--;
      if (i > j) break;
      const value = values[i]!;
      values[i++] = values[j]!;
      values[j--] = value;
    }
    if (j < wanted) low = i;
    if (wanted < i) high = j;
  }
  return values[wanted]!;
}

export class Candidates {
  private readonly keyspace: Keyspace;
  private readonly isVolatile: boolean;
  private readonly isRandom: boolean;
  private readonly coldnessOf: (db: Database, entry: Pointer) => number;
  private readonly samples: number;
  private readonly cursors = new Map<Database, number>();
  /** Scratch: the (hash, entry) pairs that one step of sampling found. */
  private readonly slots = new Int32Array(SLOT_WORDS_A_PAGE);
  /** The first `sampledCount` are the batch. The objects are reused, as are the places in `coldnesses`. */
  private readonly sampled: Candidate[] = [];
  private readonly coldnesses: number[] = [];
  private sampledCount = 0;
  /** The first `chosenCount` are still to be taken, the coldest last. */
  private readonly chosen: Candidate[] = [];
  private chosenCount = 0;

  constructor(keyspace: Keyspace, policy: Exclude<Policy, 'noeviction'>, samples: number) {
    const { access } = keyspace;
    this.keyspace = keyspace;
    this.isVolatile = policy.startsWith('volatile');
    this.isRandom = policy.endsWith('random');
    this.samples = this.isRandom ? 1 : samples;
    if (this.isRandom) this.coldnessOf = () => 0;
    else if (policy.endsWith('lru')) this.coldnessOf = (_, entry) => access.idleSeconds(entry);
    else if (policy.endsWith('lfu')) this.coldnessOf = (_, entry) => HIGHEST_FREQUENCY - access.frequency(entry);
    else this.coldnessOf = (db, entry) => -db.keys.deadlineOf(entry);
  }

  /** A key that is still there and as cold as when it was chosen, or undefined if the policy leaves none. Good until the next call. */
  take(): Candidate | undefined {
    while (this.chosenCount > 0 || this.choose()) {
      const candidate = this.chosen[--this.chosenCount]!;
      const { db, entry, hash, coldness } = candidate;
      if (!db.keys.table.contains(hash, entry) || (this.isVolatile && db.deadlineOf(entry) === undefined)) continue;
      if (this.coldnessOf(db, entry) >= coldness) return candidate;
    }
    return undefined;
  }

  private eligibleIn(db: Database): number {
    return this.isVolatile ? db.keys.deadlines.size : db.size;
  }

  /** Returns whether there was any key to choose. */
  private choose(): boolean {
    const { databases } = this.keyspace;
    const total = databases.reduce((sum, db) => sum + this.eligibleIn(db), 0);
    if (total === 0) return false;
    const share = Math.min(1, (USUALLY_CHOSEN * this.samples) / total);
    this.sampledCount = 0;
    for (const db of databases) this.sample(db, Math.ceil(this.eligibleIn(db) * share));

    const { sampled, sampledCount } = this;
    const count = Math.ceil(sampledCount / this.samples);
    const threshold = largest(this.coldnesses, sampledCount, count);
    // Stamps are coarse, so many keys tie at the threshold. They are taken last, and only as many as are needed.
    let colderCount = 0;
    for (let i = 0; i < sampledCount; i++) colderCount += +(sampled[i]!.coldness > threshold);
    for (let i = 0; this.chosenCount < count - colderCount; i++) {
      if (sampled[i]!.coldness === threshold) this.insertChosen(sampled[i]!);
    }
    for (let i = 0; this.chosenCount < count; i++) if (sampled[i]!.coldness > threshold) this.insertChosen(sampled[i]!);
    return true;
  }

  private insertChosen(candidate: Candidate): void {
    const { chosen } = this;
    candidate.hash ||= hashOf(this.keyspace.keyOf(candidate.entry, new Slice()));
    let at = this.chosenCount++;
    for (; at > 0 && chosen[at - 1]!.coldness > candidate.coldness; at--) chosen[at] = chosen[at - 1]!;
    chosen[at] = candidate;
  }

  /** Adds at least `count` of the database's keys to the batch. */
  private sample(db: Database, count: number): void {
    const { slots, sampled, coldnesses } = this;
    for (const enough = this.sampledCount + count; this.sampledCount < enough; ) {
      const filled = this.fillSlots(db, enough - this.sampledCount);
      touchRecords(this.keyspace.arena, slots, 0, filled);
      for (let at = 0; at < filled; at += 2) {
        const i = this.sampledCount++;
        if (i === sampled.length) sampled.push({ db, entry: 0, hash: 0, coldness: 0 });
        const candidate = sampled[i]!;
        candidate.db = db;
        candidate.entry = slots[at + RECORD]!;
        candidate.hash = slots[at + HASH]!;
        candidate.coldness = coldnesses[i] = this.coldnessOf(db, candidate.entry);
      }
    }
  }

  /** Returns how many words of `slots` it has filled. A scan takes a whole page of the table, whatever is wanted. */
  private fillSlots(db: Database, wanted: number): number {
    const { slots } = this;
    const { table, deadlines } = db.keys;
    if (!this.isVolatile && !this.isRandom) {
      const cursor = this.cursors.get(db) ?? 0;
      this.cursors.set(db, table.nextPage(cursor));
      return table.gatherPage(cursor, slots);
    }
    const filled = Math.min(wanted * 2, slots.length);
    for (let at = 0; at < filled; at += 2) {
      slots[at + HASH] = 0;
      slots[at + RECORD] = this.isVolatile ? deadlines.sample() : table.sample();
    }
    return filled;
  }
}
