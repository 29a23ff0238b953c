/**
 * A large sorted set: one record of (score, member) for each member, which a hash table finds by member and a score
 * tree keeps in order. The payload is the table's header, and the tree's root is in the word after it.
 */
import { hashOf, Slice } from '@cinnabar/bytes';
import type { Reply } from '@cinnabar/resp';
import {
  type Arena,
  type Bound,
  HashTable,
  memberOfRecord,
  type Pointer,
  SCORE_BYTES,
  ScoreTree,
  scoreOfRecord,
  setScoreOfRecord,
  TABLE_OWNER_WORD,
} from '@cinnabar/structures';
import { INDEXED_ENCODING } from '../../entry.ts';
import type { ValueRef } from '../../value.ts';
import { type Members, type Place, Scores, type Visitor } from './members.ts';

const ROOT_WORD = TABLE_OWNER_WORD;
const OWNER_WORDS = 1;
const RECORDS_A_BATCH = 64;

export class IndexedMembers implements Members {
  private readonly ref: ValueRef;
  private readonly arena: Arena;
  readonly scoreTable: HashTable;
  private readonly scoreTree: ScoreTree;
  private readonly member = new Slice();
  private readonly taken = new Int32Array(RECORDS_A_BATCH);
  private readonly hashes = new Int32Array(RECORDS_A_BATCH);

  constructor(ref: ValueRef) {
    this.ref = ref;
    this.arena = ref.arena;
    this.scoreTable = new HashTable(ref.arena, SCORE_BYTES);
    this.scoreTree = new ScoreTree(ref.arena);
  }

  get size(): number {
    return this.table.size;
  }

  private get table(): HashTable {
    return this.scoreTable.open(this.ref.payload);
  }

  private get tree(): ScoreTree {
    return this.scoreTree.open(this.arena.getWord(this.ref.payload, ROOT_WORD));
  }

  /** Becomes a table with the pages for `count` records, and an empty tree. If any are put in, `order` must follow. */
  create(count: number): HashTable {
    this.ref.update(INDEXED_ENCODING, this.scoreTable.create(OWNER_WORDS));
    this.scoreTable.reserve(count);
    this.scoreTree.create();
    this.noteRoot();
    return this.scoreTable;
  }

  /** Replaces the empty tree, given all of the table's records in order. */
  order(records: Int32Array, count: number): void {
    this.arena.free(this.tree.root);
    this.scoreTree.create(records, count);
    this.noteRoot();
  }

  /** A record that is not yet in the table. */
  createRecord(member: Slice, score: number): Pointer {
    const record = this.scoreTable.createRecord(member, 0);
    setScoreOfRecord(this.arena, record, score);
    return record;
  }

  find(member: Slice): Place {
    return this.table.find(member);
  }

  memberAt(record: Place): Slice {
    return memberOfRecord(this.arena, record, this.member);
  }

  scoreAt(record: Place): number {
    return scoreOfRecord(this.arena, record);
  }

  rankAt(record: Place): number {
    return this.tree.rankOf(record);
  }

  countBelow(bound: Bound): number {
    return this.tree.countBelow(bound);
  }

  countOn(rank: number, bound: Bound): number {
    return this.tree.countOn(rank, bound);
  }

  read(rank: number, most: number, into: Int32Array): number {
    return this.tree.read(rank, 1, most, into);
  }

  send(reply: Reply, first: number, step: 1 | -1, count: number, scores: Scores): void {
    const { tree, taken } = this;
    for (let rank = first, left = count; left > 0; ) {
      const batch = tree.read(rank, step, Math.min(left, RECORDS_A_BATCH), taken);
      this.sendRecords(reply, taken, batch, scores);
      rank += batch * step;
      left -= batch;
    }
  }

  sendRecords(reply: Reply, records: Int32Array, count: number, scores: Scores): void {
    for (let i = 0; i < count; i++) {
      if (scores === Scores.Paired) reply.array(2);
      reply.bulk(this.memberAt(records[i]!));
      if (scores !== Scores.Omitted) reply.double(this.scoreAt(records[i]!));
    }
  }

  walk(visit: Visitor, sieve?: IndexedMembers): boolean {
    return this.table.walk((record, hash) => {
      const member = this.memberAt(record);
      member.knownHash = hash;
      return visit(member, this.scoreAt(record));
    }, sieve?.table);
  }

  randomPlace(): Place {
    return this.table.sample();
  }

  scan(cursor: number, wanted: number, places: Place[]): number {
    return this.table.scan(cursor, wanted, places);
  }

  insert(member: Slice, score: number): void {
    const { table } = this;
    this.ref.willChange(hashOf(member));
    const record = this.createRecord(member, score);
    table.insert(hashOf(member), record);
    this.tree.insert(record);
    this.noteRoot();
  }

  rescore(record: Place, member: Slice, score: number): void {
    const { tree } = this;
    this.ref.willChange(hashOf(member));
    tree.remove(record);
    setScoreOfRecord(this.arena, record, score);
    tree.insert(record);
    this.noteRoot();
  }

  delete(record: Place, member: Slice): void {
    this.ref.willChange(hashOf(member));
    this.tree.remove(record);
    this.noteRoot();
    this.table.remove(hashOf(member), record);
    this.arena.free(record);
  }

  deleteRange(first: number, count: number): void {
    const { table, tree, taken, hashes } = this;
    for (let left = count; left > 0; ) {
      const batch = tree.take(first, Math.min(left, RECORDS_A_BATCH), taken);
      for (let i = 0; i < batch; i++) hashes[i] = hashOf(this.memberAt(taken[i]!));
      table.touchSlots(hashes, 0, batch);
      for (let i = 0; i < batch; i++) {
        this.ref.willChange(hashes[i]!);
        table.remove(hashes[i]!, taken[i]!);
        this.arena.free(taken[i]!);
      }
      left -= batch;
    }
    this.noteRoot();
  }

  *release(): Generator<void> {
    const isOrdered = !this.tree.isEmpty;
    yield* this.tree.destroy();
    yield* isOrdered ? this.table.destroy() : this.table.destroyWithRecords();
  }

  memoryUsage(samples: number): number {
    return this.table.memoryUsage(samples) + this.tree.overheadBytes();
  }

  /**
   * First the table's pages, with its cursor as the progress. Then the leaves, with a rank negated: records move
   * here, since a record's slot is quicker to find from the tree than its leaf is from the table.
   */
  compact(progress: number): number {
    const { arena, table } = this;
    if (progress >= 0) {
      const cursor = table.compact(progress, (record) => record);
      this.ref.update(INDEXED_ENCODING, table.header);
      if (cursor !== 0) return cursor;
    }
    const rank = Math.max(-progress, 0);
    if (rank >= table.size) return 0;
    const next = this.tree.compact(rank, (record) => {
      const moved = arena.relocate(record);
      if (moved !== record) table.replace(hashOf(this.memberAt(moved)), record, moved);
      return moved;
    });
    this.noteRoot();
    return next < table.size ? -next : 0;
  }

  private noteRoot(): void {
    this.arena.setWord(this.ref.payload, ROOT_WORD, this.scoreTree.root);
  }
}
