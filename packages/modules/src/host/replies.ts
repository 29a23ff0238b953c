/** A reply cannot be taken back once it is begun, so what a module returns is checked whole before any is written. */
import { INT64_MAX, INT64_MIN, Slice } from '@cinnabar/bytes';
import type { Reply as ReplySink } from '@cinnabar/resp';
import { type MarkedReply, REPLY_KIND, type Reply } from '../api/index.ts';
import { toByteString } from './data.ts';

/** Enough for the deepest JSON document, and it stops a reply that contains itself. */
const DEEPEST_REPLY = 512;

export function isMarked(value: unknown): value is MarkedReply {
  return typeof value === 'object' && value !== null && REPLY_KIND in value;
}

function elementsOf(value: object): readonly Reply[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Set) return [...value];
  return (value instanceof Map ? [...value] : Object.entries(value)).flat(1);
}

export function checkReply(value: unknown, depth = 0): void {
  if (typeof value === 'boolean' || typeof value === 'number' || typeof value === 'string' || value === null) return;
  if (typeof value === 'bigint') return;
  if (typeof value !== 'object') throw new TypeError(`a reply cannot be ${typeof value}`);
  if (isMarked(value)) {
    if (value[REPLY_KIND] === 'double' ? typeof value.value === 'number' : typeof value.message === 'string') return;
    throw new TypeError(`a reply has a malformed ${value[REPLY_KIND]}`);
  }
  if (value instanceof Slice || value instanceof Uint8Array) return;
  if (value instanceof Promise) {
    // Left unhandled, its rejection would end the process.
    value.catch(() => {});
    throw new TypeError('a command cannot be asynchronous');
  }
  if (depth === DEEPEST_REPLY) throw new TypeError('a reply is nested too deeply');
  for (const element of elementsOf(value)) checkReply(element, depth + 1);
}

export function writeReply(sink: ReplySink, value: Reply): void {
  if (typeof value === 'boolean') sink.boolean(value);
  else if (typeof value === 'number') Number.isSafeInteger(value) ? sink.integer(value + 0) : sink.double(value);
  else if (typeof value === 'string') sink.bulkText(toByteString(value));
  else if (value === null) sink.null();
  else if (typeof value === 'object') writeObject(sink, value);
  else if (value >= INT64_MIN && value <= INT64_MAX) sink.integer(value);
  else sink.bigNumber(String(value));
}

function writeObject(sink: ReplySink, value: object): void {
  if (isMarked(value)) {
    if (value[REPLY_KIND] === 'double') sink.double(value.value);
    else if (value[REPLY_KIND] === 'error') sink.error(toByteString(value.message));
    else sink.status(toByteString(value.message));
  } else if (value instanceof Slice) sink.bulk(value);
  else if (value instanceof Uint8Array) sink.bulk(Slice.of(value));
  else {
    const elements = elementsOf(value);
    if (Array.isArray(value)) sink.array(elements.length);
    else if (value instanceof Set) sink.set(elements.length);
    else sink.map(elements.length / 2);
    for (const element of elements) writeReply(sink, element);
  }
}
