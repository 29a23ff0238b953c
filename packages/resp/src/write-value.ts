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
  else for (const element of openAggregate(reply, value)) writeValue(reply, element);
}

function openAggregate(reply: Reply, value: object): Iterable<ReplyValue> {
  if (Array.isArray(value)) reply.array(value.length);
  else if (value instanceof Set) reply.set(value.size);
  else {
    const pairs =
      value instanceof Map ? [...value] : Object.entries(value).filter(([, member]) => member !== undefined);
    reply.map(pairs.length);
    return pairs.flat();
  }
  return value;
}
