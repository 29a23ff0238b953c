/** Finding groups and consumers, and recording changes to them. */
import type { Int64, Slice } from '@cinnabar/bytes';
import { type Arguments, ReplyError } from '@cinnabar/kernel';
import type { KeyEvent, StreamValue } from '@cinnabar/keyspace';
import type { Word } from '@cinnabar/resp';
import type { Consumer, Group } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';

/** Keeps an effect far below the number of arguments that a replica accepts. */
const MOST_IDS_AN_EFFECT = 1000;

/** A word as Redis quotes it in these errors: up to its first zero byte. */
export function quotedAt(args: Arguments, index: number): string {
  return args.text(index).split('\0', 1)[0]!;
}

export function findGroup(value: StreamValue | undefined, name: Slice): Group | undefined {
  return value?.stream.groups.get(name);
}

/** The group that the second argument names, in the stream of the first. */
export function expectGroup({ args }: DataCall, value: StreamValue | undefined): Group {
  const group = findGroup(value, args.at(2));
  if (group === undefined)
    throw new ReplyError(`NOGROUP No such key '${quotedAt(args, 1)}' or consumer group '${quotedAt(args, 2)}'`);
  return group;
}

/** Likewise for a subcommand, which has them one place later and other words for their absence. */
export function expectGroupOfSubcommand({ args }: DataCall, value: StreamValue): Group {
  const group = findGroup(value, args.at(3));
  if (group === undefined) {
    throw new ReplyError(`NOGROUP No such consumer group '${quotedAt(args, 3)}' for key name '${quotedAt(args, 2)}'`);
  }
  return group;
}

/** A change that leaves the entries alone must be saved and replicated, but does not concern WATCH or tracking. */
export function countChanges({ kernel }: DataCall, count: number): void {
  kernel.effects.changeCount += count;
}

export function announceChange(call: DataCall, key: Slice, event: KeyEvent): void {
  countChanges(call, 1);
  call.db.notify(key, event);
}

export function propagateIds(call: DataCall, before: Word[], ids: readonly string[], after: Word[] = []): void {
  for (let i = 0; i < ids.length; i += MOST_IDS_AN_EFFECT) {
    call.propagateAll([...before, ...ids.slice(i, i + MOST_IDS_AN_EFFECT), ...after]);
  }
}

/** Call before any change, if a `Turn` is to follow. */
export function expectRoomForConsumer({ db }: DataCall, group: Group, name: Slice): void {
  const { heap } = db.keyspace;
  if (heap.isFull() && group.consumers.get(name) === undefined) heap.expectRoom();
}

/** One consumer's turn at a group. What it does depends on the clock, so its effects state the outcome. */
export class Turn {
  readonly group: Group;
  readonly consumer: Consumer;
  private readonly call: DataCall;
  private readonly key: Slice;
  private isConsumerUnstated = false;

  /** Creates the consumer if need be. */
  constructor(call: DataCall, key: Slice, group: Group, name: Slice) {
    const { nowMs } = call.kernel;
    const known = group.consumers.get(name);
    this.call = call;
    this.key = key;
    this.group = group;
    this.consumer = known ?? group.addConsumer(name, nowMs);
    this.consumer.seenTime = nowMs;
    if (known !== undefined) return;
    this.isConsumerUnstated = true;
    announceChange(call, key, 'xgroup-createconsumer');
  }

  stateDeliveries(ids: readonly string[], time: Int64, count: Int64): void {
    if (ids.length === 0) return;
    const options = ['TIME', time, 'RETRYCOUNT', count, 'FORCE', 'JUSTID'];
    propagateIds(this.call, ['XCLAIM', this.key, this.group.name, this.consumer.name, 0], ids, options);
    this.isConsumerUnstated = false;
  }

  stateDropped(id: string): void {
    this.call.propagate('XACK', this.key, this.group.name, id);
  }

  statePosition(): void {
    if (!this.call.isPropagating) return;
    const { name, lastId, entriesRead } = this.group;
    this.call.propagate('XGROUP', 'SETID', this.key, name, lastId.toString(), 'ENTRIESREAD', entriesRead);
  }

  /** Keeps the request itself out of the effects. */
  end(): void {
    if (!this.isConsumerUnstated) this.call.propagate();
    else this.call.propagate('XGROUP', 'CREATECONSUMER', this.key, this.group.name, this.consumer.name);
  }
}
