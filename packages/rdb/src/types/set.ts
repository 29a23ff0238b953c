import { Slice } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import { type SetValue, Type } from '@cinnabar/keyspace';
import { FIRST_ELEMENT, HashTable, isIntset, isSurelyDistinct, Listpack } from '@cinnabar/structures';
import type { ValueCodec } from '../codec.ts';
import { RdbError, RdbType } from '../format.ts';
import type { RdbReader } from '../reader.ts';
import { saveTable } from '../remainders.ts';
import { countGroups, memberReader, readEach, readListpack, roomFor } from './packed.ts';

function prepare(set: SetValue, count: number, first: Slice, room: number): void {
  set.prepareFor(count, first);
  if (set.encodingName === 'hashtable') new HashTable(set.ref.arena, 0).open(set.ref.payload).reserve(room);
}

function loadMembers(set: SetValue, count: number, next: () => Slice, reader?: RdbReader): Job | undefined {
  set.initialize();
  const read = (index: number): void => {
    const member = next();
    if (index === 0) prepare(set, count, member, roomFor(count, reader));
    if (!set.add(member)) throw new RdbError('a set has a member twice');
  };
  return readEach(count, read, reader);
}

function loadIntset(reader: RdbReader, set: SetValue): undefined {
  const bytes = reader.string();
  if (!isIntset(bytes)) throw new RdbError('an intset is damaged');
  set.adopt('intset', bytes);
}

function loadListpack(reader: RdbReader, set: SetValue): Job | undefined {
  const bytes = readListpack(reader);
  const count = countGroups(bytes, 1);
  if (isSurelyDistinct(bytes, count, 1)) return void set.adopt('listpack', bytes);
  const pack = new Listpack(set.ref.arena).openBytes(bytes.view, bytes.start);
  let at = FIRST_ELEMENT;
  return loadMembers(set, count, () => {
    const member = pack.read(at);
    at = pack.next(at);
    return member;
  });
}

export const setCodec: ValueCodec<SetValue> = {
  type: Type.Set,
  rdbTypes: [RdbType.Set, RdbType.SetIntset, RdbType.SetListpack],

  rdbTypeOf({ encodingName }) {
    if (encodingName === 'intset') return RdbType.SetIntset;
    return encodingName === 'listpack' ? RdbType.SetListpack : RdbType.Set;
  },

  save(set, writer) {
    const bytes = set.compactBytes();
    if (bytes !== undefined) return void writer.string(bytes);
    const table = new HashTable(set.ref.arena, 0).open(set.ref.payload);
    const member = new Slice();
    writer.size(table.size);
    return saveTable(table, (record) => writer.string(table.keyOf(record, member)));
  },

  load(rdbType, reader, set) {
    if (rdbType === RdbType.SetIntset) return loadIntset(reader, set);
    if (rdbType === RdbType.SetListpack) return loadListpack(reader, set);
    const count = reader.size();
    return loadMembers(set, count, memberReader(reader), reader);
  },

  isEmpty: (set) => set.size === 0,
  digest: (set, digest) => set.forEach((member) => void digest.xor(member)),
};
