import { defineModule } from '../api/index.ts';
import { documentType } from './document.ts';
import { editCommands } from './edit-commands.ts';
import { PathCache } from './path.ts';
import { readCommands } from './read-commands.ts';
import { writeCommands } from './write-commands.ts';

export const jsonModule = defineModule({
  name: 'ReJSON',
  version: 80200,
  types: [documentType],
  commands: { ...readCommands, ...writeCommands, ...editCommands },
  startsOnFirstUse: true,
  start: () => new PathCache(),
});
