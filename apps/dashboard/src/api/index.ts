import * as editing from '../keys/editing.ts';
import * as sweeps from '../keys/sweeps.ts';
import { readKey } from '../keys/values.ts';
import { listCommands } from './catalogue.ts';
import { runCommand } from './console.ts';
import { sampleKeys } from './hot-keys.ts';
import * as monitoring from './monitoring.ts';
import * as operations from './operations.ts';
import { publish } from './pubsub.ts';

export const procedures = {
  ...monitoring,
  ...operations,
  ...sweeps,
  ...editing,
  readKey,
  sampleKeys,
  listCommands,
  runCommand,
  publish,
};
