import { type Config, parameter } from '@cinnabar/config';

const maxListpackEntries = parameter.integer({
  name: 'hash-max-listpack-entries',
  aliases: ['hash-max-ziplist-entries'],
  default: 512,
  summary: 'The most fields in a hash kept as a listpack.',
});

const maxListpackValue = parameter.memory({
  name: 'hash-max-listpack-value',
  aliases: ['hash-max-ziplist-value'],
  default: 64,
  summary: 'The longest field or value in a hash kept as a listpack.',
});

export const hashParameters = [maxListpackEntries, maxListpackValue];

/** When a hash leaves its compact encodings. */
export class HashLimits {
  listpackEntries = 0;
  listpackValue = 0;

  constructor(config: Config) {
    config.watchAll(hashParameters, () => {
      this.listpackEntries = config.get(maxListpackEntries);
      this.listpackValue = config.get(maxListpackValue);
    });
  }
}
