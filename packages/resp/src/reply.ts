import type { Int64, Slice } from '@cinnabar/bytes';

export type Protocol = 2 | 3;
export type Aggregate = 'array' | 'map' | 'set' | 'push';

/**
 * Where a command writes its result. The command states RESP3's types, and the sink renders them: as RESP2, RESP3 or
 * a script's values. An aggregate's header is followed by its elements. Text holds one byte a character.
 */
export interface Reply {
  /** For the few commands whose result has another shape in RESP3. */
  readonly protocol: Protocol;
  /** Nobody will read this reply, so a command that only reads may stop early. */
  readonly isDiscarding: boolean;

  ok(): void;
  status(text: string): void;
  /** `text` starts with the error's code. A command that fails throws a ReplyError instead of calling this. */
  error(text: string): void;
  integer(value: Int64): void;
  bulk(bytes: Slice): void;
  bulkText(text: string): void;
  bulkInteger(value: Int64): void;
  double(value: number): void;
  boolean(value: boolean): void;
  bigNumber(digits: string): void;
  /** Text meant for people. `format` has three letters. */
  verbatim(text: string, format?: string): void;
  null(): void;
  /** The null of a command that otherwise gives an array. */
  nullArray(): void;
  array(length: number): void;
  map(pairs: number): void;
  set(length: number): void;
  push(length: number): void;
  /** Starts an aggregate whose length is not known yet. Pass the result to `end` once its elements are written. */
  begin(): number;
  end(mark: number, kind: Aggregate, length: number): void;
}
