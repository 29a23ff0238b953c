/** What becomes of the groups' references to the entries that a command removes. */
import { keywords } from '@cinnabar/kernel';
import type { Group, Stream, StreamId } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { propagateIds } from './group-access.ts';

/** Leave them pending; acknowledge them everywhere; or remove only what every group is done with. */
export type Policy = 'keepref' | 'delref' | 'acked';

export const POLICIES = keywords<Policy>('keepref', 'delref', 'acked');

/** Applies a policy to the stream of the first argument. Valkey has no policies, so the effects are XACK and XDEL. */
export class Removal {
  acknowledgedCount = 0;
  private readonly call: DataCall;
  private readonly stream: Stream;
  private readonly policy: Policy;
  private acknowledged: Map<Group, string[]> | undefined = undefined;
  private readonly deleted: string[] = [];

  constructor(call: DataCall, stream: Stream, policy: Policy) {
    this.call = call;
    this.stream = stream;
    this.policy = policy;
  }

  acknowledge(group: Group, id: StreamId): boolean {
    if (!group.acknowledge(id)) return false;
    this.acknowledgedCount++;
    if (this.call.isPropagating) {
      this.acknowledged ??= new Map();
      const ids = this.acknowledged.get(group) ?? [];
      ids.push(id.toString());
      this.acknowledged.set(group, ids);
    }
    return true;
  }

  /** Readies the groups for the entry to go. Returns false if it must stay. */
  permits(id: StreamId): boolean {
    if (this.policy === 'acked') return !this.stream.isAwaited(id);
    if (this.policy === 'delref') for (const group of this.stream.groups.list()) this.acknowledge(group, id);
    return true;
  }

  noteDeleted(id: StreamId): void {
    if (this.call.isPropagating) this.deleted.push(id.toString());
  }

  propagate(): void {
    const { call } = this;
    if (!call.isPropagating) return;
    const key = call.args.at(1);
    for (const [{ name }, ids] of this.acknowledged ?? []) propagateIds(call, ['XACK', key, name], ids);
    propagateIds(call, ['XDEL', key], this.deleted);
  }
}
