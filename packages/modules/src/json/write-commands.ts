/** The commands that put values in a document, or take them out, whatever their types. */
import { type Bytes, CommandError, OK } from '../api/index.ts';
import { Document, documentType } from './document.ts';
import type { Path } from './path.ts';
import { distinct, type Match, outermost, select } from './select.ts';
import {
  growing,
  type JsonCall,
  type JsonCommands,
  NO_KEY,
  optionalPath,
  readJson,
  readLastPath,
  readPath,
  writing,
} from './shared.ts';
import { clone, isNumber, type Json, magnitudeOf } from './value.ts';

const NOT_AT_ROOT = new CommandError('ERR new objects must be created at the root');
const OUT_OF_RANGE = new CommandError('ERR array index out of range');

/** For a path that names nothing yet: adds its last name, as a null, to the objects that the rest of it names. */
function addMembers(call: JsonCall, document: Document, { segments }: Path, value: Json): Match[] {
  const { selectors, descends } = segments.at(-1)!;
  const [selector] = selectors;
  if (descends || selectors.length > 1) return [];
  const parents = distinct(select(document.root, segments.slice(0, -1), call));
  if (selector?.kind === 'index' && parents.some((parent) => Array.isArray(parent.value))) throw OUT_OF_RANGE;
  if (selector?.kind !== 'name') return [];
  const objects = parents.filter((parent) => parent.value instanceof Map);
  document.checkRoom(objects, value, call, 1);
  return objects.map((object) => document.add(object, selector.name, null));
}

/** Returns whether anything was set. */
function set(call: JsonCall, key: Bytes, path: Path, value: Json, condition?: 'nx' | 'xx'): boolean {
  const document = call.write(documentType, key);
  if (document === undefined) {
    if (condition === 'xx') return false;
    if (path.segments.length > 0) throw NOT_AT_ROOT;
    call.create(documentType, key, Document.of(value));
  } else {
    const found = outermost(select(document.root, path.segments, call));
    if (condition === (found.length > 0 ? 'nx' : 'xx')) return false;
    document.checkRoom(found, value, call);
    const places = found.length > 0 ? found : addMembers(call, document, path, value);
    if (places.length === 0) return false;
    for (let i = 0; i < places.length; i++) document.replace(places[i]!, i === 0 ? value : clone(value));
  }
  call.changed(key, 'json.set');
  return true;
}

function emptied(value: Json): Json | undefined {
  if (Array.isArray(value)) return value.length > 0 ? [] : undefined;
  if (value instanceof Map) return value.size > 0 ? new Map() : undefined;
  return isNumber(value) && magnitudeOf(value) !== 0 ? 0 : undefined;
}

const remove: JsonCommands[string] = {
  ...writing,
  ...optionalPath,
  summary: 'Deletes the values at a path, and counts them. Deleting the root deletes the key.',
  run(call) {
    const [key, { segments }] = [call.args.bytes(), readLastPath(call)];
    const document = call.write(documentType, key);
    if (document === undefined) return 0;
    if (segments.length === 0) return Number(call.delete(key));
    const matches = outermost(select(document.root, segments, call));
    document.remove(matches);
    if (matches.length > 0) call.changed(key, 'json.del');
    return matches.length;
  },
};

export const writeCommands: JsonCommands = {
  'json.set': {
    ...growing,
    summary: 'Replaces the values at a path, or adds a member to an object.',
    syntax: 'key path value [NX | XX]',
    arity: -4,
    run(call) {
      const { args } = call;
      const [key, path, value] = [args.bytes(), readPath(call), readJson(call)];
      const condition = args.accept('nx') ? 'nx' : args.accept('xx') ? 'xx' : undefined;
      args.end();
      return set(call, key, path, value, condition) ? OK : null;
    },
  },
  'json.mset': {
    ...growing,
    summary: 'Does several JSON.SETs at once.',
    syntax: '(key path value)...',
    arity: -4,
    keys: { first: 1, last: -1, step: 3 },
    run(call) {
      const changes: [Bytes, Path, Json][] = [];
      while (call.args.remaining > 0) changes.push([call.args.bytes(), readPath(call), readJson(call)]);
      for (const [key, { segments }, value] of changes) {
        const document = call.write(documentType, key);
        if (document === undefined && segments.length > 0) throw NOT_AT_ROOT;
        document?.checkRoom(select(document.root, segments, call), value, call);
      }
      for (const change of changes) set(call, ...change);
      return OK;
    },
  },
  'json.merge': {
    ...growing,
    summary: 'Applies a merge patch (RFC 7396) to the values at a path.',
    syntax: 'key path value',
    arity: 4,
    run(call) {
      const [key, path, patch] = [call.args.bytes(), readPath(call), readJson(call)];
      const existing = call.write(documentType, key);
      if (existing === undefined && path.segments.length > 0) throw NOT_AT_ROOT;
      const document = existing ?? new Document(null);
      const found = outermost(select(document.root, path.segments, call));
      document.checkRoom(found, patch, call);
      const places = found.length > 0 || patch === null ? found : addMembers(call, document, path, patch);
      if (places.length === 0) return patch === null ? OK : null;
      if (patch === null && path.segments.length > 0) document.remove(places);
      else for (const place of places) document.merge(place, patch);
      if (existing === undefined) call.create(documentType, key, document);
      call.changed(key);
      return OK;
    },
  },
  'json.del': remove,
  'json.forget': { ...remove, summary: 'The same as JSON.DEL.' },
  'json.clear': {
    ...writing,
    ...optionalPath,
    summary: 'Empties the arrays and objects at a path, zeroes the numbers, and counts those that changed.',
    run(call) {
      const [key, { segments }] = [call.args.bytes(), readLastPath(call)];
      const document = call.write(documentType, key);
      if (document === undefined) throw NO_KEY;
      const matches = outermost(select(document.root, segments, call)).filter(
        ({ value }) => emptied(value) !== undefined,
      );
      for (const match of matches) document.replace(match, emptied(match.value)!);
      if (matches.length > 0) call.changed(key);
      return matches.length;
    },
  },
};
