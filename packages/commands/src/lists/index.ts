import { INT32_MAX, parameter } from '@cinnabar/config';
import type { Feature } from '@cinnabar/kernel';
import { Keyspace, listType } from '@cinnabar/keyspace';
import { ListContext } from '@cinnabar/structures';
import { packedThreshold } from './debug.ts';
import { elementCommands } from './elements.ts';
import { moveCommands } from './move.ts';
import { popCommands } from './pop.ts';
import { pushCommands } from './push.ts';
import { searchCommands } from './search.ts';

const blockLimit = parameter.integer({
  name: 'list-max-listpack-size',
  aliases: ['list-max-ziplist-size'],
  default: -2,
  min: -INT32_MAX - 1,
  max: INT32_MAX,
  summary: 'The most elements in one block of a list, or with -1 to -5 its size: 4, 8, 16, 32 or 64 kB.',
});

const compressDepth = parameter.integer({
  name: 'list-compress-depth',
  default: 0,
  max: INT32_MAX,
  summary: 'How many blocks at each end of a list stay uncompressed; 0 compresses none.',
});

export const listsFeature: Feature = {
  commands: [...pushCommands, ...popCommands, ...moveCommands, ...elementCommands, ...searchCommands, packedThreshold],
  parameters: [blockLimit, compressDepth],
  install(kernel) {
    const { arena, values } = kernel.get(Keyspace);
    const context = kernel.provide(new ListContext(arena));
    kernel.config.watch(blockLimit, (limit) => context.setBlockLimit(limit));
    kernel.config.watch(compressDepth, (depth) => {
      context.compressDepth = depth;
    });
    values.register(listType);
  },
};
