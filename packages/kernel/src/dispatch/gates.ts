/**
 * How features take part in dispatch. Each has a gate at a fixed place in one order, and switches it on, for the
 * server or for one client, only while it has something to do. With all off, a command pays for one mask test.
 */
import type { ReplyError } from '../errors.ts';
import type { Call } from './call.ts';

/** In the order in which Redis makes its checks, since that decides which error a client sees. */
export const enum GatePlace {
  ReplicaLink,
  Suspension,
  Authentication,
  Acl,
  Cluster,
  AddressSpace,
  PendingEffects,
  Eviction,
  DiskError,
  Standing,
  ReplicaCount,
  ReadOnlyReplica,
  Subscription,
  StaleReplica,
  Loading,
  Pause,
  Acknowledgement,
  Transaction,
  Monitor,
  Tracking,
  ReplyMode,
  Count,
}

/** The gate has dealt with the command itself, as MULTI does by queueing it. */
export const HANDLED = 'handled';
/** The request goes back into the client's input, until `dispatcher.resumePostponed`. Not for nested calls. */
export const POSTPONED = 'postponed';

export type Verdict = ReplyError | typeof HANDLED | typeof POSTPONED | undefined;

/** A gate sees nested calls and retries too; `call.origin` tells which. */
export interface Gate {
  /** The first verdict stands, and later gates are not asked. */
  before?(call: Call): Verdict;
  /** The handler has finished, well or not. */
  after?(call: Call): void;
  /** The command will not run; `call.command` is not set if it is unknown. May return a different error to reply. */
  rejected?(call: Call, error: ReplyError, isKnown: boolean): ReplyError | undefined;
}

/** Which gates are on. */
export class GateSwitches {
  mask = 0;

  set(place: GatePlace, isOn: boolean): void {
    this.mask = isOn ? this.mask | (1 << place) : this.mask & ~(1 << place);
  }

  isOn(place: GatePlace): boolean {
    return (this.mask & (1 << place)) !== 0;
  }
}

function lowestPlace(mask: number): GatePlace {
  return 31 - Math.clz32(mask & -mask);
}

/** A server's gates, and the switches that hold for all of its clients. */
export class Gates extends GateSwitches {
  private readonly gates: Required<Gate>[] = new Array(GatePlace.Count);

  install(place: GatePlace, { before = pass, after = pass, rejected = pass }: Gate): void {
    this.gates[place] = { before, after, rejected };
  }

  maskFor(call: Call): number {
    return this.mask | call.client.gates.mask;
  }

  before(call: Call): Verdict {
    for (let mask = this.maskFor(call) & ~call.waivedGates; mask !== 0; mask &= mask - 1) {
      const verdict = this.gates[lowestPlace(mask)]!.before(call);
      if (verdict !== undefined) return verdict;
    }
    return undefined;
  }

  after(call: Call): void {
    for (let mask = this.maskFor(call); mask !== 0; mask &= mask - 1) this.gates[lowestPlace(mask)]!.after(call);
  }

  rejected(call: Call, error: ReplyError, isKnown: boolean): ReplyError {
    let latest = error;
    for (let mask = this.maskFor(call); mask !== 0; mask &= mask - 1) {
      latest = this.gates[lowestPlace(mask)]!.rejected(call, latest, isKnown) ?? latest;
    }
    return latest;
  }
}

function pass(): undefined {
  return undefined;
}
