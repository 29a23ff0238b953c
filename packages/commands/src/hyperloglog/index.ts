import type { Feature } from '@cinnabar/kernel';
import { countingCommands } from './counting.ts';
import { debugCommands } from './debug.ts';
import { sparseMaxBytes, Workspace } from './workspace.ts';

export const hyperLogLogFeature: Feature = {
  commands: [...countingCommands, ...debugCommands],
  parameters: [sparseMaxBytes],
  install(kernel) {
    kernel.provide(new Workspace(kernel));
  },
};
