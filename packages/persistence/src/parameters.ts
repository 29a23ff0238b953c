import { ConfigError, INT32_MAX, parameter, parseInteger } from '@cinnabar/config';

type SavePoint = readonly [seconds: number, changes: number];

export const savePoints = parameter.custom<readonly SavePoint[]>({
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

export function plainName(setting: string, noun: string): (name: string) => string {
  return (name) => {
    if (name === '') throw new ConfigError(`${setting} can't be empty`);
    if (/[/\\]/.test(name)) throw new ConfigError(`${setting} can't be a path, just a ${noun}`);
    return name;
  };
}

export const dbFilename = parameter.string({
  name: 'dbfilename',
  default: 'dump.rdb',
  protected: true,
  refine: plainName('dbfilename', 'filename'),
  summary: 'The name of the snapshot file.',
});

export const rdbChecksum = parameter.boolean({
  name: 'rdbchecksum',
  default: true,
  immutable: true,
  summary: 'Writes and checks the checksum of snapshots.',
});

export const rdbIncrementalSync = parameter.boolean({
  name: 'rdb-save-incremental-fsync',
  default: true,
  summary: 'Syncs a snapshot as it is written, not only at its end.',
});

export const stopWritesOnSaveError = parameter.boolean({
  name: 'stop-writes-on-bgsave-error',
  default: true,
  summary: 'Refuses writes while snapshots are failing.',
});

export const keySaveDelay = parameter.integer({
  name: 'rdb-key-save-delay',
  default: 0,
  min: -INT32_MAX - 1,
  max: INT32_MAX,
  hidden: true,
  summary: 'Microseconds to pause for each key saved, for tests.',
});

export const keyLoadDelay = parameter.integer({
  name: 'key-load-delay',
  default: 0,
  min: -INT32_MAX - 1,
  max: INT32_MAX,
  hidden: true,
  summary: 'Microseconds to pause for each key loaded, for tests.',
});

export const snapshotParameters = [
  savePoints,
  dbFilename,
  rdbChecksum,
  rdbIncrementalSync,
  stopWritesOnSaveError,
  keySaveDelay,
  keyLoadDelay,
];
