import { formatDoubleByGrisu, Slice } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import { NO_PLACE, type SortedSet, SortedSetBuilder, scoreInListpack, Type } from '@cinnabar/keyspace';
import { FIRST_ELEMENT, HashTable, isSurelyDistinct, Listpack, SCORE_BYTES, scoreOfRecord } from '@cinnabar/structures';
import type { ValueCodec } from '../codec.ts';
import { Digest } from '../digest.ts';
import { RdbError, RdbType } from '../format.ts';
import type { RdbReader } from '../reader.ts';
import { saveTable } from '../remainders.ts';
import { countGroups, memberReader, readEach, readListpack, readZiplist, roomFor } from './packed.ts';

/** Takes members in any order. */
function* loadMembers(
  set: SortedSet,
  count: number,
  nextMember: () => Slice,
  nextScore: () => number,
  reader?: RdbReader,
): Job {
  const builder = new SortedSetBuilder(set.ref.keyspace, set);
  builder.reserve(roomFor(count, reader));
  const read = (): void => {
    const member = nextMember();
    const score = nextScore();
    if (Number.isNaN(score)) throw new RdbError('a sorted set has a score that is not a number');
    if (builder.find(member) !== NO_PLACE) throw new RdbError('a sorted set has a member twice');
    builder.add(member, score);
  };
  yield* readEach(count, read, reader) ?? [];
  builder.finish();
}

/** False too if a score is not a number. */
function isInOrder(pack: Listpack): boolean {
  let previousAt = 0;
  let previousScore = Number.NEGATIVE_INFINITY;
  for (let at = FIRST_ELEMENT, { end } = pack; at < end; at = pack.skip(at, 2)) {
    const score = scoreInListpack(pack, pack.next(at));
    const winsTie =
      score === previousScore && (previousAt === 0 || pack.read(at).compare(pack.readOther(previousAt)) > 0);
    if (!(score > previousScore || winsTie)) return false;
    previousAt = at;
    previousScore = score;
  }
  return true;
}

function loadListpack(bytes: Slice, set: SortedSet): Job | undefined {
  const count = countGroups(bytes, 2);
  const isSound =
    set.limits.allowListpack(count, 0, bytes.length) &&
    isInOrder(set.packed.pack.openBytes(bytes.view, bytes.start)) &&
    isSurelyDistinct(bytes, count, 2);
  if (isSound) return void set.packed.createFrom(bytes);
  const pack = new Listpack(set.ref.arena).openBytes(bytes.view, bytes.start);
  let at = FIRST_ELEMENT;
  const advance = (): number => {
    const current = at;
    at = pack.next(at);
    return current;
  };
  return loadMembers(
    set,
    count,
    () => pack.read(advance()),
    () => scoreInListpack(pack, advance()),
  );
}

export const sortedSetCodec: ValueCodec<SortedSet> = {
  type: Type.SortedSet,
  rdbTypes: [RdbType.SortedSet, RdbType.SortedSet2, RdbType.SortedSetZiplist, RdbType.SortedSetListpack],

  rdbTypeOf: (set) => (set.isIndexed ? RdbType.SortedSet2 : RdbType.SortedSetListpack),

  save(set, writer) {
    if (!set.isIndexed) return void writer.string(set.packed.pack.contents());
    const { arena, payload } = set.ref;
    const table = new HashTable(arena, SCORE_BYTES).open(payload);
    const member = new Slice();
    writer.size(table.size);
    return saveTable(table, (record) => {
      writer.string(table.keyOf(record, member));
      writer.double(scoreOfRecord(arena, record));
    });
  },

  load(rdbType, reader, set) {
    if (rdbType === RdbType.SortedSetListpack) return loadListpack(readListpack(reader), set);
    if (rdbType === RdbType.SortedSetZiplist) return loadListpack(readZiplist(reader), set);
    const nextScore = rdbType === RdbType.SortedSet2 ? () => reader.double() : () => reader.textDouble();
    const count = reader.size();
    return loadMembers(set, count, memberReader(reader), nextScore, reader);
  },

  isEmpty: (set) => set.size === 0,

  digest(set, digest) {
    set.walk((member, score) => void digest.xor(new Digest().mix(member).mix(formatDoubleByGrisu(score))));
  },
};
