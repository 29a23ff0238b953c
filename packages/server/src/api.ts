/** What `import ... from 'cinnabar'` gives. */
export type {
  Arguments,
  Bytes,
  Call,
  Catalogue,
  CommandDefinition,
  Data,
  DatabaseView,
  KeyRange,
  Module,
  ModuleServer,
  Reply as CommandReply,
  ValueReader,
  ValueType,
  ValueWriter,
} from '@cinnabar/modules/api';
export { CommandError, defineModule, defineType, double, OK, status } from '@cinnabar/modules/api';
export { startCluster } from './embedded/cluster.ts';
export { startSentinel } from './embedded/sentinel.ts';
export { startServer } from './embedded/server.ts';
export type * from './embedded/types.ts';
