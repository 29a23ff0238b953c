/**
 * Chooses keys to evict, many at a time. It looks at `maxmemory-samples` keys for each that it chooses, as Redis does,
 * but ranks a whole batch together, which finds colder keys and lets their cache misses overlap.
 *
 * For the allkeys policies a batch is the next stretch of a scan, which is a uniform sample as the order is a keyed
 * hash's. Like the hand of a clock, the scan comes back to a key only after it has looked at all the others.
 */
import { hashOf, Slice } from '@cinnabar/bytes';
import type { Pointer } from '@cinnabar/structures';
import { HIGHEST_FREQUENCY } from '../access.ts';
import type { Database } from '../database.ts';
import type { Keyspace } from '../keyspace.ts';
import type { maxmemoryPolicy } from './parameters.ts';

type Policy = (typeof maxmemoryPolicy)['default'];

const MOST_CHOSEN = 64;

/** Only a guess by the time that it is taken: commands have run since, and may have used or freed the entry. */
interface Candidate {
  readonly db: Database;
  readonly entry: Pointer;
  readonly hash: number;
  readonly coldness: number;
}

/** The `count`th largest of `values`, which it reorders, by quickselect. */
function largest(values: Float64Array, count: number): number {
  const wanted = values.length - count;
  for (let low = 0, high = values.length - 1; low < high; ) {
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
  /** The coldest last. */
  private chosen: Candidate[] = [];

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

  /** A key that is still there and as cold as when it was chosen, or undefined if the policy leaves none. */
  take(): Candidate | undefined {
    while (this.chosen.length > 0 || this.choose()) {
      const candidate = this.chosen.pop()!;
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
    const databases = this.keyspace.databases.filter((db) => this.eligibleIn(db) > 0);
    if (databases.length === 0) return false;
    const total = databases.reduce((sum, db) => sum + this.eligibleIn(db), 0);
    const share = Math.min(1, (MOST_CHOSEN * this.samples) / total);
    const batches = databases.map((db) => this.sample(db, Math.ceil(this.eligibleIn(db) * share)));

    const coldnesses = new Float64Array(batches.reduce((sum, { entries }) => sum + entries.length, 0));
    let at = 0;
    for (const { db, entries } of batches) for (const entry of entries) coldnesses[at++] = this.coldnessOf(db, entry);
    const count = Math.ceil(coldnesses.length / this.samples);
    const threshold = largest(coldnesses.slice(), count);

    // Stamps are coarse, so many keys tie at the threshold. They are taken last, and only as many as are needed.
    const tied: Candidate[] = [];
    const colder: Candidate[] = [];
    at = 0;
    for (const { db, entries, hashes } of batches) {
      for (let i = 0; i < entries.length; i++) {
        const coldness = coldnesses[at++]!;
        if (coldness < threshold || (coldness === threshold && tied.length === count)) continue;
        const entry = entries[i]!;
        const hash = hashes[i] ?? hashOf(this.keyspace.keyOf(entry, new Slice()));
        (coldness === threshold ? tied : colder).push({ db, entry, hash, coldness });
      }
    }
    this.chosen = [...tied.slice(0, count - colder.length), ...colder.sort((a, b) => a.coldness - b.coldness)];
    return true;
  }

  /** At least one entry, and the hashes too if they came free. */
  private sample(db: Database, count: number): { db: Database; entries: Pointer[]; hashes: number[] } {
    const { table, deadlines } = db.keys;
    const entries: Pointer[] = [];
    const hashes: number[] = [];
    while (entries.length < count) {
      if (this.isVolatile) entries.push(deadlines.sample());
      else if (this.isRandom) entries.push(table.sample());
      else this.cursors.set(db, table.scan(this.cursors.get(db) ?? 0, count - entries.length, entries, hashes));
    }
    this.keyspace.arena.touch(entries);
    return { db, entries, hashes };
  }
}
