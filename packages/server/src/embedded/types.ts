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
