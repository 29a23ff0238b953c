import type { Feature } from '@cinnabar/kernel';
import { Keyspace, SortedSetLimits, sortedSetParameters, sortedSetType } from '@cinnabar/keyspace';
import { addCommands } from './add.ts';
import { algebraCommands } from './algebra.ts';
import { memberCommands } from './members.ts';
import { popCommands } from './pop.ts';
import { rangeCommands } from './ranges.ts';

export const sortedSetsFeature: Feature = {
  commands: [...addCommands, ...memberCommands, ...rangeCommands, ...popCommands, ...algebraCommands],
  parameters: sortedSetParameters,
  install(kernel) {
    kernel.provide(new SortedSetLimits(kernel.config));
    kernel.get(Keyspace).values.register(sortedSetType);
  },
};
