/** Lua scripts, and modules. */
import { parameter } from '@cinnabar/config';
import { defaultOnly } from '../default-only.ts';

/** Each line's words: the module's path, then its arguments. */
const loadmodule = parameter.custom<readonly string[][]>({
  name: 'loadmodule',
  default: [],
  fileOnly: true,
  summary: 'Loads a module at start.',
  parse: (words) => [words],
  combine: (earlier, later) => [...earlier, ...later],
  format: () => '',
  rewrite: (lines) => [...lines],
});

export const scriptingParameters = [
  defaultOnly(loadmodule),
  parameter.integer({
    name: 'busy-reply-threshold',
    aliases: ['lua-time-limit'],
    default: 5000,
    summary: 'Milliseconds that a script may run before other clients are told BUSY.',
  }),
];
