/**
 * Reads a stream in any of its layouts; stream-save.ts shows the third.
 *
 * The first lacks the first ID, the greatest deleted ID and the two counts of entries, and the second lacks consumers'
 * active times. The fourth ends with what idempotent XADD remembers, and the fifth also has, after each group's
 * consumers, the IDs that XNACK has taken from theirs.
 */
import { type Int64, Slice, toInt64 } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import { BlockValidator, type Consumer, type EntryEditor, type Group, ID_BYTES, StreamId } from '@cinnabar/structures';
import { RdbError, RdbType } from '../format.ts';
import type { RdbReader } from '../reader.ts';
import { readListpack } from './packed.ts';

const BLOCKS_A_STEP = 8;
const RECORDS_A_STEP = 512;
/** The consumer of a pending entry, until one has named it. */
const UNOWNED = -1;

function check(holds: boolean, fault: string): void {
  if (!holds) throw new RdbError(fault);
}

export class StreamLoader {
  private readonly rdbType: RdbType;
  private readonly reader: RdbReader;
  private readonly entries: EntryEditor;
  private readonly id = new StreamId();
  private readonly idBytes = new Slice();

  constructor(rdbType: RdbType, reader: RdbReader, entries: EntryEditor) {
    this.rdbType = rdbType;
    this.reader = reader;
    this.entries = entries;
  }

  *load(): Job {
    const { reader } = this;
    yield* this.loadBlocks();
    this.loadCounters();
    for (let left = reader.size(); left > 0; left--) yield* this.loadGroup();
    if (this.rdbType >= RdbType.StreamListpacks4) this.skipIdempotence();
  }

  private *loadBlocks(): Generator<void> {
    const { reader, entries, id } = this;
    const validator = new BlockValidator();
    for (let left = reader.size(); left > 0; left--) {
      reader.beginElement();
      const key = reader.string();
      check(key.length === ID_BYTES, 'the key of a block of a stream is not an ID');
      const listpack = readListpack(reader);
      check(validator.accepts(id.decode(key), listpack), 'a block of a stream is damaged');
      entries.appendBlock(id, listpack);
      if (left % BLOCKS_A_STEP === 0) yield;
    }
    entries.findFirstId();
  }

  private loadCounters(): void {
    const { reader, entries } = this;
    const { stream } = entries;
    check(reader.size() === stream.length, 'the length of a stream is not the number of its entries');
    const lastId = this.readId();
    check(!entries.last() || entries.id.compare(lastId) <= 0, 'a stream has an entry after its last ID');
    entries.setLastId(lastId);
    stream.entriesAdded = stream.length;
    if (this.rdbType === RdbType.StreamListpacks) return;
    // The first ID is known from the blocks.
    this.readId();
    stream.maxDeletedId.copyFrom(this.readId());
    stream.entriesAdded = this.readSigned();
  }

  private *loadGroup(): Generator<void> {
    const { reader, rdbType } = this;
    const { stream } = this.entries;
    const name = reader.string();
    check(stream.groups.get(name) === undefined, 'a stream has two groups of one name');
    const group = stream.addGroup(name);
    group.lastId.copyFrom(this.readId());
    group.entriesRead = rdbType === RdbType.StreamListpacks ? stream.entriesUpTo(group.lastId) : this.readSigned();
    for (let left = reader.size(); left > 0; left--) {
      check(group.pending.insert(this.readRawId()), 'a group has an entry pending twice');
      group.pending.value = UNOWNED;
      group.setDelivery(reader.int64(), this.readSigned());
      if (left % RECORDS_A_STEP === 0) yield;
    }
    let owned = 0;
    for (let left = reader.size(); left > 0; left--) {
      const consumer = this.loadConsumer(group);
      owned += yield* this.loadOwned(group, () => consumer);
      if (left % RECORDS_A_STEP === 0) yield;
    }
    // Redis shows these with a nameless consumer, from which any other can claim them.
    const nameless = (): Consumer => group.consumers.get(new Slice()) ?? group.addConsumer(new Slice(), 0);
    if (rdbType === RdbType.StreamListpacks5) owned += yield* this.loadOwned(group, nameless);
    check(owned === group.pending.size, 'a pending entry has no consumer');
  }

  private loadConsumer(group: Group): Consumer {
    const { reader } = this;
    const name = reader.string();
    check(group.consumers.get(name) === undefined, 'a group has two consumers of one name');
    const consumer = group.addConsumer(name, this.readTime());
    consumer.activeTime = this.rdbType >= RdbType.StreamListpacks3 ? this.readTime() : consumer.seenTime;
    return consumer;
  }

  /** Returns how many there were. */
  private *loadOwned(group: Group, owner: () => Consumer): Generator<void, number> {
    const count = this.reader.size();
    for (let left = count; left > 0; left--) {
      const id = this.readRawId();
      check(
        group.pending.find(id) && group.pending.value === UNOWNED,
        'a consumer has an entry that is not pending for it',
      );
      group.assign(id, owner());
      if (left % RECORDS_A_STEP === 0) yield;
    }
    return count;
  }

  /** Two settings, each producer's recent requests with the entries that they made, and two statistics. */
  private skipIdempotence(): void {
    const { reader } = this;
    reader.size();
    reader.size();
    for (let producers = reader.size(); producers > 0; producers--) {
      reader.string();
      for (let requests = reader.size(); requests > 0; requests--) {
        reader.string();
        this.readId();
      }
    }
    reader.size();
    reader.size();
  }

  private readId(): StreamId {
    return this.id.set(this.reader.unsigned(), this.reader.unsigned());
  }

  private readRawId(): StreamId {
    return this.id.decode(this.reader.raw(ID_BYTES, this.idBytes));
  }

  private readSigned(): Int64 {
    const value = this.reader.unsigned();
    return typeof value === 'number' ? value : toInt64(BigInt.asIntN(64, value))!;
  }

  private readTime(): number {
    const time = this.reader.int64();
    check(typeof time === 'number', "a consumer's time is out of range");
    return Number(time);
  }
}
