/**
 * A hash whose fields have deadlines has five layouts. Times are in milliseconds, and we write the third.
 *
 *   Redis 22    count | (deadline or 0, field, value)...
 *   Redis 23    a listpack of (field, value, deadline or 0)...
 *   Redis 24    earliest i64 | count | (1 + deadline - earliest or 0, field, value)...
 *   Redis 25    earliest i64 | as 23
 *   Valkey 22   count | (field, value, deadline i64 or -1)...
 *
 * A field that is overdue is loaded like any other, and then expires as usual, which tells the replicas.
 */
import { type Int64, Slice } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import { type HashValue, LATEST_FIELD_DEADLINE, NO_DEADLINE, Type } from '@cinnabar/keyspace';
import { FIRST_ELEMENT, HashTable, isSurelyDistinct, Listpack } from '@cinnabar/structures';
import type { ValueCodec } from '../codec.ts';
import { Digest } from '../digest.ts';
import { COMMON_VERSION, FIELD_TTL_VERSION, RdbError, RdbType } from '../format.ts';
import type { RdbReader } from '../reader.ts';
import { saveTable } from '../remainders.ts';
import type { RdbWriter } from '../writer.ts';
import { readZipmap } from '../zipmap.ts';
import { countGroups, readEach, readListpack, readZiplist, roomFor } from './packed.ts';

type Fields = HashValue['fields'];

const VALKEY_NO_DEADLINE = -1;

function loadFields(
  hash: HashValue,
  count: number,
  read: (index: number) => void,
  reader?: RdbReader,
): Job | undefined {
  hash.initialize();
  hash.prepareFor(count);
  if (hash.encodingName === 'hashtable')
    new HashTable(hash.ref.arena, 0).open(hash.ref.payload).reserve(roomFor(count, reader));
  return readEach(count, read, reader);
}

function addField(hash: HashValue, field: Slice, value: Slice, deadline = NO_DEADLINE): void {
  if (!hash.set(field, value)) throw new RdbError('a hash has a field twice');
  if (deadline === NO_DEADLINE) return;
  hash.allowDeadlines();
  hash.setDeadline(hash.placeOf(field), field, deadline);
}

function checkedDeadline(deadline: Int64 | undefined): number {
  if (deadline !== undefined && deadline >= 0 && deadline <= LATEST_FIELD_DEADLINE) return Number(deadline);
  throw new RdbError('the expiry of a field is out of range');
}

function loadStrings(hash: HashValue, strings: Slice[]): Job | undefined {
  return loadFields(hash, strings.length / 2, (i) => addField(hash, strings[i * 2]!, strings[i * 2 + 1]!));
}

function loadListpack(bytes: Slice, hash: HashValue, hasDeadlines: boolean): Job | undefined {
  const stride = hasDeadlines ? 3 : 2;
  const count = countGroups(bytes, stride);
  if (!hasDeadlines && isSurelyDistinct(bytes, count, stride)) return void hash.adopt(bytes);
  const pack = new Listpack(hash.ref.arena).openBytes(bytes.view, bytes.start);
  let at = FIRST_ELEMENT;
  return loadFields(hash, count, () => {
    const deadline = hasDeadlines ? checkedDeadline(pack.readInteger(pack.skip(at, 2))) : NO_DEADLINE;
    addField(hash, pack.read(at), pack.readOther(pack.next(at)), deadline);
    at = pack.skip(at, stride);
  });
}

function loadTable(rdbType: RdbType, reader: RdbReader, hash: HashValue): Job | undefined {
  const base = rdbType === RdbType.HashWithTtls ? Number(reader.int64()) - 1 : 0;
  const startsWithDeadline = rdbType === RdbType.HashWithTtls || rdbType === RdbType.HashWithTtlsPreview;
  const field = new Slice();
  const value = new Slice();
  const count = reader.size();
  const readField = (): void => {
    reader.beginElement();
    const offset = startsWithDeadline ? reader.size() : 0;
    reader.string(field);
    reader.string(value);
    if (rdbType === RdbType.ValkeyHashWithTtls) addField(hash, field, value, readValkeyDeadline(reader));
    else addField(hash, field, value, offset === 0 ? NO_DEADLINE : checkedDeadline(base + offset));
  };
  return loadFields(hash, count, readField, reader);
}

