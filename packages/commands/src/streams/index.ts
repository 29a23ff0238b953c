import type { Feature } from '@cinnabar/kernel';
import { Keyspace, Streams, streamParameters, streamType } from '@cinnabar/keyspace';
import { addCommands } from './add.ts';
import { claimCommands } from './claim.ts';
import { deleteCommands } from './delete.ts';
import { groupCommands } from './groups.ts';
import { infoCommands } from './info.ts';
import { xpending } from './pending.ts';
import { rangeCommands } from './range.ts';
import { readCommands } from './read.ts';

export const streamsFeature: Feature = {
  commands: [
    ...addCommands,
    ...deleteCommands,
    ...rangeCommands,
    ...readCommands,
    ...groupCommands,
    xpending,
    ...claimCommands,
    ...infoCommands,
  ],
  parameters: streamParameters,
  install(kernel) {
    const { prefetcher, values } = kernel.get(Keyspace);
    prefetcher.include(kernel.provide(new Streams(kernel)));
    values.register(streamType);
  },
};
