import { CommandError, double, type Reply, status } from '../api/index.ts';
import { type Document, documentType } from './document.ts';
import type { Path } from './path.ts';
import { select } from './select.ts';
import {
  type JsonCall,
  type JsonCommands,
  NO_KEY,
  noSuchPath,
  optionalPath,
  REPLY_BYTES_A_BYTE,
  readDocument,
  reading,
  readJson,
  readLastPath,
  readPath,
  wrongType,
} from './shared.ts';
import { COMPACT, format, type Layout } from './text.ts';
import { equals, isContainer, isInteger, isNumber, type Json, magnitudeOf, sizeOf, typeNameOf } from './value.ts';

const LONGEST_LAYOUT_TEXT = 64;
const MOST_REPEATED_BYTES = 2 ** 27;

function valuesAt(call: JsonCall, document: Document, { segments }: Path, areRepliedWhole = true): Json[] {
  const values = select(document.root, segments, call).map(({ value }) => value);
  if (areRepliedWhole) checkReplySize(document, values);
  return values;
}

/** A path can name a value many times over, and so ask for a reply that no memory holds. */
function checkReplySize(document: Document, values: readonly Json[]): void {
  if (values.length < 2) return;
  let left = document.bytes + MOST_REPEATED_BYTES;
  for (const value of values) {
    left -= sizeOf(value);
    if (left < 0) throw new CommandError('ERR the paths repeat more than 128 MB of the document');
  }
}

function resultAt(call: JsonCall, document: Document, path: Path, isLegacy = path.isLegacy): Json {
  const values = valuesAt(call, document, path);
  if (isLegacy && values.length === 0) throw noSuchPath(path);
  return isLegacy ? values[0]! : values;
}

function readLayoutText({ args }: JsonCall): string {
  const text = args.text();
  if (text.length <= LONGEST_LAYOUT_TEXT) return text;
  throw new CommandError(`ERR INDENT, NEWLINE and SPACE take at most ${LONGEST_LAYOUT_TEXT} characters`);
}

function get(call: JsonCall): Reply {
  const { args } = call;
  const key = args.bytes();
  const paths: Path[] = [];
  let layout: Layout = COMPACT;
  while (args.remaining > 0) {
    if (args.accept('noescape')) continue;
    if (args.remaining === 1) paths.push(readPath(call));
    else if (args.accept('indent')) layout = { ...layout, indent: readLayoutText(call) };
    else if (args.accept('newline')) layout = { ...layout, newline: readLayoutText(call) };
    else if (args.accept('space')) layout = { ...layout, space: readLayoutText(call) };
    else paths.push(readPath(call));
  }
  const document = call.read(documentType, key);
  if (document === undefined) return null;
  if (paths.length < 2)
    return format(paths.length === 0 ? document.root : resultAt(call, document, paths[0]!), call, layout);
  const areLegacy = paths.every(({ isLegacy }) => isLegacy);
  const results = new Map(paths.map((path) => [path.text, resultAt(call, document, path, areLegacy)]));
  checkReplySize(document, [...results.values()]);
  return format(results, call, layout);
}

interface Question {
  /** The type that `answer` needs, for the error. */
  readonly about: string;
  /** Undefined for a value of another type. */
  answer(value: Json): Reply | undefined;
  /** A legacy path that names nothing gives a null, not an error. */
  readonly isLenient?: boolean;
}

function ask(
  call: JsonCall,
  document: Document | undefined,
  path: Path,
  { about, answer, isLenient }: Question,
): Reply {
  if (document === undefined && !path.isLegacy) throw NO_KEY;
  if (document === undefined) return null;
  const values = valuesAt(call, document, path, answer === toResp || answer === sizeOf);
  if (answer === toResp) for (const value of values) call.reserve(REPLY_BYTES_A_BYTE * sizeOf(value));
  if (!path.isLegacy) return values.map((value) => answer(value) ?? null);
  if (values.length === 0 && !isLenient) throw noSuchPath(path);
  const reply = values.length === 0 ? null : answer(values[0]!);
  if (reply === undefined) throw wrongType(about, values[0]!);
  return reply;
}

function questionCommand(summary: string, question: Question): JsonCommands[string] {
  return {
    ...reading,
    ...optionalPath,
    summary,
    run: (call) => ask(call, readDocument(call), readLastPath(call), question),
  };
}

