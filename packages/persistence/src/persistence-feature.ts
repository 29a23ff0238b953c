import type { Feature } from '@cinnabar/kernel';
import { Keyspace } from '@cinnabar/keyspace';
import { Codecs, rdbCompression } from '@cinnabar/rdb';
import { digestCommands } from './commands/digest.ts';
import { dumpCommands, PayloadChecks } from './commands/dump.ts';

export const persistenceFeature: Feature = {
  commands: [...dumpCommands, ...digestCommands],
  parameters: [rdbCompression],
  install(kernel) {
    kernel.provide(new Codecs(kernel.get(Keyspace)));
    kernel.provide(new PayloadChecks());
  },
};
