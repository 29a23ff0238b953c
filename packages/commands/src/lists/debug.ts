import { parseMemory } from '@cinnabar/config';
import { ReplyError } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import { ListContext } from '@cinnabar/structures';

const LARGEST_THRESHOLD = 2 ** 32 - 2 ** 20;
const BAD_THRESHOLD = new ReplyError('ERR argument must be a memory value bigger than 1 and smaller than 4gb');

export const packedThreshold = dataCommandGroup('server')({
  name: 'debug|quicklist-packed-threshold',
  summary: 'Has each element of at least this size start a new block of a long list; 0 turns that off.',
  syntax: 'size',
  arity: 3,
  run({ kernel, args, reply }) {
    const bytes = parseMemory(args.text(2));
    if (bytes === undefined || bytes > LARGEST_THRESHOLD) throw BAD_THRESHOLD;
    kernel.get(ListContext).solitaryLength = Number(bytes) || Number.POSITIVE_INFINITY;
    reply.ok();
  },
});
