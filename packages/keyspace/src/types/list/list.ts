import type { Job } from '@cinnabar/kernel';
import { ListContext, Quicklist } from '@cinnabar/structures';
import { Type } from '../../entry.ts';
import type { Value, ValueRef, ValueType } from '../../value.ts';

export class List extends Quicklist implements Value {
  readonly ref: ValueRef;

  constructor(ref: ValueRef) {
    super(ref.keyspace.kernel.get(ListContext), ref);
    this.ref = ref;
  }

  get encodingName(): string {
    return this.blocks.open().isLone ? 'listpack' : 'quicklist';
  }

  initialize(): void {
    this.blocks.create();
  }

  copyFrom(source: this): void {
    this.blocks.copyFrom(source.blocks.open());
  }

  release(): Job | undefined {
    return this.blocks.open().release();
  }

  memoryUsage(samples: number): number {
    return this.blocks.open().memoryUsage(samples);
  }

  compact(progress: number): number {
    return this.blocks.open().compact(progress);
  }
}

export const listType: ValueType<List> = { id: Type.List, name: 'list', createCursor: (ref) => new List(ref) };
