import { Slice } from '@cinnabar/bytes';
import type { Reply } from './reply.ts';

/** A status line rather than a bulk string. */
export class Status {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** An object or a Map is a map, less its undefined members. A number is an integer unless it has a fraction. */
export type ReplyValue =
  | string
  | number
  | bigint
  | null
  | Slice
  | Status
  | readonly ReplyValue[]
  | ReadonlySet<ReplyValue>
  | ReadonlyMap<ReplyValue, ReplyValue>
  | { readonly [name: string]: ReplyValue | undefined };

/** Replies with a whole structure at once, for commands where clarity matters more than allocation. */
export function writeValue(reply: Reply, value: ReplyValue): void {
  if (value === null) reply.null();
  else if (typeof value === 'string') reply.bulkText(value);
  else if (typeof value === 'number' && !Number.isInteger(value)) reply.double(value);
  else if (typeof value !== 'object') reply.integer(value);
  else if (value instanceof Slice) reply.bulk(value);
  else if (value instanceof Status) reply.status(value.text);
  else if (Array.isArray(value)) {
    reply.array(value.length);
    for (const element of value) writeValue(reply, element);
  } else if (value instanceof Set) {
    reply.set(value.size);
    for (const element of value) writeValue(reply, element);
  } else writeMap(reply, value);
}

function writeMap(reply: Reply, map: object): void {
  const pairs = map instanceof Map ? [...map] : Object.entries(map).filter((pair) => pair[1] !== undefined);
  reply.map(pairs.length);
  for (const pair of pairs) {
    writeValue(reply, pair[0]);
    writeValue(reply, pair[1]);
  }
}
