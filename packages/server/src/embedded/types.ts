/** The public types. They name only the module API, which names nothing, so the published declarations stay small. */
import type { Module } from '@cinnabar/modules/api';

/** Settings by their names in redis.conf: `{ databases: 4, 'notify-keyspace-events': 'KEA' }`. */
export type Settings = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export type Argument = string | number | bigint | Uint8Array;

/** A reply in RESP2. An integer is a bigint only from 2^53, and an error inside an array is an Error. */
export type Reply<Text = string> = Text | number | bigint | null | Error | Reply<Text>[];

export interface ServerOptions {
  /** The TCP port on 127.0.0.1. The default, 0, picks a free one. */
  readonly port?: number;
  /** What clients must give to AUTH. */
  readonly password?: string;
  /** Stops the clock at this moment, so that only `clock.advance` moves it. */
  readonly frozenAt?: number | Date;
  readonly config?: Settings;
  /** Modules made with `defineModule`. */
  readonly modules?: readonly Module<unknown>[];
}

export interface ServerClock {
  /** The server's time, in milliseconds since the epoch. */
  now(): number;
  /** Resolves once what fell due has expired or timed out, and the replies and notifications have been sent. */
  advance(ms: number): Promise<void>;
}

/** What can be closed, by hand or by `await using`. */
export interface Closeable extends AsyncDisposable {
  /** Closes every connection and frees the data. Rejects if a server had stopped on a fault. */
  close(): Promise<void>;
}

/** Something that clients connect to. */
export interface Endpoint {
  readonly host: string;
  readonly port: number;
  /** `redis://127.0.0.1:<port>`, with the password if there is one. */
  readonly url: string;
  /** Runs a command with no socket and no password. Calls share one connection, so they run in order. */
  call(command: string, ...args: Argument[]): Promise<Reply>;
  /** Like `call`, with strings as bytes. */
  callBuffer(command: string, ...args: Argument[]): Promise<Reply<Buffer>>;
}

export interface Server extends Endpoint, Closeable {
  readonly clock: ServerClock;
  /** Removes all keys, functions and scripts, and puts back the settings, statistics and clock. Clients stay connected. */
  reset(): Promise<void>;
  /** The keys and functions, as an RDB file. */
  snapshot(): Promise<Buffer>;
  /** Replaces the keys and functions with those of an RDB file, or rejects and changes nothing. */
  restore(snapshot: Uint8Array): Promise<void>;
}

export interface TopologyOptions {
  /** How many replicas each master has. */
  readonly replicas?: number;
  /** How long a node may be silent before the others replace it. The default is 1000. */
  readonly failureTimeoutMs?: number;
  /** What clients must give to the data servers. Sentinels ask for none. */
  readonly password?: string;
  /** For each data server. */
  readonly config?: Settings;
  readonly modules?: ServerOptions['modules'];
}

export interface SentinelOptions extends TopologyOptions {
  /** The name under which the sentinels know the master. The default is `mymaster`. */
  readonly name?: string;
  /** The default is 3. A majority of them is the quorum. */
  readonly sentinels?: number;
}

export interface ClusterOptions extends TopologyOptions {
  /** At least 3, which is the default. */
  readonly masters?: number;
}

export interface TopologyNode extends Endpoint {
  /** What the node itself believes that it is. */
  readonly role: 'master' | 'replica' | 'sentinel' | 'down';
}

export interface Topology extends Closeable {
  /** What a client starts from: the sentinels, or the nodes of the cluster. */
  readonly addresses: { host: string; port: number }[];
  /** The data servers, running or not. At the start, the masters come first. */
  readonly nodes: readonly TopologyNode[];
  /** Stops a node at once, as a crash would. */
  kill(node: TopologyNode): Promise<void>;
  /** Starts a node again on its port, with the data and settings that it had. One that is running is killed first. */
  restart(node: TopologyNode): Promise<void>;
  /** Replaces a master by one of its replicas in good order, waits until all agree, and gives the new master. */
  failover(master?: TopologyNode): Promise<TopologyNode>;
  /** Resolves once the running nodes agree on running masters, and their replicas are in step. */
  settled(): Promise<void>;
}

export interface SentinelTopology extends Topology {
  readonly name: string;
  readonly sentinels: readonly TopologyNode[];
  /** The master that the sentinels name. */
  master(): Promise<TopologyNode>;
}

export interface ClusterTopology extends Topology {
  /** The master that serves this key. */
  masterOf(key: string | Uint8Array): Promise<TopologyNode>;
}
