import type { Reply } from '../../../support/standalone.ts';
import type { Draw } from '../draw.ts';
import { type Hints, hasToken, oneOf, wordsAfter } from '../hints.ts';
import { mapFields, mapItems, shapeOnly } from '../normalise.ts';
import { isBrief, mayWait } from '../time.ts';

const MAX_ID = '18446744073709551615-18446744073709551615';

function knownId(draw: Draw): string {
  if (draw.chance(0.05)) return draw.pick(['0-0', MAX_ID, '18446744073709551616', '1-', '-', '+', '$', '>']);
  return `${draw.earlier()}${draw.pick(['', '-0', '-0', '-1'])}`;
}

const newId = (draw: Draw) =>
  draw.chance(0.15) ? `${draw.earlier()}-*` : `${draw.next()}${draw.pick(['', '-0', '-*'])}`;
const bound = (end: string) => (draw: Draw) => draw.pick([end, end, knownId(draw), `(${knownId(draw)}`]);

/** In a row that describes a pending entry, the time comes just before the count of deliveries, which is last. */
function withoutTime(row: Reply): Reply {
  return mapItems(row, (cell, i) =>
    cell.type === 'integer' && 'items' in row && i === row.items.length - 2 ? shapeOnly(cell) : cell,
  );
}

const withoutTimes = (rows: Reply) => mapItems(rows, withoutTime);
const blank = (...names: string[]) => Object.fromEntries(names.map((name) => [name, shapeOnly]));
const drop = (...names: string[]) => Object.fromEntries(names.map((name) => [name, () => undefined]));

const INFO_FIELDS = {
  ...blank('radix-tree-keys', 'radix-tree-nodes', 'seen-time', 'active-time', 'idle', 'inactive'),
  // Idempotent XADD and XNACK are newer than the Redis that we stand for.
  ...drop(
    'idmp-duration',
    'idmp-maxsize',
    'pids-tracked',
    'iids-tracked',
    'iids-added',
    'iids-duplicates',
    'nacked-count',
  ),
  pending: withoutTimes,
};

export default {
  keyPrefix: 'stream',
  smallLimits: { 'stream-node-max-entries': 4 },
  largeSizes: [99, 101, 250],
  hugeSizes: [1200],
  populate: (key, size, draw) => [
    ...Array.from({ length: size }, () => [
      'XADD',
      key,
      `${draw.next()}-0`,
      draw.pick(['a', 'a', 'b']),
      draw.element(),
    ]),
    ['XGROUP', 'CREATE', key, 'g0', '0'],
    ['XREADGROUP', 'GROUP', 'g0', 'c0', 'COUNT', String(Math.ceil(size / 2)), 'STREAMS', key, '>'],
  ],
  contents: { stream: (key) => [['XINFO', 'STREAM', key, 'FULL', 'COUNT', '0']] },
  arguments: {
    ...{ id: knownId, lastid: knownId, 'last-id': knownId, 'max-deleted-id': knownId },
    start: bound('-'),
    end: bound('+'),
    group: oneOf('g0', 'g0', 'g0', 'g1'),
    consumer: oneOf('c0', 'c1', 'c2'),
    threshold: (draw) => (draw.chance(0.5) ? String(draw.between(0, draw.size + 2)) : knownId(draw)),
    milliseconds: oneOf(1),
    // Idle times are nothing, or far from every threshold.
    'min-idle-time': oneOf(0, 0, 0, 1_000_000),
    ms: oneOf(0, 5_000_000),
    'unix-time-milliseconds': oneOf(1000, -1),
  },
  commands: {
    // An id of `*` comes from the clock.
    xadd: { weight: 10, arguments: { id: newId }, skip: (words) => words.includes('*') },
    'xread xreadgroup': {
      skip: (words) => hasToken(words, 'CLAIM') || wordsAfter(words, 'BLOCK').some((timeout) => mayWait(timeout, '1')),
    },
    xreadgroup: { weight: 3, arguments: { id: (draw) => (draw.chance(0.7) ? '>' : knownId(draw)) } },
    xclaim: { skip: (words) => isBrief(words[4]) },
    // Redis sets memory aside for the whole count, and fails if it cannot.
    xautoclaim: {
      skip: (words) => isBrief(words[4]) || wordsAfter(words, 'COUNT').some((count) => Number(count) > 1e6),
    },
    xpending: { skip: (words) => wordsAfter(words, 'IDLE').some(isBrief), normalise: withoutTimes },
    'xinfo|stream xinfo|groups xinfo|consumers': { normalise: (reply) => mapFields(reply, INFO_FIELDS) },
    'xgroup|destroy xsetid': { weight: 0.3 },
  },
} satisfies Hints;
