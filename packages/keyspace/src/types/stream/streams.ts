import { parameter } from '@cinnabar/config';
import type { Kernel } from '@cinnabar/kernel';
import { MOST_ENTRY_BYTES, Slots, type Stream } from '@cinnabar/structures';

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

  constructor({ config }: Kernel) {
    super();
    config.watchAll(streamParameters, () => {
      this.limits.bytes = Math.min(config.get(nodeMaxBytes) || Infinity, MOST_ENTRY_BYTES);
      this.limits.entries = config.get(nodeMaxEntries) || Infinity;
    });
  }
}
