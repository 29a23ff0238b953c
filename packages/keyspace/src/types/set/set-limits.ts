import { type Config, parameter } from '@cinnabar/config';

const maxIntsetEntries = parameter.integer({
  name: 'set-max-intset-entries',
  default: 512,
  summary: 'The most members in a set of integers kept as an intset.',
});

const maxListpackEntries = parameter.integer({
  name: 'set-max-listpack-entries',
  default: 128,
  summary: 'The most members in a set kept as a listpack.',
});

const maxListpackValue = parameter.integer({
  name: 'set-max-listpack-value',
  default: 64,
  summary: 'The longest member in a set kept as a listpack.',
});

export const setParameters = [maxIntsetEntries, maxListpackEntries, maxListpackValue];

/** Keeps an intset within 1 GiB, whatever the setting says. */
const MOST_INTSET_ENTRIES = 2 ** 27;

/** When a set leaves its compact encodings. */
export class SetLimits {
  intsetEntries = 0;
  listpackEntries = 0;
  listpackValue = 0;

  constructor(config: Config) {
    config.watchAll(setParameters, () => {
      this.intsetEntries = Math.min(config.get(maxIntsetEntries), MOST_INTSET_ENTRIES);
      this.listpackEntries = config.get(maxListpackEntries);
      this.listpackValue = config.get(maxListpackValue);
    });
  }
}
