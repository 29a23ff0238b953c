import type { Feature } from '@cinnabar/kernel';
import { Keyspace } from '@cinnabar/keyspace';
import { Codecs, FileExtensions, rdbCompression } from '@cinnabar/rdb';
import { Aof } from './aof/aof.ts';
import { aofParameters } from './aof/parameters.ts';
import { aofCommands } from './commands/aof.ts';
import { digestCommands } from './commands/digest.ts';
import { dumpCommands, Payloads } from './commands/dump.ts';
import { migrate } from './commands/migrate.ts';
import { MigrationLinks } from './commands/migration-links.ts';
import { saveCommands } from './commands/save.ts';
import { Disk } from './disk.ts';
import { Loading } from './loading.ts';
import { snapshotParameters } from './parameters.ts';
import { Persistence } from './persistence.ts';
import { Saver } from './saver.ts';
import { Snapshots } from './snapshot/snapshots.ts';

/** It loads the data when the server starts, so a feature that adds types or sections must be installed by then. */
export const persistenceFeature: Feature = {
  commands: [...dumpCommands, ...digestCommands, ...saveCommands, ...aofCommands, migrate],
  parameters: [rdbCompression, ...snapshotParameters, ...aofParameters],
  install(kernel) {
    kernel.provide(new Codecs(kernel.get(Keyspace)));
    kernel.provide(new FileExtensions());
    kernel.provide(new Payloads(kernel));
    kernel.provide(new Disk());
    kernel.provide(new Snapshots(kernel));
    kernel.provide(new Saver(kernel));
    kernel.provide(new Loading(kernel));
    kernel.provide(new Aof(kernel));
    kernel.provide(new MigrationLinks(kernel));
    kernel.provide(new Persistence(kernel));
  },
};
