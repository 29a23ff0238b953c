import { type Call, type CommandDefinition, CommandError } from '../api/index.ts';
import { type Document, documentType } from './document.ts';
import type { Path, PathCache } from './path.ts';
import { JsonParser } from './text.ts';
import { type Json, typeNameOf } from './value.ts';

export type JsonCall = Call<PathCache>;
export type JsonCommands = Record<string, CommandDefinition<PathCache>>;

export const NO_KEY = new CommandError("ERR could not perform this operation on a key that doesn't exist");

/** A small number takes one slot in a document, and several objects while a reply is built. */
export const REPLY_BYTES_A_BYTE = 12;

export const reading = { access: 'read', keys: { first: 1 }, category: 'json' } as const;
export const writing = { ...reading, access: 'write', isDeterministic: true } as const;
export const growing = { ...writing, access: 'grow' } as const;
export const optionalPath = { syntax: 'key [path]', arity: -2 } as const;

/** The document whose key is the next argument. */
export function readDocument(call: JsonCall): Document | undefined {
  return call.read(documentType, call.args.bytes());
}

/** The next argument, or the root if no more than `following` are left. */
export function readPath({ args, state }: JsonCall, following = 0): Path {
  return state.get(args.remaining > following ? args.text() : '.');
}

/** Like `readPath`, for the last argument. */
export function readLastPath(call: JsonCall): Path {
  const path = readPath(call);
  call.args.end();
  return path;
}

export function readJson(call: JsonCall): Json {
  return new JsonParser(call.args.text(), call).whole();
}

export function noSuchPath({ text }: Path): CommandError {
  return new CommandError(`ERR Path '${text}' does not exist`);
}

export function wrongType(expected: string, found: Json): CommandError {
  return new CommandError(`WRONGTYPE wrong type of path value - expected ${expected} but found ${typeNameOf(found)}`);
}
