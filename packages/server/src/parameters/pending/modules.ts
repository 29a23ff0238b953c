/** Modules. */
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

export const moduleParameters = [defaultOnly(loadmodule)];
