import { KeyHints } from '@cinnabar/kernel';
import { type Arena, HashTable, Lookahead } from '@cinnabar/structures';
import {
  encodingOfKind,
  INDEXED_ENCODING,
  INLINE_STRING,
  kindOf,
  kindOfMeta,
  payloadOf,
  Type,
  typeOfKind,
} from './entry.ts';
import type { Streams } from './types/stream/streams.ts';

/** Brings into the cache what a batch is about to read: the entries, then their values or the members named. */
export class Prefetcher {
  streams: Streams | undefined = undefined;
  private readonly streamSlots = new Int32Array(KeyHints.CAPACITY);
  private readonly arena: Arena;
  private readonly entries: Lookahead;
  private readonly values: Lookahead;
  private readonly payloads: Lookahead;

  constructor(arena: Arena) {
    this.arena = arena;
    this.entries = new Lookahead(arena, KeyHints.CAPACITY);
    this.values = new Lookahead(arena, KeyHints.CAPACITY);
    this.payloads = new Lookahead(arena, KeyHints.CAPACITY);
  }

  run(table: HashTable, { count, keyHashes, memberHashes }: KeyHints): void {
    const { arena, entries, values, payloads } = this;
    table.prefetch(keyHashes, count, entries);
    if (kindOfMeta(entries.firstWords) === INLINE_STRING) return;

    values.count = payloads.count = 0;
    let streamCount = 0;
    let members: HashTable | undefined;
    for (let i = 0; i < count; i++) {
      // NULL reads as an inline string. The payload of a module's value need not be a pointer.
      const entry = entries.pointers[i]!;
      const kind = kindOf(arena, entry);
      if (kind === INLINE_STRING || typeOfKind(kind) > Type.Stream) continue;
      const payload = payloadOf(arena, entry);
      if (typeOfKind(kind) === Type.Stream) this.streamSlots[streamCount++] = payload;
      else if (encodingOfKind(kind) === INDEXED_ENCODING && memberHashes[i] !== 0) {
        members ??= new HashTable(arena, 0);
        if (members.header !== payload) members.open(payload);
        members.expect(memberHashes[i]!, values);
      } else payloads.add(payload, 0, 0);
    }
    if (streamCount > 1) this.streams?.touch(this.streamSlots, streamCount, payloads);
    if (values.count > 1) values.resolve();
    if (payloads.count > 1) payloads.touchThreeLines();
  }
}
