/** A window on bytes that belong to the server. It is good until the command, or the listener, returns. */
export interface Bytes {
  readonly view: DataView;
  readonly start: number;
  readonly length: number;
  toString(encoding: 'utf8' | 'latin1' | 'hex' | 'base64'): string;
}

/** A string stands for its UTF-8. */
export type Data = Bytes | Uint8Array | string;

/** A module may bring its own copy of this file, so the server goes by this mark and never by `instanceof`. */
export const REPLY_KIND: unique symbol = Symbol.for('cinnabar.reply');

export type MarkedReply =
  | { readonly [REPLY_KIND]: 'status' | 'error'; readonly message: string }
  | { readonly [REPLY_KIND]: 'double'; readonly value: number };

/** Throw one to fail a command, or return one inside an array. The message starts with a code, such as ERR. */
export class CommandError {
  readonly [REPLY_KIND] = 'error' as const;
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

/**
 * What a command returns, in RESP3's terms; a RESP2 client or a script gets the nearest form. A whole number is an
 * integer, and an object or a Map is a map.
 */
export type Reply =
  | null
  | boolean
  | number
  | bigint
  | Data
  | MarkedReply
  | readonly Reply[]
  | ReadonlySet<Reply>
  | ReadonlyMap<Reply, Reply>
  | { readonly [name: string]: Reply };

export function status(message: string): MarkedReply {
  return { [REPLY_KIND]: 'status', message };
}

/** A number that is sent as a double even when it is whole. */
export function double(value: number): MarkedReply {
  return { [REPLY_KIND]: 'double', value };
}

export const OK: MarkedReply = status('OK');
