/**
 * A list is saved as a count of blocks, each a kind and then a string: a listpack, or one plain element. Older files
 * have blocks that are ziplists, one ziplist, or just the elements.
 */
import type { Slice } from '@cinnabar/bytes';
import { type List, Type } from '@cinnabar/keyspace';
import { End, ListBlock } from '@cinnabar/structures';
import type { ValueCodec } from '../codec.ts';
import { RdbError, RdbType } from '../format.ts';
import type { RdbReader } from '../reader.ts';
import { saveBlocks } from '../remainders.ts';
import { countGroups, readEach, readListpack, readZiplist } from './packed.ts';

const PLAIN = 1;
const PACKED = 2;

function appendListpack(list: List, listpack: Slice): void {
  const count = countGroups(listpack, 1);
  if (count > 0) list.appendListpack(listpack, count);
}

/** Reads one element or one block. */
function readPart(rdbType: RdbType, reader: RdbReader, list: List): void {
  reader.beginElement();
  const isZiplist = rdbType === RdbType.ListZiplist || rdbType === RdbType.ListQuicklist;
  const kind = rdbType === RdbType.ListQuicklist2 ? reader.size() : PLAIN;
  if (isZiplist) appendListpack(list, readZiplist(reader));
  else if (kind === PACKED) appendListpack(list, readListpack(reader));
  else if (kind === PLAIN) list.push(End.Tail, reader.string());
  else throw new RdbError(`a block of a list is of the unknown kind ${kind}`);
}

export const listCodec: ValueCodec<List> = {
  type: Type.List,
  rdbTypes: [RdbType.List, RdbType.ListZiplist, RdbType.ListQuicklist, RdbType.ListQuicklist2],
  rdbTypeOf: () => RdbType.ListQuicklist2,

  save(list, writer) {
    const { arena, compression } = list.context;
    const blocks = list.blocks.open();
    const pointers = [];
    for (let i = 0; i < blocks.size; i++) pointers.push(blocks.pointerAt(i));
    const cursor = new ListBlock(arena);
    writer.size(pointers.length);
    return saveBlocks(arena, pointers, (block) => {
      writer.size(PACKED);
      if (compression.isCompressed(block))
        writer.compressedString(compression.lzfOf(block), compression.listpackBytesOf(block));
      else writer.string(cursor.open(block).contents());
    });
  },

  load(rdbType, reader, list) {
    list.initialize();
    const count = rdbType === RdbType.ListZiplist ? 1 : reader.size();
    return readEach(count, () => readPart(rdbType, reader, list), reader);
  },

  isEmpty: (list) => list.length === 0,

  digest(list, digest) {
    list.send(0, list.length, { bulk: (text) => digest.mix(text), bulkInteger: (value) => digest.mix(String(value)) });
  },
};
