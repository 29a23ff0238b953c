/** When each type of value leaves its compact encoding. */
import { parameter } from '@cinnabar/config';

export const encodingParameters = [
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
];
