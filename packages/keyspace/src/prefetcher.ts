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
import { StreamPrefetcher } from './types/stream/stream-prefetcher.ts';
import type { Streams } from './types/stream/streams.ts';

/** Brings into the cache what a batch is about to read: the entries, then their values or the members named. */
export class Prefetcher {
  private streams: StreamPrefetcher | undefined = undefined;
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

  include(streams: Streams): void {
    this.streams = new StreamPrefetcher(this.arena, streams);
  }

  run(table: HashTable, { count, keyHashes, memberHashes }: KeyHints): void {
    const { arena, entries, values, payloads } = this;
    table.prefetch(keyHashes, count, entries);
    if (kindOfMeta(entries.firstWords) === INLINE_STRING) return;

    values.count = payloads.count = 0;
    let members: HashTable | undefined;
    for (let i = 0; i < count; i++) {
      // NULL reads as an inline string. The payload of a module's value need not be a pointer.
      const entry = entries.pointers[i]!;
      const kind = kindOf(arena, entry);
      if (kind === INLINE_STRING || typeOfKind(kind) > Type.Stream) continue;
      const payload = payloadOf(arena, entry);
      if (typeOfKind(kind) === Type.Stream) this.streams?.add(payload, memberHashes[i] !== 0);
      else if (encodingOfKind(kind) === INDEXED_ENCODING && memberHashes[i] !== 0) {
        members ??= new HashTable(arena, 0);
        if (members.header !== payload) members.open(payload);
        members.expect(memberHashes[i]!, values);
      } else payloads.add(payload, 0, 0);
    }
    this.streams?.run();
    if (values.count > 1) values.resolve();
    if (payloads.count > 1) payloads.touchThreeLines();
  }
}
