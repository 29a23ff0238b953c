/** The append-only file. */
import { INT32_MAX, parameter } from '@cinnabar/config';
import { plainName } from '@cinnabar/persistence';
import { defaultOnly } from '../default-only.ts';

export const persistenceParameters = [
  parameter.enum({
    name: 'sanitize-dump-payload',
    values: ['no', 'yes', 'clients'],
    default: 'no',
    summary: 'Whose RDB and RESTORE data is checked in depth.',
  }),
  defaultOnly(
    parameter.boolean({ name: 'appendonly', default: false, summary: 'Logs every write to the append-only file.' }),
  ),
  parameter.enum({
    name: 'appendfsync',
    values: ['everysec', 'always', 'no'],
    default: 'everysec',
    summary: 'How often the append-only file is synced to disk.',
  }),
  parameter.string({
    name: 'appendfilename',
    default: 'appendonly.aof',
    immutable: true,
    refine: plainName('appendfilename', 'filename'),
    summary: 'The base name of the append-only files.',
  }),
  parameter.string({
    name: 'appenddirname',
    default: 'appendonlydir',
    immutable: true,
    refine: plainName('appenddirname', 'dirname'),
    summary: 'The directory of the append-only files, inside dir.',
  }),
  parameter.boolean({
    name: 'no-appendfsync-on-rewrite',
    default: false,
    summary: 'Does not sync the append-only file while a snapshot is written.',
  }),
  parameter.integer({
    name: 'auto-aof-rewrite-percentage',
    default: 100,
    max: INT32_MAX,
    summary: 'The growth since the last rewrite that starts another; 0 is never.',
  }),
  parameter.memory({
    name: 'auto-aof-rewrite-min-size',
    default: 64 * 1024 * 1024,
    summary: 'The size below which the append-only file is not rewritten.',
  }),
  parameter.boolean({
    name: 'aof-load-truncated',
    default: true,
    summary: 'Loads an append-only file whose last command is cut short.',
  }),
  parameter.integer({
    name: 'aof-load-corrupt-tail-max-size',
    default: 0,
    summary: 'How many damaged bytes at the end of the append-only file may be dropped.',
  }),
  parameter.boolean({
    name: 'aof-use-rdb-preamble',
    default: true,
    summary: 'Writes the base of the append-only file as a snapshot.',
  }),
  parameter.boolean({
    name: 'aof-timestamp-enabled',
    default: false,
    summary: 'Writes the time into the append-only file.',
  }),
  parameter.boolean({
    name: 'aof-rewrite-incremental-fsync',
    default: true,
    summary: 'Syncs a rewrite as it is written, not only at its end.',
  }),
  parameter.boolean({
    name: 'aof-disable-auto-gc',
    default: false,
    hidden: true,
    summary: 'Keeps the files that a rewrite has replaced.',
  }),
  parameter.integer({
    name: 'loading-process-events-interval-bytes',
    default: 2 * 1024 * 1024,
    min: 1024,
    max: INT32_MAX,
    hidden: true,
    summary: 'How many bytes are loaded between turns of serving clients.',
  }),
];
