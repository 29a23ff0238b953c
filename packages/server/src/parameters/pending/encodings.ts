/** When each type of value leaves its compact encoding. */
import { INT32_MAX, parameter } from '@cinnabar/config';

export const encodingParameters = [
  parameter.integer({
    name: 'list-max-listpack-size',
    aliases: ['list-max-ziplist-size'],
    default: -2,
    min: -INT32_MAX - 1,
    max: INT32_MAX,
    summary: 'The most elements in one block of a list, or with -1 to -5 its size: 4, 8, 16, 32 or 64 kB.',
  }),
  parameter.integer({
    name: 'list-compress-depth',
    default: 0,
    max: INT32_MAX,
    summary: 'How many blocks at each end of a list stay uncompressed; 0 compresses none.',
  }),
  parameter.memory({
    name: 'stream-node-max-bytes',
    default: 4096,
    summary: 'The largest block of a stream; 0 is no limit.',
  }),
  parameter.integer({
    name: 'stream-node-max-entries',
    default: 100,
    summary: 'The most entries in one block of a stream; 0 is no limit.',
  }),
  parameter.integer({
    name: 'stream-idmp-duration',
    default: 100,
    min: 1,
    max: 86400,
    summary: 'Seconds for which a stream remembers the ID of an idempotent XADD.',
  }),
  parameter.integer({
    name: 'stream-idmp-maxsize',
    default: 100,
    min: 1,
    max: 10000,
    summary: 'How many idempotent IDs a stream remembers for each producer.',
  }),
  parameter.string({
    name: 'locale-collate',
    default: '',
    summary: "The locale by which SORT ALPHA compares; empty takes the environment's.",
  }),
];
