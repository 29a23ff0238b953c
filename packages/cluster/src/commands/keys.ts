/** The subcommands about what is in a slot. */
import { SLOT_COUNT, Slice, slotOf, slotsIn } from '@cinnabar/bytes';
import { type Arguments, ReplyError, SYNTAX_ERROR, subcommandSyntaxError } from '@cinnabar/kernel';
import { writeValue } from '@cinnabar/resp';
import { Router } from '../router.ts';
import { ANY_TIME, command, slotRangeAt, VARIES } from './shared.ts';

const BAD_LIMIT = new ReplyError(`ERR Limit has to lie in between 1 and ${SLOT_COUNT} (maximum number of slots).`);

const isSlot = (slot: number): boolean => slot >= 0 && slot < SLOT_COUNT;

const keySlot = command({
  name: 'cluster|keyslot',
  summary: 'Returns the slot of a key.',
  syntax: 'key:string',
  arity: 3,
  flags: ANY_TIME,
  run: ({ args, reply }) => reply.integer(slotOf(args.at(2))),
});

const countKeys = command({
  name: 'cluster|countkeysinslot',
  summary: 'Counts the keys that this node has in a slot.',
  syntax: 'slot:integer',
  arity: 3,
  flags: ['stale'],
  run({ args, reply }, { data }) {
    const slot = args.integer(2);
    if (!isSlot(slot)) throw new ReplyError('ERR Invalid slot');
    reply.integer(data.countKeys(slot));
  },
});

const getKeys = command({
  name: 'cluster|getkeysinslot',
  summary: 'Returns up to so many of the keys that this node has in a slot.',
  syntax: 'slot:integer count:integer',
  arity: 4,
  flags: ['stale'],
  tips: VARIES,
  run({ args, reply }, { data }) {
    const [slot, count] = [args.integer(2), args.integer(3)];
    if (!isSlot(slot) || count < 0) throw new ReplyError('ERR Invalid slot or number of keys');
    const entries = data.entriesIn(slot, count);
    const key = new Slice();
    reply.array(entries.length);
    for (const entry of entries) reply.bulk(data.db.keyspace.keyOf(entry, key));
  },
});

function parseOrder(args: Arguments): { limit: number; sign: number } {
  let limit: number | undefined;
  let sign: number | undefined;
  for (let i = 4; i < args.count; i++) {
    const isLimit = args.is(i, 'limit') && i + 1 < args.count;
    if (!isLimit && !args.is(i, 'asc') && !args.is(i, 'desc')) throw SYNTAX_ERROR;
    if ((isLimit ? limit : sign) !== undefined)
      throw new ReplyError('ERR Multiple filters of the same type are disallowed.');
    if (isLimit) limit = args.integerIn(++i, 1, SLOT_COUNT, BAD_LIMIT);
    else sign = args.is(i, 'asc') ? 1 : -1;
  }
  return { limit: limit ?? SLOT_COUNT, sign: sign ?? -1 };
}

const slotStats = command({
  name: 'cluster|slot-stats',
  summary: "Gives figures for this shard's slots: those in a range, or the greatest or least by one figure.",
  syntax: '(SLOTSRANGE (start-slot:integer end-slot:integer) | ORDERBY (metric [LIMIT limit:integer] [ASC | DESC]))',
  arity: -4,
  flags: ANY_TIME,
  tips: [...VARIES, 'request_policy:all_shards'],
  run(call, { view, data }) {
    const { args, kernel, reply } = call;
    const metrics = new Map([['key-count', (slot: number) => data.countKeys(slot)]]);
    for (const [name, totals] of kernel.get(Router).stats.totals)
      metrics.set(name, (slot) => Math.floor(totals[slot]!));
    let slots = slotsIn(view.slotsOf(view.myMaster));
    if (args.is(2, 'slotsrange') && args.count === 5) {
      const [first, last] = slotRangeAt(args, 3, 'Start');
      slots = slots.filter((slot) => slot >= first && slot <= last);
    } else if (args.is(2, 'orderby')) {
      const measure = metrics.get(args.excerpt(3).toLowerCase());
      if (measure === undefined) throw new ReplyError('ERR Unrecognized sort metric for ORDERBY.');
      const { limit, sign } = parseOrder(args);
      slots = slots.sort((a, b) => sign * (measure(a) - measure(b))).slice(0, limit);
    } else throw subcommandSyntaxError(call);
    writeValue(
      reply,
      slots.map((slot) => [slot, new Map(Array.from(metrics, ([name, measure]) => [name, measure(slot)]))]),
    );
  },
});

export const keyCommands = [keySlot, countKeys, getKeys, slotStats];
