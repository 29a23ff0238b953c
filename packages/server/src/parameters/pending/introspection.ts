/** Client-side caching. */
import { parameter } from '@cinnabar/config';

export const introspectionParameters = [
  parameter.integer({
    name: 'tracking-table-max-keys',
    default: 1_000_000,
    summary: "How many keys are tracked for clients' caches; 0 is no limit.",
  }),
];
