import type { Feature } from '@cinnabar/kernel';
import { counterCommands } from './counters.ts';
import { getCommands } from './get.ts';
import { lcs } from './lcs.ts';
import { rangeCommands } from './ranges.ts';
import { setCommands } from './set.ts';

export const stringsFeature: Feature = {
  commands: [...getCommands, ...setCommands, ...counterCommands, ...rangeCommands, lcs],
};
