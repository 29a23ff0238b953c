import { type Config, parameter } from '@cinnabar/config';
import { MOST_LISTPACK_BYTES } from '@cinnabar/structures';

const maxListpackEntries = parameter.integer({
  name: 'zset-max-listpack-entries',
  aliases: ['zset-max-ziplist-entries'],
  default: 128,
  summary: 'The most members in a sorted set kept as a listpack.',
});

const maxListpackValue = parameter.memory({
  name: 'zset-max-listpack-value',
  aliases: ['zset-max-ziplist-value'],
  default: 64,
  summary: 'The longest member in a sorted set kept as a listpack.',
});

export const sortedSetParameters = [maxListpackEntries, maxListpackValue];

/** When a sorted set leaves the listpack. */
export class SortedSetLimits {
  private mostMembers = 0;
  private longestMember = 0;

  constructor(config: Config) {
    config.watchAll(sortedSetParameters, () => {
      this.mostMembers = config.get(maxListpackEntries);
      this.longestMember = config.get(maxListpackValue);
    });
  }

  allowListpack(size: number, longestMember: number, bytes: number): boolean {
    return size <= this.mostMembers && longestMember <= this.longestMember && bytes <= MOST_LISTPACK_BYTES;
  }
}
