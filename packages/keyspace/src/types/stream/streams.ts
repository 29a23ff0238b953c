import { parameter } from '@cinnabar/config';
import type { Kernel } from '@cinnabar/kernel';
import { type Lookahead, MOST_ENTRY_BYTES, Slots, type Stream } from '@cinnabar/structures';

const nodeMaxBytes = parameter.memory({
  name: 'stream-node-max-bytes',
  default: 4096,
  summary: 'The largest block of a stream; 0 is no limit.',
});

const nodeMaxEntries = parameter.integer({
  name: 'stream-node-max-entries',
  default: 100,
  summary: 'The most entries in one block of a stream; 0 is no limit.',
});

export const streamParameters = [nodeMaxBytes, nodeMaxEntries];

/** The streams of one server. A key's payload is a slot here. */
export class Streams extends Slots<Stream> {
  readonly limits = { bytes: 0, entries: 0 };
  /** Read by nobody, but without it the loads of `touch` would be optimised away. */
  touchedSum = 0;

  constructor({ config }: Kernel) {
    super();
    config.watchAll(streamParameters, () => {
      this.limits.bytes = Math.min(config.get(nodeMaxBytes) || Infinity, MOST_ENTRY_BYTES);
      this.limits.entries = config.get(nodeMaxEntries) || Infinity;
    });
  }

  /** Brings streams into the cache, a level of their objects at a time so that the misses overlap, and lists their last blocks. */
  touch(slots: Int32Array, count: number, blocks: Lookahead): void {
    let sum = 0;
    for (let i = 0; i < count; i++) sum ^= this.at(slots[i]!).latestOffset;
    for (let i = 0; i < count; i++) {
      const { memory, blocks: index, lastId, groups } = this.at(slots[i]!);
      sum ^= memory.bytes ^ index.leaf ^ groups.size ^ +lastId.isZero;
    }
    for (let i = 0; i < count; i++) {
      const { blocks: index, groups } = this.at(slots[i]!);
      sum ^= groups.first?.nameHash ?? 0;
      if (index.last()) blocks.add(index.value, 0, 0);
    }
    this.touchedSum = sum & 1;
  }
}
