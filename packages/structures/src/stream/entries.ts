import type { Slice } from '@cinnabar/bytes';
import { NULL, type Pointer } from '../arena/pointer.ts';
import { ElementReader, type ElementSink } from '../listpack/element.ts';
import { BlockReader, SAME_FIELDS } from './block.ts';
import { IdFormatter, type StreamId } from './id.ts';
import type { Stream } from './stream.ts';

/** A command's reply is one. */
export interface EntrySink extends ElementSink {
  array(length: number): void;
}

/** A cursor on the live entries of a stream. A method that moves it returns whether there is such an entry. */
export class Entries {
  stream!: Stream;
  protected block: Pointer = NULL;
  protected readonly reader = new BlockReader();
  private readonly elements = new ElementReader();
  private readonly formatter = new IdFormatter();

  /** It changes as the cursor moves. */
  get id(): StreamId {
    return this.reader.id;
  }

  open(stream: Stream): this {
    this.stream = stream;
    return this;
  }

  /** Good until the next call, or the next `send`. */
  textOf(id: StreamId): Slice {
    return this.formatter.format(id);
  }

  first(): boolean {
    return this.ceiling(this.stream.firstId);
  }

  last(): boolean {
    return this.stream.blocks.last() && this.backwardFrom(this.openBlock().end);
  }

  find(id: StreamId): boolean {
    return this.ceiling(id) && this.id.compare(id) === 0;
  }

  /** Goes to the first entry that is not before `id`, which must not be this cursor's own. */
  ceiling(id: StreamId): boolean {
    const { blocks } = this.stream;
    if (!blocks.floor(id) && !blocks.first()) return false;
    this.openBlock();
    return this.forwardFrom(this.scanTo(id));
  }

  /** Goes to the last entry that is not after `id`, likewise. */
  floor(id: StreamId): boolean {
    if (!this.stream.blocks.floor(id)) return false;
    const reader = this.openBlock();
    reader.readEntryBefore(reader.end);
    if (reader.id.compare(id) <= 0) return this.backwardFrom(reader.end);
    const at = this.scanTo(id);
    return this.backwardFrom(reader.id.compare(id) === 0 ? reader.nextAt : at);
  }

  next(): boolean {
    return this.forwardFrom(this.reader.nextAt);
  }

  previous(): boolean {
    return this.backwardFrom(this.reader.at);
  }

  /** The entry as commands show it: its ID, then its fields and values. */
  send(sink: EntrySink): void {
    sink.array(2);
    sink.bulk(this.textOf(this.id));
    sink.array(2 * this.reader.pairCount);
    this.sendPairs(sink);
  }

  sendPairs(sink: ElementSink): void {
    const { elements } = this;
    const { view, flags, pairCount, bodyAt, sharedAt } = this.reader;
    for (let i = 0, at = bodyAt, fieldAt = sharedAt; i < pairCount; i++) {
      if (flags & SAME_FIELDS) fieldAt = elements.send(view, fieldAt, sink);
      else at = elements.send(view, at, sink);
      at = elements.send(view, at, sink);
    }
  }

  /** Opens the block that the stream's index is on. */
  protected openBlock(): BlockReader {
    this.block = this.stream.blocks.value;
    this.reader.open(this.stream.memory.arena, this.block);
    return this.reader;
  }

  /** The offset of the open block's first entry, live or not, that is not before `id`; or of the block's end. */
  protected scanTo(id: StreamId): number {
    const { reader, stream } = this;
    let at = reader.firstEntryAt;
    if (stream.latestBlock === this.block) {
      reader.readEntry(at + stream.latestOffset);
      if (reader.id.compare(id) <= 0) at = reader.at;
    }
    for (; at < reader.end; at = reader.nextAt) {
      reader.readEntry(at);
      if (reader.id.compare(id) >= 0) break;
    }
    return at;
  }

  private forwardFrom(from: number): boolean {
    const { reader, stream } = this;
    for (let at = from; ; at = this.openBlock().firstEntryAt) {
      for (; at < reader.end; at = reader.nextAt) {
        reader.readEntry(at);
        if (reader.isDeleted) continue;
        stream.latestBlock = this.block;
        stream.latestOffset = at - reader.firstEntryAt;
        return true;
      }
      if (!stream.blocks.next()) return false;
    }
  }

  private backwardFrom(from: number): boolean {
    const { reader } = this;
    for (let at = from; ; at = this.openBlock().end) {
      for (; at > reader.firstEntryAt; at = reader.at) {
        reader.readEntryBefore(at);
        if (!reader.isDeleted) return true;
      }
      if (!this.stream.blocks.previous()) return false;
    }
  }
}
