/** RDB snapshots and the append-only file. */
import { ConfigError, INT32_MAX, parameter, parseInteger } from '@cinnabar/config';
import { defaultOnly } from '../default-only.ts';

type SavePoint = readonly [seconds: number, changes: number];

/** The save points of Redis 7's defaults and of Redis 3.2's stock redis.conf, which must start unchanged. */
const STOCK_SAVE_POINTS = new Set(['3600 1', '300 100', '60 10000', '900 1', '300 10']);

const save = parameter.custom<readonly SavePoint[]>({
  name: 'save',
  default: [
    [3600, 1],
    [300, 100],
    [60, 10000],
  ],
  summary: 'Pairs of seconds and changes after which a snapshot is taken; "" is never.',
  parse(words) {
    const points: SavePoint[] = [];
    if (words.length === 1 && words[0] === '') return points;
    for (let at = 0; at < words.length; at += 2) {
      const [seconds = -1n, changes = -1n] = words.slice(at, at + 2).map(parseInteger);
      if (seconds < 1 || changes < 0) throw new ConfigError('Invalid save parameters');
      points.push([Number(seconds), Number(changes)]);
    }
    return points;
  },
  combine: (earlier, later) => (later.length > 0 ? [...earlier, ...later] : []),
  format: (points) => points.flat().join(' '),
  rewrite: (points) => (points.length > 0 ? points.map((point) => point.map(String)) : [['']]),
});

function plainName(setting: string, noun: string): (name: string) => string {
  return (name) => {
    if (name === '') throw new ConfigError(`${setting} can't be empty`);
    if (/[/\\]/.test(name)) throw new ConfigError(`${setting} can't be a path, just a ${noun}`);
    return name;
  };
}

export const persistenceParameters = [
  defaultOnly(save, (points) => points.every((point) => STOCK_SAVE_POINTS.has(point.join(' ')))),
  parameter.string({
    name: 'dbfilename',
    default: 'dump.rdb',
    protected: true,
    refine: plainName('dbfilename', 'filename'),
    summary: 'The name of the snapshot file.',
  }),
  parameter.boolean({
    name: 'rdbchecksum',
    default: true,
    immutable: true,
    summary: 'Writes and checks the checksum of snapshots.',
  }),
  parameter.boolean({
    name: 'rdb-save-incremental-fsync',
    default: true,
    summary: 'Syncs a snapshot as it is written, not only at its end.',
  }),
  parameter.boolean({
    name: 'stop-writes-on-bgsave-error',
    default: true,
    summary: 'Refuses writes while snapshots are failing.',
  }),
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
    name: 'rdb-key-save-delay',
    default: 0,
    min: -INT32_MAX - 1,
    max: INT32_MAX,
    hidden: true,
    summary: 'Microseconds to pause for each key saved, for tests.',
  }),
  parameter.integer({
    name: 'key-load-delay',
    default: 0,
    min: -INT32_MAX - 1,
    max: INT32_MAX,
    hidden: true,
    summary: 'Microseconds to pause for each key loaded, for tests.',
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
