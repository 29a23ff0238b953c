import { INT32_MAX, parameter } from '@cinnabar/config';
import { plainName } from '../parameters.ts';

export const appendOnly = parameter.boolean({
  name: 'appendonly',
  default: false,
  summary: 'Logs every write to the append-only file.',
});

export const appendFsync = parameter.enum({
  name: 'appendfsync',
  values: ['everysec', 'always', 'no'],
  default: 'everysec',
  summary: 'How often the append-only file is synced to disk.',
});

export const appendFilename = parameter.string({
  name: 'appendfilename',
  default: 'appendonly.aof',
  immutable: true,
  refine: plainName('appendfilename', 'filename'),
  summary: 'The base name of the append-only files.',
});

export const appendDirname = parameter.string({
  name: 'appenddirname',
  default: 'appendonlydir',
  immutable: true,
  refine: plainName('appenddirname', 'dirname'),
  summary: 'The directory of the append-only files, inside dir.',
});

export const skipsSyncDuringSnapshot = parameter.boolean({
  name: 'no-appendfsync-on-rewrite',
  default: false,
  summary: 'Does not sync the append-only file while a snapshot is written.',
});

export const rewritePercentage = parameter.integer({
  name: 'auto-aof-rewrite-percentage',
  default: 100,
  max: INT32_MAX,
  summary: 'The growth since the last rewrite that starts another; 0 is never.',
});

export const rewriteMinSize = parameter.memory({
  name: 'auto-aof-rewrite-min-size',
  default: 64 * 1024 * 1024,
  summary: 'The size below which the append-only file is not rewritten.',
});

export const loadsTruncated = parameter.boolean({
  name: 'aof-load-truncated',
  default: true,
  summary: 'Loads an append-only file whose last command is cut short.',
});

export const droppableTailBytes = parameter.integer({
  name: 'aof-load-corrupt-tail-max-size',
  default: 0,
  summary: 'How many damaged bytes at the end of the append-only file may be dropped.',
});

export const usesRdbBase = parameter.boolean({
  name: 'aof-use-rdb-preamble',
  default: true,
  summary: 'Writes the base of the append-only file as a snapshot.',
});

export const writesTimestamps = parameter.boolean({
  name: 'aof-timestamp-enabled',
  default: false,
  summary: 'Writes the time into the append-only file.',
});

export const rewriteIncrementalSync = parameter.boolean({
  name: 'aof-rewrite-incremental-fsync',
  default: true,
  summary: 'Syncs a rewrite as it is written, not only at its end.',
});

export const keepsReplacedFiles = parameter.boolean({
  name: 'aof-disable-auto-gc',
  default: false,
  hidden: true,
  summary: 'Keeps the files that a rewrite has replaced.',
});

export const aofParameters = [
  appendOnly,
  appendFsync,
  appendFilename,
  appendDirname,
  skipsSyncDuringSnapshot,
  rewritePercentage,
  rewriteMinSize,
  loadsTruncated,
  droppableTailBytes,
  usesRdbBase,
  writesTimestamps,
  rewriteIncrementalSync,
  keepsReplacedFiles,
];
