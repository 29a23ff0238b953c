/**
 * A stream: blocks of entries under an index, its counters, and its consumer groups. The blocks and the trees are in
 * the arena; the V8 heap has a few objects for the stream, for each group and for each consumer.
 */
import { addInt64, type Int64, type Slice, toInt64 } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';
import { Group, UNKNOWN } from './group.ts';
import { ID_WORDS, StreamId } from './id.ts';
import { IdTree, recordAt, recordCountOf } from './id-tree.ts';
import { StreamMemory } from './memory.ts';
import { Roster } from './roster.ts';

/** About what a stream takes on the V8 heap. */
const STREAM_BYTES = 490;
/** A part is a leaf of a tree, with up to 63 blocks. */
const PARTS_A_STEP = 8;

/** Clients may set the counters to anything, and they then wrap as Redis's do. */
export function addWrapping(a: Int64, b: Int64): Int64 {
  return addInt64(a, b) ?? toInt64(BigInt.asIntN(64, BigInt(a) + BigInt(b)))!;
}

export class Stream {
  readonly memory: StreamMemory;
  /** Each block, by its base ID. */
  readonly blocks: IdTree;
  length = 0;
  entriesAdded: Int64 = 0;
  /** Of the first live entry, or zero if there is none. */
  readonly firstId = new StreamId();
  /** What a new ID must be after. */
  readonly lastId = new StreamId();
  /** The greatest that was deleted by ID. Trimming does not count. */
  readonly maxDeletedId = new StreamId();
  readonly groups = new Roster<Group>();
  /** Where the entry that was read last is, from the first of its block. Readers mostly go on from there. */
  latestBlock: Pointer = NULL;
  latestOffset = 0;
  private compaction: Generator<void> | undefined;

  constructor(arena: Arena) {
    this.memory = new StreamMemory(arena);
    this.blocks = new IdTree(this.memory, 1);
    this.memory.charge(STREAM_BYTES);
  }

  noteAdded(id: StreamId): void {
    if (this.length++ === 0) this.firstId.copyFrom(id);
    this.lastId.copyFrom(id);
    this.entriesAdded = addWrapping(this.entriesAdded, 1);
  }

  addGroup(name: Slice): Group {
    const group = new Group(this.memory, name);
    this.groups.add(group);
    return group;
  }

  removeGroup(group: Group): void {
    while (group.freePart());
    this.groups.remove(group);
  }

  /** Whether some group has yet to deliver the entry, or to have it acknowledged. */
  isAwaited(id: StreamId): boolean {
    for (let group = this.groups.first; group !== undefined; group = group.next) {
      if (group.lastId.compare(id) < 0 || group.pending.find(id)) return true;
    }
    return false;
  }

  /** Moves the group on to the live entry that follows its last. */
  advance(group: Group, id: StreamId): void {
    const canCount = group.entriesRead !== UNKNOWN && group.lastId.compare(this.firstId) >= 0;
    if (canCount && !this.hasHolesFrom(group.lastId)) group.entriesRead = addWrapping(group.entriesRead, 1);
    else if (this.entriesAdded !== 0) group.entriesRead = this.entriesUpTo(id);
    group.lastId.copyFrom(id);
  }

  /** How many entries the group has yet to deliver, or undefined if deletions have made that unknown. */
  lagOf({ lastId, entriesRead }: Group): Int64 | undefined {
    const { firstId } = this;
    if (this.entriesAdded === 0 || this.length === 0) return 0;
    if (lastId.compare(firstId) < 0 && this.maxDeletedId.compare(firstId) < 0) return this.length;
    const read = entriesRead === UNKNOWN || this.hasHolesFrom(lastId) ? this.entriesUpTo(lastId) : entriesRead;
    return read === UNKNOWN ? undefined : addWrapping(this.entriesAdded, -read);
  }

  /** How many entries were ever added up to and including `id`, where the counters tell; otherwise UNKNOWN. */
  entriesUpTo(id: StreamId): Int64 {
    const { entriesAdded, firstId, maxDeletedId } = this;
    if (entriesAdded === 0) return 0;
    const toLast = id.compare(this.lastId);
    if (this.length === 0 && toLast <= 0) return entriesAdded;
    if (!id.isZero && id.compare(maxDeletedId) < 0) return UNKNOWN;
    if (toLast >= 0) return toLast === 0 ? entriesAdded : UNKNOWN;
    const toFirst = id.compare(firstId);
    if (toFirst > 0 || (!maxDeletedId.isZero && maxDeletedId.compare(firstId) >= 0)) return UNKNOWN;
    return addWrapping(entriesAdded, (toFirst === 0 ? 1 : 0) - this.length);
  }

  /** The blocks in order. */
  blockList(): Pointer[] {
    const { arena } = this.memory;
    const list: Pointer[] = [];
    for (const leaf of this.blocks.leaves()) {
      const words = arena.wordsOf(leaf);
      for (let i = 0; i < recordCountOf(arena, leaf); i++)
        list.push(words[recordAt(leaf, this.blocks.width, i) + ID_WORDS]!);
    }
    return list;
  }

  /** This stream must be new. */
  copyFrom(source: Stream): void {
    const { blocks } = this;
    this.length = source.length;
    this.entriesAdded = source.entriesAdded;
    this.firstId.copyFrom(source.firstId);
    this.lastId.copyFrom(source.lastId);
    this.maxDeletedId.copyFrom(source.maxDeletedId);
    blocks.copyFrom(source.blocks);
    for (let has = blocks.first(); has; has = blocks.next()) blocks.value = this.memory.duplicate(blocks.value);
    for (let group = source.groups.first; group !== undefined; group = group.next)
      this.addGroup(group.name).copyFrom(group);
  }

  /** Frees a small stream. For a large one it returns the rest of the work, which does a little between yields. */
  release(): Generator<void> | undefined {
    this.memory.watcher = undefined;
    return this.freeSome() ? this.freeRest() : undefined;
  }

  /** Passes a few allocations through `arena.relocate`. Returns whether there are more. */
  compact(isStarting: boolean): boolean {
    if (isStarting) this.compaction = this.compactAll();
    if (this.compaction?.next().done) this.compaction = undefined;
    return this.compaction !== undefined;
  }

  private hasHolesFrom(id: StreamId): boolean {
    return this.length > 0 && !this.maxDeletedId.isZero && id.compare(this.maxDeletedId) <= 0;
  }

  private *freeRest(): Generator<void> {
    while (this.freeSome()) yield;
  }

  /** Returns whether there is more. */
  private freeSome(): boolean {
    const { blocks, groups, memory } = this;
    for (let part = 0; part < PARTS_A_STEP; part++) {
      const group = groups.first;
      if (group !== undefined) {
        if (!group.freePart()) groups.remove(group);
      } else if (blocks.last()) {
        const { leaf, width } = blocks;
        const words = memory.arena.wordsOf(leaf);
        for (let i = recordCountOf(memory.arena, leaf); i-- > 0; )
          memory.free(words[recordAt(leaf, width, i) + ID_WORDS]!);
        blocks.freeLastLeaf();
      } else {
        memory.charge(-STREAM_BYTES);
        return false;
      }
    }
    return true;
  }

  private *compactAll(): Generator<void> {
    const { blocks, memory } = this;
    yield* blocks.compact(() => {
      blocks.value = memory.arena.relocate(blocks.value);
      this.latestBlock = NULL;
    });
    for (const group of this.groups.list()) {
      group.relocateName();
      yield* group.pending.compact();
      for (const consumer of group.consumers.list()) {
        consumer.relocateName();
        yield;
        yield* consumer.pending.compact();
      }
    }
  }
}