function toResp(value: Json): Reply {
  if (typeof value === 'boolean') return status(String(value));
  if (isNumber(value)) return isInteger(value) ? value : double(Number(magnitudeOf(value)));
  if (!isContainer(value)) return value;
  if (Array.isArray(value)) return [status('['), ...value.map(toResp)];
  return [status('{'), ...[...value].flatMap(([name, member]) => [name, toResp(member)])];
}

function indexIn(array: Json[], wanted: Json, start: number, stop: number): number {
  const end = stop > 0 ? Math.min(stop, array.length) : array.length + stop;
  for (let i = start < 0 ? Math.max(0, array.length + start) : start; i < end; i++)
    if (equals(wanted, array[i])) return i;
  return -1;
}

export const readCommands: JsonCommands = {
  'json.get': {
    ...reading,
    summary: 'Returns what the paths name in a document, as JSON.',
    syntax: 'key [INDENT indent] [NEWLINE newline] [SPACE space] [path...]',
    arity: -2,
    run: get,
  },
  'json.mget': {
    ...reading,
    summary: 'Returns what a path names in each document, as JSON.',
    syntax: 'key... path',
    arity: -3,
    keys: { first: 1, last: -2 },
    run(call) {
      const { args, database } = call;
      const keys = Array.from({ length: args.remaining - 1 }, () => args.bytes());
      const path = readPath(call);
      return keys.map((key) => {
        const document = database.peek(documentType, key) && call.read(documentType, key);
        const values = document && valuesAt(call, document, path);
        const result = path.isLegacy ? values?.[0] : values;
        return result === undefined ? null : format(result, call);
      });
    },
  },
  'json.type': {
    ...reading,
    ...optionalPath,
    summary: 'Tells the type of each value at a path.',
    run(call) {
      const [document, path] = [readDocument(call), readLastPath(call)];
      const reply = document ? ask(call, document, path, { about: 'any', answer: typeNameOf, isLenient: true }) : null;
      return call.protocol === 3 ? [reply] : reply;
    },
  },
  'json.strlen': questionCommand('Tells the length in bytes of each string at a path.', {
    about: 'string',
    answer: (value) => (typeof value === 'string' ? Buffer.byteLength(value) : undefined),
  }),
  'json.arrlen': questionCommand('Tells the length of each array at a path.', {
    about: 'array',
    answer: (value) => (Array.isArray(value) ? value.length : undefined),
  }),
  'json.objlen': questionCommand('Counts the members of each object at a path.', {
    about: 'object',
    answer: (value) => (value instanceof Map ? value.size : undefined),
    isLenient: true,
  }),
  'json.objkeys': questionCommand('Lists the keys of each object at a path.', {
    about: 'object',
    answer: (value) => (value instanceof Map ? [...value.keys()] : undefined),
    isLenient: true,
  }),
  'json.resp': {
    ...reading,
    ...optionalPath,
    summary: "Returns each value at a path in the protocol's own types.",
    run(call) {
      const [document, path] = [readDocument(call), readLastPath(call)];
      return document ? ask(call, document, path, { about: 'any', answer: toResp }) : null;
    },
  },
  'json.arrindex': {
    ...reading,
    summary: 'Finds a value in each array at a path, or gives -1. A `stop` of 0 is the end.',
    syntax: 'key path value [start:integer [stop:integer]]',
    arity: -4,
    run(call) {
      const { args } = call;
      const [document, path, wanted] = [readDocument(call), readPath(call), readJson(call)];
      const [start, stop] = [args.remaining > 0 ? args.integer() : 0, args.remaining > 0 ? args.integer() : 0];
      args.end();
      if (document === undefined) throw NO_KEY;
      const answer = (value: Json) => (Array.isArray(value) ? indexIn(value, wanted, start, stop) : undefined);
      return ask(call, document, path, { about: 'array', answer });
    },
  },
  'json.debug': {
    ...reading,
    summary: 'Estimates the memory of each value at a path, in bytes.',
    syntax: '(MEMORY key) [path]',
    arity: -3,
    keys: { first: 2 },
    run(call) {
      if (!call.args.accept('memory')) call.args.end();
      const [document, path] = [readDocument(call), readLastPath(call)];
      if (document === undefined) return path.isLegacy ? 0 : [];
      return ask(call, document, path, { about: 'any', answer: sizeOf });
    },
  },
};
