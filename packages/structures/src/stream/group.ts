/**
 * A consumer group. Each entry that it has delivered and not had acknowledged is a record of its `pending` tree,
 *
 *   | ID | consumer's slot i32 | time of delivery i64 | count of deliveries i64 |
 *
 * and its ID is also in the tree of that consumer.
 */
import { getInt64, type Int64, type Slice, setInt64 } from '@cinnabar/bytes';
import { ID_BYTES, StreamId } from './id.ts';
import { IdTree } from './id-tree.ts';
import type { StreamMemory } from './memory.ts';
import { Named, Roster } from './roster.ts';
import { Slots } from './slots.ts';

/** For a group's `entriesRead` and a consumer's `activeTime`. */
export const UNKNOWN = -1;

const PENDING_PAYLOAD_WORDS = 5;
const TIME_AT = ID_BYTES + 4;
const COUNT_AT = TIME_AT + 8;

/** About what each takes on the V8 heap. */
const GROUP_BYTES = 560;
const CONSUMER_BYTES = 220;

/** These two take the offset of a record of `pending`, in words. */
export function deliveryTimeAt(view: DataView, at: number): Int64 {
  return getInt64(view, 4 * at + TIME_AT);
}

export function deliveryCountAt(view: DataView, at: number): Int64 {
  return getInt64(view, 4 * at + COUNT_AT);
}

export class Consumer extends Named {
  readonly slot: number;
  readonly pending: IdTree;
  /** When it last tried to read or claim, and when that last gave it something. */
  seenTime: number;
  activeTime = UNKNOWN;

  constructor(memory: StreamMemory, name: Slice, slots: Slots<Consumer>, nowMs: number) {
    super(memory, name);
    this.seenTime = nowMs;
    this.slot = slots.add(this);
    this.pending = new IdTree(memory, 0);
  }
}

export class Group extends Named {
  /** The last entry that was delivered. */
  readonly lastId = new StreamId();
  entriesRead: Int64 = UNKNOWN;
  readonly pending: IdTree;
  readonly consumers = new Roster<Consumer>();
  /** Made with the first consumer. */
  private slots: Slots<Consumer> | undefined = undefined;

  constructor(memory: StreamMemory, name: Slice) {
    super(memory, name);
    this.pending = new IdTree(memory, PENDING_PAYLOAD_WORDS);
    memory.charge(GROUP_BYTES);
  }

  /** These three describe the current record of `pending`. */
  get owner(): Consumer {
    return this.slots!.at(this.pending.value);
  }

  get deliveryTime(): Int64 {
    return deliveryTimeAt(this.memory.arena.viewOf(this.pending.leaf), this.pending.at);
  }

  get deliveryCount(): Int64 {
    return deliveryCountAt(this.memory.arena.viewOf(this.pending.leaf), this.pending.at);
  }

  addConsumer(name: Slice, nowMs: number): Consumer {
    this.slots ??= new Slots();
    const consumer = new Consumer(this.memory, name, this.slots, nowMs);
    this.consumers.add(consumer);
    this.memory.charge(CONSUMER_BYTES);
    return consumer;
  }

  /** Its pending entries go with it. */
  removeConsumer(consumer: Consumer): void {
    const id = new StreamId();
    const { pending } = consumer;
    for (let has = pending.last(); has; has = pending.previous()) this.pending.remove(pending.readId(id));
    while (this.freePartOf(consumer));
  }

  /** Makes the entry pending for `consumer`, whoever had it before. It becomes the current record of `pending`. */
  deliver(id: StreamId, consumer: Consumer, time: Int64, count: Int64): void {
    const owner = this.pending.insert(id) ? undefined : this.owner;
    this.setDelivery(time, count);
    if (owner === consumer) return;
    owner?.pending.remove(id);
    this.assign(id, consumer);
  }

  /** For the current record of `pending`, which `insert` has given. */
  setDelivery(time: Int64, count: Int64): void {
    const { leaf, at } = this.pending;
    const view = this.memory.arena.viewOf(leaf);
    setInt64(view, 4 * at + TIME_AT, time);
    setInt64(view, 4 * at + COUNT_AT, count);
  }

  /** Gives the current record of `pending`, whose ID is `id` and which no consumer has, to one. */
  assign(id: StreamId, consumer: Consumer): void {
    this.pending.value = consumer.slot;
    consumer.pending.insert(id);
  }

  /** Returns whether the entry was pending. */
  acknowledge(id: StreamId): boolean {
    if (!this.pending.find(id)) return false;
    this.owner.pending.remove(id);
    this.pending.remove(id);
    return true;
  }

  /** This group must be new. */
  copyFrom(source: Group): void {
    const { pending } = this;
    const slots: number[] = [];
    this.lastId.copyFrom(source.lastId);
    this.entriesRead = source.entriesRead;
    for (let original = source.consumers.first; original !== undefined; original = original.next) {
      const consumer = this.addConsumer(original.name, original.seenTime);
      consumer.activeTime = original.activeTime;
      consumer.pending.copyFrom(original.pending);
      slots[original.slot] = consumer.slot;
    }
    pending.copyFrom(source.pending);
    for (let has = pending.first(); has; has = pending.next()) pending.value = slots[pending.value]!;
  }

  /** One small step towards the group's end, for which alone it is then fit. Returns whether there are more. */
  freePart(): boolean {
    const consumer = this.consumers.first;
    if (consumer !== undefined) this.freePartOf(consumer);
    else if (!this.pending.freeLastLeaf()) {
      this.memory.charge(-GROUP_BYTES);
      return false;
    }
    return true;
  }

  private freePartOf(consumer: Consumer): boolean {
    if (consumer.pending.freeLastLeaf()) return true;
    this.consumers.remove(consumer);
    this.slots!.remove(consumer.slot);
    this.memory.charge(-CONSUMER_BYTES);
    return false;
  }
}
