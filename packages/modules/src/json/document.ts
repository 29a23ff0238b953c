import { CommandError, defineType, type Room, type ValueReader, type ValueWriter } from '../api/index.ts';
import type { PathCache } from './path.ts';
import { Match } from './select.ts';
import {
  clone,
  DEEPEST_NESTING,
  depthOf,
  float,
  integer,
  isContainer,
  type Json,
  type JsonObject,
  sizeOf,
  sizeOfName,
  TOO_DEEP,
  WholeFloat,
} from './value.ts';

const LARGEST_DOCUMENT = 2 ** 29;
const TOO_LARGE = new CommandError('ERR a document cannot take more than 512 MB');

/** Every change goes through here, which keeps the size up to date at a cost that depends only on what changed. */
export class Document {
  root: Json;
  bytes: number;

  constructor(root: Json) {
    this.root = root;
    this.bytes = sizeOf(root);
  }

  /** A client's new document. */
  static of(root: Json): Document {
    const document = new Document(root);
    if (document.bytes > LARGEST_DOCUMENT) throw TOO_LARGE;
    return document;
  }

  /** Throws unless `value` can be put `levelsBelow` each of `places`. Call it before any change. */
  checkRoom(places: readonly Match[], value: Json, room: Room, levelsBelow = 0): void {
    const depth = depthOf(value) + levelsBelow;
    if (depth > 0 && places.some((place) => place.depth + depth > DEEPEST_NESTING)) throw TOO_DEEP;
    const addedBytes = places.length * sizeOf(value);
    if (this.bytes + addedBytes > LARGEST_DOCUMENT) throw TOO_LARGE;
    room.reserve(addedBytes);
  }

  replace(match: Match, value: Json): void {
    const container = match.parent?.value;
    this.bytes += sizeOf(value) - sizeOf(match.value);
    match.value = value;
    if (container instanceof Map) container.set(match.key as string, value);
    else if (Array.isArray(container)) container[match.key as number] = value;
    else this.root = value;
  }

  /** The object must not have such a member. */
  add(object: Match, name: string, value: Json): Match {
    (object.value as JsonObject).set(name, value);
    this.bytes += sizeOfName(name) + sizeOf(value);
    return new Match(value, object, name);
  }

  /** None may be the root, or be inside another. */
  remove(matches: readonly Match[]): void {
    const gaps = new Map<Json[], Set<number>>();
    for (const { value, parent, key } of matches) {
      const container = parent!.value as Json[] | JsonObject;
      this.bytes -= sizeOf(value) + (typeof key === 'string' ? sizeOfName(key) : 0);
      if (container instanceof Map) container.delete(key as string);
      else gaps.set(container, (gaps.get(container) ?? new Set<number>()).add(key as number));
    }
    for (const [array, indexes] of gaps) {
      let kept = [...indexes].reduce((a, b) => Math.min(a, b));
      for (let i = kept; i < array.length; i++) if (!indexes.has(i)) array[kept++] = array[i]!;
      array.length = kept;
    }
  }

  insert(array: Json[], index: number, values: readonly Json[]): void {
    const tail = array.splice(index);
    for (const value of values) {
      array.push(clone(value));
      this.bytes += sizeOf(value);
    }
    for (const element of tail) array.push(element);
  }

  cut(array: Json[], start: number, end: number): Json[] {
    const removed = array.splice(start, end - start);
    for (const element of removed) this.bytes -= sizeOf(element);
    return removed;
  }

  /** RFC 7396. */
  merge(match: Match, patch: Json): void {
    if (!(patch instanceof Map)) return this.replace(match, clone(patch));
    if (!(match.value instanceof Map)) this.replace(match, new Map());
    for (const [name, change] of patch) {
      const current = (match.value as JsonObject).get(name);
      const member = current === undefined ? this.add(match, name, null) : new Match(current, match, name);
      if (change === null) this.remove([member]);
      else this.merge(member, change);
    }
  }
}

/** What starts each saved value. A container's is followed by its length. */
const enum Saved {
  Null,
  False,
  True,
  Number,
  WholeFloat,
  LargeInteger,
  String,
  Array,
  Object,
}

function save(value: Json, writer: ValueWriter): void {
  if (value === null || typeof value === 'boolean')
    writer.number(value === null ? Saved.Null : Saved.False + Number(value));
  else if (typeof value === 'number' || value instanceof WholeFloat) {
    writer.number(typeof value === 'number' ? Saved.Number : Saved.WholeFloat);
    writer.number(typeof value === 'number' ? value : value.value);
  } else if (!isContainer(value)) {
    writer.number(typeof value === 'string' ? Saved.String : Saved.LargeInteger);
    writer.data(String(value));
  } else {
    writer.number(Array.isArray(value) ? Saved.Array : Saved.Object);
    writer.number(Array.isArray(value) ? value.length : value.size);
    for (const [key, child] of value.entries()) {
      if (typeof key === 'string') writer.data(key);
      save(child, writer);
    }
  }
}

function loadNumber(kind: Saved, reader: ValueReader): Json {
  const value = kind === Saved.LargeInteger ? integer(BigInt(reader.text().slice(0, 21))) : reader.number();
  if (value === undefined || (typeof value === 'number' && !Number.isFinite(value)))
    throw new RangeError('a number is out of range');
  return typeof value === 'number' && (kind === Saved.WholeFloat || !Number.isSafeInteger(value))
    ? float(value)
    : value;
}

function load(reader: ValueReader, depth: number): Json {
  const kind: Saved = reader.integer(Saved.Null, depth < DEEPEST_NESTING ? Saved.Object : Saved.String);
  if (kind <= Saved.True) return kind === Saved.Null ? null : kind === Saved.True;
  if (kind <= Saved.LargeInteger) return loadNumber(kind, reader);
  if (kind === Saved.String) return reader.text();
  const container: Json[] | JsonObject = kind === Saved.Array ? [] : new Map();
  for (let left = reader.integer(0, Infinity); left > 0; left--) {
    if (Array.isArray(container)) container.push(load(reader, depth + 1));
    else container.set(reader.text(), load(reader, depth + 1));
  }
  return Array.isArray(container) ? container.slice() : container;
}

export const documentType = defineType<Document, PathCache>({
  name: 'ReJSON-RL',
  version: 1,
  save: ({ root }, writer) => save(root, writer),
  load: (reader) => new Document(load(reader, 0)),
  size: ({ bytes }) => bytes,
  copy: ({ root }) => new Document(clone(root)),
});
