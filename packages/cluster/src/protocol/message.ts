/** What nodes say to each other. bus/codec.ts gives these their bytes. */
import type { SlotRanges } from './slot-ranges.ts';

/** In the order of their numbers on the wire, and as CLUSTER INFO names them. */
export const MESSAGE_TYPES = [
  'ping',
  'pong',
  'meet',
  'fail',
  'publish',
  'auth-req',
  'auth-ack',
  'update',
  'mfstart',
  'module',
  'publishshard',
] as const;

/** A node's flags, as on the wire. */
export const enum Flag {
  Master = 1,
  Replica = 2,
  Suspected = 4,
  Failed = 8,
  Myself = 16,
  Handshake = 32,
  NoAddress = 64,
  NoFailover = 512,
}

export interface Address {
  /** Empty if it is not known. */
  readonly ip: string;
  readonly tcpPort: number;
  readonly tlsPort: number;
  readonly busPort: number;
}

/** What every message says about its sender. A replica gives its master's slots and config epoch. */
export interface Header {
  readonly id: string;
  /** The IP is empty unless the sender announces one. */
  readonly address: Address;
  readonly flags: number;
  readonly masterId: string | undefined;
  readonly currentEpoch: number;
  readonly configEpoch: number;
  readonly slots: SlotRanges;
  readonly offset: number;
  readonly isClusterUp: boolean;
  /** A master has stopped writes for a manual failover, so `offset` is final. */
  readonly isPaused: boolean;
}

/** What the sender believes about a third node. */
export interface Rumour {
  readonly id: string;
  readonly address: Address;
  readonly flags: number;
  readonly pingSentMs: number;
  readonly pongMs: number;
}

export interface Heartbeat {
  readonly type: 'ping' | 'pong' | 'meet';
  readonly from: Header;
  readonly rumours: readonly Rumour[];
  readonly hostname: string;
  readonly name: string;
  readonly shardId: string | undefined;
  readonly forgotten: readonly { readonly id: string; readonly ttlMs: number }[];
}

export interface Publication {
  readonly type: 'publish' | 'publishshard';
  readonly from: Header;
  readonly channel: Uint8Array;
  readonly payload: Uint8Array;
}

export interface VoteRequest {
  readonly type: 'auth-req';
  readonly from: Header;
  /** Asks for a vote although the master has not failed. */
  readonly isForced: boolean;
}

/** Tells a node with an old idea of some slots who has them now. */
export interface Update {
  readonly type: 'update';
  readonly from: Header;
  readonly ownerId: string;
  readonly configEpoch: number;
  readonly slots: SlotRanges;
}

export type Message =
  | Heartbeat
  | Publication
  | VoteRequest
  | Update
  | { readonly type: 'fail'; readonly from: Header; readonly failedId: string }
  | { readonly type: 'auth-ack' | 'mfstart' | 'module'; readonly from: Header };