/** Valkey allows any 64-bit time. One beyond the year 4199 becomes the latest that we can hold. */
function readValkeyDeadline(reader: RdbReader): number {
  const deadline = reader.int64();
  if (deadline === VALKEY_NO_DEADLINE) return NO_DEADLINE;
  return Math.max(checkedDeadline(Math.min(Number(deadline), LATEST_FIELD_DEADLINE)), NO_DEADLINE + 1);
}

function placesOf(fields: Fields): number[] {
  const places: number[] = [];
  fields.scan(0, fields.size, places);
  return places;
}

/** Writes the header, and returns what writes one field. */
function beginFields(fields: Fields, writer: RdbWriter): (place: number) => void {
  const earliest = fields.earliestDeadline();
  const hasDeadlines = Number.isFinite(earliest);
  if (hasDeadlines) writer.int64(earliest);
  writer.size(fields.size);
  return (place) => {
    const deadline = hasDeadlines ? fields.deadlineAt(place) : NO_DEADLINE;
    if (hasDeadlines) writer.size(deadline === NO_DEADLINE ? 0 : deadline - earliest + 1);
    writer.string(fields.fieldAt(place));
    writer.string(fields.valueAt(place));
  };
}

export const hashCodec: ValueCodec<HashValue> = {
  type: Type.Hash,
  rdbTypes: [
    RdbType.Hash,
    RdbType.HashZipmap,
    RdbType.HashZiplist,
    RdbType.HashListpack,
    RdbType.HashWithTtlsPreview,
    RdbType.HashListpackWithTtlsPreview,
    RdbType.HashWithTtls,
    RdbType.HashListpackWithTtls,
    RdbType.ValkeyHashWithTtls,
  ],

  rdbTypeOf(hash) {
    if (hash.isPlain) return RdbType.HashListpack;
    return Number.isFinite(hash.fields.earliestDeadline()) ? RdbType.HashWithTtls : RdbType.Hash;
  },

  save(hash, writer) {
    if (hash.isPlain) return void writer.string(hash.compactBytes());
    const indexed = hash.detachedTable();
    if (indexed !== undefined) return saveTable(indexed.table, beginFields(indexed, writer));
    placesOf(hash.fields).forEach(beginFields(hash.fields, writer));
    return undefined;
  },

  load(rdbType, reader, hash) {
    if (rdbType === RdbType.HashListpack) return loadListpack(readListpack(reader), hash, false);
    if (rdbType === RdbType.HashZipmap) return loadStrings(hash, readZipmap(reader));
    if (rdbType === RdbType.HashZiplist) return loadListpack(readZiplist(reader), hash, false);
    if (rdbType === RdbType.HashListpackWithTtls) reader.int64();
    else if (rdbType !== RdbType.HashListpackWithTtlsPreview) return loadTable(rdbType, reader, hash);
    return loadListpack(readListpack(reader), hash, true);
  },

  isEmpty: (hash) => hash.size === 0,

  digest({ fields }, digest) {
    for (const place of placesOf(fields)) {
      const pair = new Digest().mix(fields.fieldAt(place)).mix(fields.valueAt(place));
      if (fields.deadlineAt(place) !== NO_DEADLINE) pair.xor('!!hexpire!!');
      digest.xor(pair);
    }
  },

  fileVersion: ({ databases, expiry }) =>
    databases.some(({ keys }) => expiry.fields.timers.indexOf(keys) !== undefined) ? FIELD_TTL_VERSION : COMMON_VERSION,
};
