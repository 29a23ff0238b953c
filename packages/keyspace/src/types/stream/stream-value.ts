import type { Job } from '@cinnabar/kernel';
import { type BlockLimits, EntryEditor, Stream } from '@cinnabar/structures';
import { Type } from '../../entry.ts';
import type { Value, ValueRef, ValueType } from '../../value.ts';
import { Streams } from './streams.ts';

export class StreamValue implements Value {
  readonly ref: ValueRef;
  readonly encodingName = 'stream';
  readonly limits: BlockLimits;
  private readonly streams: Streams;
  private readonly editor = new EntryEditor();

  constructor(ref: ValueRef) {
    this.ref = ref;
    this.streams = ref.keyspace.kernel.get(Streams);
    this.limits = this.streams.limits;
  }

  get stream(): Stream {
    const stream = this.streams.at(this.ref.payload);
    stream.memory.watcher = this.ref;
    return stream;
  }

  get entries(): EntryEditor {
    return this.editor.open(this.stream);
  }

  initialize(): void {
    this.ref.update(0, this.streams.add(new Stream(this.ref.arena)));
  }

  copyFrom(source: this): void {
    this.ref.keyspace.heap.expectRoom();
    this.initialize();
    this.stream.copyFrom(source.stream);
  }

  release(): Job | undefined {
    const { stream } = this;
    this.streams.remove(this.ref.payload);
    return stream.release();
  }

  memoryUsage(): number {
    return this.stream.memory.bytes;
  }

  compact(progress: number): number {
    return Number(this.stream.compact(progress === 0));
  }
}

export const streamType: ValueType<StreamValue> = {
  id: Type.Stream,
  name: 'stream',
  createCursor: (ref) => new StreamValue(ref),
};
