/** The commands that change values of one type, and pass over the others. */
import { type Bytes, CommandError, double, type Reply } from '../api/index.ts';
import { type Document, documentType } from './document.ts';
import type { Path } from './path.ts';
import { distinct, type Match, select } from './select.ts';
import {
  growing,
  type JsonCall,
  type JsonCommands,
  NO_KEY,
  noSuchPath,
  optionalPath,
  REPLY_BYTES_A_BYTE,
  readJson,
  readLastPath,
  readPath,
  writing,
  wrongType,
} from './shared.ts';
import { format } from './text.ts';
import {
  float,
  integer,
  isInteger,
  isNumber,
  type Json,
  type JsonNumber,
  magnitudeOf,
  sizeOf,
  typeNameOf,
} from './value.ts';

const OUT_OF_BOUNDS = new CommandError('ERR index out of bounds');
const OVERFLOW = new CommandError('ERR numeric overflow');
const NOT_FINITE = new CommandError('ERR result is not a number');

interface Edit<Value, Result> {
  readonly type: 'array' | 'string' | 'boolean' | 'number';
  /** Throws if the change cannot be made to all of them. */
  check?(document: Document, matches: Match[]): void;
  apply(value: Value, document: Document, match: Match): Result;
}

/** A result for each match, which is null for one of another type. */
function editAll<Value, Result>(call: JsonCall, key: Bytes, path: Path, edit: Edit<Value, Result>): (Result | null)[] {
  const document = call.write(documentType, key);
  if (document === undefined) throw NO_KEY;
  const matches = distinct(select(document.root, path.segments, call));
  const suits = ({ value }: Match): boolean =>
    edit.type === 'number' ? isNumber(value) : typeNameOf(value) === edit.type;
  const suitable = matches.filter(suits);
  if (path.isLegacy && suitable.length === 0)
    throw matches[0] ? wrongType(edit.type, matches[0].value) : noSuchPath(path);
  edit.check?.(document, suitable);
  // The deepest first, since changing an array can take those that are inside it out of the document.
  const results = new Map<Match, Result>();
  for (const match of suitable.sort((a, b) => b.depth - a.depth))
    results.set(match, edit.apply(match.value as Value, document, match));
  if (suitable.length > 0) call.changed(key);
  return matches.map((match) => results.get(match) ?? null);
}

function resultFor<Result>(path: Path, results: (Result | null)[]): Result | null | (Result | null)[] {
  return path.isLegacy ? (results.findLast((result) => result !== null) ?? null) : results;
}

function edit<Value>(call: JsonCall, key: Bytes, path: Path, change: Edit<Value, Reply>): Reply {
  return resultFor(path, editAll(call, key, path, change));
}

function insert(call: JsonCall, hasIndex: boolean): Reply {
  const { args } = call;
  const [key, path, index] = [args.bytes(), readPath(call, 1), hasIndex ? args.integer() : undefined];
  const values = Array.from({ length: args.remaining }, () => readJson(call));
  return edit<Json[]>(call, key, path, {
    type: 'array',
    check(document, matches) {
      document.checkRoom(matches, values, call);
      if (matches.some(({ value }) => Math.abs(index ?? 0) > (value as Json[]).length)) throw OUT_OF_BOUNDS;
    },
    apply(array, document) {
      document.insert(array, index ?? array.length, values);
      return array.length;
    },
  });
}

type Operator = '+' | '*';

function calculate(a: JsonNumber, operator: Operator, b: JsonNumber): JsonNumber {
  const [x, y] = [Number(magnitudeOf(a)), Number(magnitudeOf(b))];
  const rounded = operator === '+' ? x + y : x * y;
  if (!Number.isFinite(rounded)) throw NOT_FINITE;
  if (!isInteger(a) || !isInteger(b)) return float(rounded);
  if (a === x && b === y && Number.isSafeInteger(rounded)) return rounded + 0;
  const exact = integer(operator === '+' ? BigInt(a) + BigInt(b) : BigInt(a) * BigInt(b));
  if (exact === undefined) throw OVERFLOW;
  return exact;
}

