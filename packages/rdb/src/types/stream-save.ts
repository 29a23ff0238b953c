/**
 * Writes a stream as RdbType.StreamListpacks3:
 *
 *   count, (base ID, listpack)...
 *   length, last ID, first ID, greatest deleted ID, entries added
 *   count, (group's name, last ID, entries read,
 *           count, (ID, time of delivery, count of deliveries)...
 *           count, (consumer's name, seen time, active time, count, ID...)...)...
 */

import type { Int64 } from '@cinnabar/bytes';
import { Slice } from '@cinnabar/bytes';
import type { Remainder } from '@cinnabar/keyspace';
import {
  type Arena,
  baseIdOf,
  deliveryCountAt,
  deliveryTimeAt,
  type Group,
  ID_BYTES,
  type IdTree,
  listpackOf,
  type Pointer,
  recordAt,
  recordCountOf,
  type Stream,
  StreamId,
} from '@cinnabar/structures';
import { saveBlocks } from '../remainders.ts';
import { RdbWriter } from '../writer.ts';

/** A run of allocations that are written alike, and how much of the framing comes before it. */
interface Section {
  readonly framingEnd: number;
  write(allocation: Pointer): void;
}

function unsigned(value: Int64): Int64 {
  return value < 0 ? BigInt.asUintN(64, BigInt(value)) : value;
}

/**
 * What lives on the heap is encoded at once, as the framing. The blocks and the leaves of pending entries are written
 * later, between the parts of the framing, and copied if they change before their turn.
 */
export class StreamSaver {
  private readonly arena: Arena;
  private readonly writer: RdbWriter;
  private readonly framing = new RdbWriter();
  private framingWritten = 0;
  private readonly allocations: Pointer[] = [];
  private readonly sectionOfAllocation: Section[] = [];
  private readonly id = new StreamId();
  private readonly idBytes = Slice.of(Buffer.allocUnsafe(ID_BYTES));

  constructor(arena: Arena, writer: RdbWriter) {
    this.arena = arena;
    this.writer = writer;
  }

  save(stream: Stream): Remainder | undefined {
    const { framing } = this;
    framing.size(stream.blocks.size);
    this.addSection(stream.blockList(), (block) => this.writeBlock(block));
    framing.size(stream.length);
    for (const id of [stream.lastId, stream.firstId, stream.maxDeletedId]) this.frameId(id);
    framing.size(unsigned(stream.entriesAdded));
    framing.size(stream.groups.size);
    for (const group of stream.groups.sortedByName()) this.addGroup(group);
    const write = (allocation: Pointer, index: number): void => {
      const section = this.sectionOfAllocation[index]!;
      this.writeFraming(section.framingEnd);
      section.write(allocation);
    };
    return saveBlocks(this.arena, this.allocations, write, () => this.writeFraming(framing.length));
  }

  private addGroup(group: Group): void {
    const { framing } = this;
    framing.string(group.name);
    this.frameId(group.lastId);
    framing.size(unsigned(group.entriesRead));
    this.addPending(group.pending, true);
    framing.size(group.consumers.size);
    for (const consumer of group.consumers.sortedByName()) {
      framing.string(consumer.name);
      framing.int64(consumer.seenTime);
      framing.int64(consumer.activeTime);
      this.addPending(consumer.pending, false);
    }
  }

  private addPending(pending: IdTree, hasDeliveries: boolean): void {
    this.framing.size(pending.size);
    this.addSection(pending.leaves(), (leaf) => this.writeLeaf(leaf, pending.width, hasDeliveries));
  }

  private addSection(allocations: Pointer[], write: Section['write']): void {
    const section = { framingEnd: this.framing.length, write };
    for (const allocation of allocations) {
      this.allocations.push(allocation);
      this.sectionOfAllocation.push(section);
    }
  }

  private frameId({ ms, seq }: StreamId): void {
    this.framing.size(ms);
    this.framing.size(seq);
  }

  private writeFraming(end: number): void {
    this.writer.raw(new Slice().set(this.framing.block.view, this.framingWritten, end - this.framingWritten));
    this.framingWritten = end;
  }

  private writeBlock(block: Pointer): void {
    const { arena, writer } = this;
    writer.string(baseIdOf(arena, block, this.id).encode(this.idBytes));
    writer.string(listpackOf(arena, block, new Slice()));
  }

  private writeLeaf(leaf: Pointer, width: number, hasDeliveries: boolean): void {
    const { arena, writer } = this;
    for (let i = 0; i < recordCountOf(arena, leaf); i++) {
      const at = recordAt(leaf, width, i);
      writer.raw(this.id.load(arena.wordsOf(leaf), at).encode(this.idBytes));
      if (!hasDeliveries) continue;
      writer.int64(deliveryTimeAt(arena.viewOf(leaf), at));
      writer.size(unsigned(deliveryCountAt(arena.viewOf(leaf), at)));
    }
  }
}
