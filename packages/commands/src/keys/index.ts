import type { Feature } from '@cinnabar/kernel';
import { databaseCommands } from './databases.ts';
import { debugCommands } from './debug.ts';
import { expireCommands } from './expire.ts';
import { genericCommands } from './generic.ts';
import { objectCommands } from './object.ts';
import { searchCommands } from './search.ts';

export const keysFeature: Feature = {
  commands: [
    ...genericCommands,
    ...expireCommands,
    ...searchCommands,
    ...objectCommands,
    ...databaseCommands,
    ...debugCommands,
  ],
};