function arithmetic(summary: string, operator: Operator): JsonCommands[string] {
  return {
    ...writing,
    summary,
    syntax: 'key path value:double',
    arity: 4,
    run(call) {
      const [key, path, operand] = [call.args.bytes(), readPath(call), readJson(call)];
      if (!isNumber(operand)) throw wrongType('number', operand);
      const results = editAll<JsonNumber, JsonNumber>(call, key, path, {
        type: 'number',
        check(_document, matches) {
          for (const { value } of matches) calculate(value as JsonNumber, operator, operand);
        },
        apply(value, document, match) {
          const result = calculate(value, operator, operand);
          document.replace(match, result);
          return result;
        },
      });
      if (call.protocol === 2) return format(resultFor(path, results));
      return results.map((result) =>
        result === null || isInteger(result) ? result : double(Number(magnitudeOf(result))),
      );
    },
  };
}

export const editCommands: JsonCommands = {
  'json.arrappend': {
    ...growing,
    summary: 'Appends values to each array at a path.',
    syntax: 'key [path] value...',
    arity: -3,
    run: (call) => insert(call, false),
  },
  'json.arrinsert': {
    ...growing,
    summary: 'Inserts values before an index of each array at a path.',
    syntax: 'key path index:integer value...',
    arity: -5,
    run: (call) => insert(call, true),
  },
  'json.arrpop': {
    ...writing,
    summary: 'Removes and returns an element, by default the last, of each array at a path.',
    syntax: 'key [path [index:integer]]',
    arity: -2,
    run(call) {
      const { args } = call;
      const [key, path, index] = [args.bytes(), readPath(call), args.remaining > 0 ? args.integer() : -1];
      args.end();
      const placeIn = ({ length }: Json[]) => (index < 0 ? Math.max(0, length + index) : Math.min(index, length - 1));
      return edit<Json[]>(call, key, path, {
        type: 'array',
        check(_document, matches) {
          const popped = matches.map(({ value }) => (value as Json[])[placeIn(value as Json[])] ?? null);
          call.reserve(REPLY_BYTES_A_BYTE * sizeOf(popped));
        },
        apply(array, document) {
          const at = placeIn(array);
          return array.length === 0 ? null : format(document.cut(array, at, at + 1)[0]!);
        },
      });
    },
  },
  'json.arrtrim': {
    ...writing,
    summary: 'Keeps only an inclusive range of each array at a path.',
    syntax: 'key path start:integer stop:integer',
    arity: 5,
    run(call) {
      const { args } = call;
      const [key, path, start, stop] = [args.bytes(), readPath(call), args.integer(), args.integer()];
      return edit<Json[]>(call, key, path, {
        type: 'array',
        apply(array, document) {
          const { length } = array;
          const place = (index: number): number => (index < 0 ? Math.max(0, length + index) : index);
          document.cut(array, place(stop) + 1, length);
          document.cut(array, 0, place(start));
          return array.length;
        },
      });
    },
  },
  'json.strappend': {
    ...growing,
    summary: 'Appends a JSON string to each string at a path.',
    syntax: 'key [path] value',
    arity: -3,
    run(call) {
      const [key, path, suffix] = [call.args.bytes(), readPath(call, 1), readJson(call)];
      call.args.end();
      if (typeof suffix !== 'string') throw wrongType('string', suffix);
      return edit<string>(call, key, path, {
        type: 'string',
        check: (document, matches) => document.checkRoom(matches, suffix, call),
        apply(text, document, match) {
          document.replace(match, text + suffix);
          return Buffer.byteLength(match.value as string);
        },
      });
    },
  },
  'json.toggle': {
    ...writing,
    ...optionalPath,
    summary: 'Flips each boolean at a path.',
    run(call) {
      const [key, path] = [call.args.bytes(), readLastPath(call)];
      return edit<boolean>(call, key, path, {
        type: 'boolean',
        apply(value, document, match) {
          document.replace(match, !value);
          return path.isLegacy ? String(!value) : Number(!value);
        },
      });
    },
  },
  'json.numincrby': arithmetic('Adds to each number at a path.', '+'),
  'json.nummultby': arithmetic('Multiplies each number at a path.', '*'),
};
