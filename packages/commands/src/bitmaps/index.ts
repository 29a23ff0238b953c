import type { Feature } from '@cinnabar/kernel';
import { bitfieldCommands } from './bitfield.ts';
import { bitop } from './bitop.ts';
import { BitOperations } from './combiner.ts';
import { BitCounter } from './counter.ts';
import { rangeCommands } from './ranges.ts';
import { singleBitCommands } from './single-bits.ts';

export const bitmapsFeature: Feature = {
  commands: [...singleBitCommands, ...rangeCommands, ...bitfieldCommands, bitop],
  install(kernel) {
    kernel.provide(new BitCounter());
    kernel.provide(new BitOperations());
  },
};
