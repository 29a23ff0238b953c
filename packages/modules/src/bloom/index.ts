import { defineModule } from '../api/index.ts';
import { bloomCommands, bloomType } from './bloom-commands.ts';
import { cuckooCommands, cuckooType } from './cuckoo-commands.ts';
import { ItemHash } from './item-hash.ts';

export const bloomModule = defineModule({
  name: 'bf',
  version: 80200,
  types: [bloomType, cuckooType],
  commands: { ...bloomCommands, ...cuckooCommands },
  startsOnFirstUse: true,
  start: () => new ItemHash(),
});
