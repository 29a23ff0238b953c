/** What the protocol is given by whoever runs it, a server or the simulator, and what it asks of them. */
import type { Address, Message, Publication } from './message.ts';
import type { Link } from './node.ts';
import type { Urgency } from './view.ts';

export interface Settings {
  readonly nodeTimeoutMs: number;
  readonly pingIntervalMs: number;
  /** A replica that has been without its master for longer does not fail over. */
  readonly oldestDataMs: number;
  /** `min-replicas-to-ack`, which is taken to be the same on the master. */
  readonly replicasToAck: number;
  readonly neverFailsOver: boolean;
  readonly migrationBarrier: number;
  readonly allowsReplicaMigration: boolean;
  readonly requiresFullCoverage: boolean;
  /** The IP is empty unless one is announced. */
  readonly address: Address;
  readonly hostname: string;
  readonly name: string;
}

export interface ReplicationFacts {
  readonly offset: number;
  readonly isLinkUp: boolean;
  /** This replica is taking a whole new copy of its master's data. */
  readonly isSyncing: boolean;
  /** This replica has writes that its master has lost. */
  readonly isRefusing: boolean;
}

export type BusAction =
  | { readonly kind: 'connect'; readonly link: Link; readonly address: Address }
  | { readonly kind: 'close'; readonly link: Link }
  | { readonly kind: 'send'; readonly links: readonly Link[]; readonly message: Message };

export type DataAction =
  /** With `isSameMaster`, the replica may still refuse to give up its data. */
  | { readonly kind: 'follow'; readonly address: Address; readonly isSameMaster: boolean }
  /** Stays a replica, but takes and acknowledges nothing more until the next `follow`. */
  | { readonly kind: 'detach' }
  /** Takes no data from its master's address until the next `follow`, but may still come to be refusing. */
  | { readonly kind: 'distrust' }
  | { readonly kind: 'promote' }
  /** Others hold this node for failed, so if it is a master it may be replaced at any moment. */
  | { readonly kind: 'doubt' }
  | { readonly kind: 'flush' }
  | { readonly kind: 'dropKeys'; readonly slots: readonly number[] }
  | { readonly kind: 'pauseWrites'; readonly isPaused: boolean };

/** To be performed in order. A `save` comes first, and nothing after it may leave the process until it is done. */
export type Action =
  | BusAction
  | DataAction
  | { readonly kind: 'save'; readonly urgency: Urgency }
  | { readonly kind: 'deliver'; readonly publication: Publication }
  | { readonly kind: 'log'; readonly level: 'verbose' | 'notice' | 'warning'; readonly text: string };
