import type { Feature } from '@cinnabar/kernel';
import { databaseCommands, lazyFlush } from './databases.ts';
import { debugCommands } from './debug.ts';
import { expireCommands } from './expire.ts';
import { genericCommands } from './generic.ts';
import { memoryCommands } from './memory.ts';
import { objectCommands } from './object.ts';
import { searchCommands } from './search.ts';

export const keysFeature: Feature = {
  parameters: [lazyFlush],
  commands: [
    ...genericCommands,
    ...expireCommands,
    ...searchCommands,
    ...objectCommands,
    ...memoryCommands,
    ...databaseCommands,
    ...debugCommands,
  ],
};
