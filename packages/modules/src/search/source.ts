/** Reads the keys that an index covers. It keeps no copy of them. */
import { bufferOn, parseDouble, Slice } from '@cinnabar/bytes';
import type { Bytes, Data, DatabaseView, Reply, Room } from '../api/index.ts';
import { documentType } from '../json/document.ts';
import { select } from '../json/select.ts';
import { format } from '../json/text.ts';
import { isNumber, type Json, magnitudeOf } from '../json/value.ts';
import type { Field, Location, Schema } from './schema.ts';

const BUFFER_BYTES = 200;

/** Strings for TEXT and TAG, and numbers for NUMERIC. */
export type FieldValues = readonly (string | number)[];

/** NaN if it is none. */
export function numberFrom(text: string): number {
  return parseDouble(Slice.fromText(text, 'utf8'));
}

/** For each location, what is there. Undefined if the key holds no document of the schema's kind. */
export function readLocations(
  database: DatabaseView,
  schema: Schema,
  key: Data,
  locations: readonly Location[],
  room: Room,
): Json[][] | undefined {
  if (schema.isJson) {
    const document = database.peek(documentType, key);
    return (
      document && locations.map(({ path }) => select(document.root, path!.segments, room).map(({ value }) => value))
    );
  }
  const found = locations.map((): Json[] => []);
  const isHash = database.readFields(key, fieldsOf(locations), (value, i) => {
    room.reserve(2 * value.length);
    found[i]!.push(value.toString('utf8'));
  });
  return isHash ? found : undefined;
}

/** Undefined if something there does not suit the field's type. */
export function valuesFor({ type, path }: Field, found: Json[]): FieldValues | undefined {
  const values = found
    .flat()
    .filter((value) => value !== null)
    .map((value) => {
      if (type !== 'NUMERIC')
        return typeof value === 'string' || (type === 'TAG' && typeof value === 'boolean') ? String(value) : NaN;
      if (isNumber(value)) return Number(magnitudeOf(value));
      return path === undefined ? numberFrom(value as string) : NaN;
    });
  return values.includes(NaN) ? undefined : values;
}

/** As a reply shows it: a string as it is, and anything else as JSON. */
export function textOf({ identifier }: Location, [value]: Json[], room: Room): string | undefined {
  return value === undefined || (typeof value === 'string' && identifier !== '$') ? value : format(value, room);
}

/** A hash's fields, byte for byte, or a JSON document as the field `$`. */
export function readWhole(database: DatabaseView, schema: Schema, key: Data, room: Room): Map<Reply, Reply> {
  const fields = new Map<Reply, Reply>();
  if (schema.isJson) return fields.set('$', format(database.peek(documentType, key)?.root ?? null, room));
  database.readHash(key, (field, value) => fields.set(copyOf(field, room), copyOf(value, room)));
  return fields;
}

/** What a hash has at each location, byte for byte. */
export function readBytes(
  database: DatabaseView,
  key: Data,
  locations: readonly Location[],
  room: Room,
): (Buffer | undefined)[] {
  const found: (Buffer | undefined)[] = [];
  database.readFields(key, fieldsOf(locations), (value, i) => (found[i] = copyOf(value, room)));
  return found;
}

function fieldsOf(locations: readonly Location[]): Data[] {
  return locations.map(({ field }) => field);
}

function copyOf({ view, start, length }: Bytes, room: Room): Buffer {
  room.reserve(BUFFER_BYTES + 2 * length);
  return Buffer.from(bufferOn(view, start, length));
}
