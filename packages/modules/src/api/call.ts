import type { Bytes, CommandError, Data } from './reply.ts';
import type { DatabaseView, ValueType } from './value-type.ts';

/** Reads a command's arguments from left to right. A missing or malformed one fails the command. */
export interface Arguments {
  /** Where the next argument is; the command's name is at 0. */
  position: number;
  readonly remaining: number;
  bytes(): Bytes;
  /** Must be UTF-8. */
  text(): string;
  /** In upper case, for a `switch`. */
  keyword(): string;
  /** Passes over the next argument if it is `keyword`, which is in lower case, in any letter case. */
  accept(keyword: string): boolean;
  integer(min?: number, max?: number, error?: CommandError): number;
  /** May be infinite, but never NaN. */
  number(error?: CommandError): number;
  /** Fails, naming the next argument, if there is one. */
  end(): void;
}

export interface Room {
  /**
   * Fails the command if Node's heap has no room for about so many more bytes; running out would end the process. It is
   * cheap. Call it before any change, or piece by piece, when the size of what you build is up to the user.
   */
  reserve(bytes: number): void;
}

/** What a command's handler is given. It is good until the handler returns. */
export interface Call<State = undefined> extends Room {
  readonly args: Arguments;
  /** What the module's `start` returned. */
  readonly state: State;
  /** Milliseconds since the epoch. It stands still during the command. */
  readonly now: number;
  readonly protocol: 2 | 3;
  /** Whether there is an AOF or a replica, for a handler that would have to work to call `propagate`. */
  readonly isPropagating: boolean;
  readonly database: DatabaseView;
  /** A key's value, which must not be changed. Fails with WRONGTYPE if the key holds something else. */
  read<Value>(type: ValueType<Value, never>, key: Data): Value | undefined;
  /** Like `read`, for a value that may be changed. Call `changed` if it was. */
  write<Value>(type: ValueType<Value, never>, key: Data): Value | undefined;
  /** Gives the key a new value in place of any that it has, with no expiry. Call `changed` afterwards. */
  create<Value>(type: ValueType<Value, never>, key: Data, value: Value): Value;
  /** Tells WATCH, caches, notifications, the AOF and replicas. The event is the command's name unless given. */
  changed(key: Data, event?: string): void;
  /** Deletes a key of any type, and returns whether there was one. */
  delete(key: Data): boolean;
  /** Sets when an existing key expires, in milliseconds since the epoch. */
  expireAt(key: Data, deadline: number): void;
  /** Sends a command to the AOF and replicas, in place of what they would get for this call. */
  propagate(words: readonly Data[]): void;
}
