/** LMPOP, ZMPOP and their blocking forms, which all take `numkeys key... side [COUNT count]`. */
import { INT64_MAX, type Slice } from '@cinnabar/bytes';
import { type Arguments, type Ending, keysCountedAt, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import type { dataCommandGroup, Value, ValueType } from '@cinnabar/keyspace';
import { blockOnKeys, timeoutSecondsAt } from './blocking.ts';
import type { DataCall } from './call.ts';

const NO_KEYS = new ReplyError('ERR numkeys should be greater than 0');
const NO_COUNT = new ReplyError('ERR count should be greater than 0');

interface MultiPop<Cursor extends Value, Side> {
  readonly name: string;
  /** With no full stop. */
  readonly summary: string;
  readonly sidesSyntax: string;
  readonly type: ValueType<Cursor>;
  sideAt(args: Arguments, index: number): Side;
  /** Replies with an array of what it takes, and states its effect. */
  pop(call: DataCall, key: Slice, value: Cursor, side: Side, most: number): void;
}

/** The command, and its blocking form. */
export function multiPopCommands<Cursor extends Value, Side>(
  command: ReturnType<typeof dataCommandGroup>,
  { name, summary, sidesSyntax, type, sideAt, pop }: MultiPop<Cursor, Side>,
) {
  function run(call: DataCall, blocks: boolean): Ending {
    const { db, args, reply } = call;
    const firstKey = blocks ? 3 : 2;
    const keysEnd = firstKey + args.integerIn(firstKey - 1, 1, INT64_MAX, NO_KEYS);
    if (keysEnd >= args.count) throw SYNTAX_ERROR;
    const side = sideAt(args, keysEnd);
    const hasCount = args.is(keysEnd + 1, 'count') && keysEnd + 2 < args.count;
    const most = hasCount ? args.integerIn(keysEnd + 2, 1, INT64_MAX, NO_COUNT) : 1;
    if (args.count !== keysEnd + (hasCount ? 3 : 1)) throw SYNTAX_ERROR;
    const timeoutMs = blocks ? timeoutSecondsAt(call, 1) : 0;

    for (let i = firstKey; i < keysEnd; i++) {
      const key = args.at(i);
      const value = db.findForWrite(type, key);
      if (value === undefined) continue;
      reply.array(2);
      reply.bulk(key);
      return pop(call, key, value, side, most);
    }
    if (!blocks) return reply.nullArray();
    return blockOnKeys(call, { firstKey, keysEnd, timeoutMs, type: type.id, timeOut: (late) => late.nullArray() });
  }

  const syntax = `numkeys:integer key... (${sidesSyntax}) [COUNT count:integer]`;
  return [
    command({
      name,
      summary: `${summary}.`,
      syntax,
      arity: -4,
      flags: ['write'],
      keys: [keysCountedAt(1, 'RW access delete')],
      run: (call) => run(call, false),
    }),
    command({
      name: `b${name}`,
      summary: `${summary}, waiting until one does.`,
      syntax: `timeout:double ${syntax}`,
      arity: -5,
      flags: ['write', 'blocking'],
      keys: [keysCountedAt(2, 'RW access delete')],
      run: (call) => run(call, true),
    }),
  ];
}
