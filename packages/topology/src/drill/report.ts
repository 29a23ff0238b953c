/** What a drill tells its front end. */
import type { Role } from '../deployment/deployment.ts';
import type { Address } from '../nodes/address.ts';
import type { Progress } from '../operation.ts';

export const FAULTS = ['kill', 'pause', 'restart-empty', 'partition'] as const;

export type Fault = (typeof FAULTS)[number];

export type MilestoneName =
  'fault' | 'suspected' | 'agreed' | 'election' | 'promotion' | 'first-write' | 'return' | 'rejoin';

export interface Milestone {
  readonly name: MilestoneName;
  /** Since the fault. */
  readonly atMs: number;
  readonly detail: string;
}

export interface RoundResult {
  readonly timeline: readonly Milestone[];
  readonly failedOver: boolean;
  /** From the fault to the first write on the master that serves in the end. */
  readonly downtimeMs: number;
  /** From the old master's return until it is a synced replica, if it was replaced. */
  readonly rejoinMs: number | undefined;
  /** The longest that ioredis went without an acknowledgement. */
  readonly clientStallMs: number;
  readonly acknowledged: number;
  readonly failed: number;
  readonly lost: number;
}

export interface Setup {
  /** Such as `Redis 8.8.0`. */
  readonly server: string;
  readonly kind: 'sentinel' | 'cluster';
  readonly fault: Fault;
  readonly failureTimeoutMs: number;
  readonly replicas: number;
  readonly minReplicasToAck: number;
}

export interface DrillResult extends Setup {
  readonly rounds: readonly RoundResult[];
  readonly medianDowntimeMs: number;
  readonly acknowledged: number;
  readonly lost: number;
}

export interface NodeState {
  readonly address: Address;
  readonly role: Role;
  readonly condition: 'ok' | 'unlinked' | 'killed' | 'frozen' | 'cut off';
  /** Whether it holds the keys being written. */
  readonly isInShard: boolean;
}

export type DrillEvent =
  | Progress
  | { readonly type: 'round'; readonly number: number; readonly setup: Setup }
  | { readonly type: 'milestone'; readonly milestone: Milestone }
  | { readonly type: 'tick'; readonly nodes: readonly NodeState[]; readonly acknowledged: number }
  | { readonly type: 'result'; readonly result: RoundResult };
