/** ZUNION, ZINTER, ZDIFF and their kin. */
import { INT64_MAX } from '@cinnabar/bytes';
import { keyAt, keysCountedAt, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { type Keyspace, type SortedSetBuilder, setType, sortedSetType, Type } from '@cinnabar/keyspace';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { storeResult } from '../shared/store.ts';
import {
  AGGREGATES,
  type Aggregate,
  intersect,
  MISSING_KEY,
  type Operand,
  type Scored,
  scoredSet,
  subtract,
  unite,
  visitIntersection,
} from './operations.ts';
import { beginMembers, command, scoresFor } from './shared.ts';

const OPTIONS = keywords('weights', 'aggregate', 'withscores', 'limit');
const AGGREGATE_NAMES = keywords('sum', 'min', 'max');
const BAD_WEIGHT = new ReplyError('ERR weight value is not a float');
const BAD_LIMIT = new ReplyError("ERR LIMIT can't be negative");

type Option = 'weights' | 'aggregate' | 'withscores' | 'limit';

interface Request {
  readonly operands: readonly Operand[];
  aggregate: Aggregate;
  withScores: boolean;
  /** 0 is none. */
  limit: number;
}

function sourceOf({ db }: DataCall, entry: Pointer): Scored {
  if (entry === NULL) return MISSING_KEY;
  return db.holds(entry, Type.Set) ? scoredSet(db.valueAs(setType, entry)) : db.valueAs(sortedSetType, entry);
}

function parseRequest(call: DataCall, keyCountAt: number, allowed: readonly Option[]): Request {
  const { args } = call;
  const keyCount = args.integer(keyCountAt);
  if (keyCount < 1) throw new ReplyError(`ERR at least 1 input key is needed for '${call.command.name}' command`);
  if (keyCountAt + keyCount >= args.count) throw SYNTAX_ERROR;
  const operands: Operand[] = [];
  for (let i = 1; i <= keyCount; i++) {
    const entry = call.db.read(args.at(keyCountAt + i));
    operands.push({ entry, source: sourceOf(call, entry), weight: 1 });
  }

  const request: Request = { operands, aggregate: AGGREGATES.sum, withScores: false, limit: 0 };
  for (let i = keyCountAt + 1 + keyCount; i < args.count; i++) {
    const option = args.lookUp(i, OPTIONS);
    if (option === undefined || !allowed.includes(option)) throw SYNTAX_ERROR;
    if (option === 'withscores') request.withScores = true;
    else if (i + (option === 'weights' ? keyCount : 1) >= args.count) throw SYNTAX_ERROR;
    else if (option === 'weights') for (const operand of operands) operand.weight = args.double(++i, BAD_WEIGHT);
    else if (option === 'limit') request.limit = args.integerIn(++i, 0, INT64_MAX, BAD_LIMIT);
    else {
      const name = args.lookUp(++i, AGGREGATE_NAMES);
      if (name === undefined) throw SYNTAX_ERROR;
      request.aggregate = AGGREGATES[name];
    }
  }
  return request;
}

/** The command that replies with the result, and the one that stores it. */
function operationCommands(
  name: 'zunion' | 'zinter' | 'zdiff',
  what: string,
  operation: (keyspace: Keyspace, operands: readonly Operand[], aggregate: Aggregate) => SortedSetBuilder,
) {
  const isWeighted = name !== 'zdiff';
  const options: Option[] = isWeighted ? ['weights', 'aggregate'] : [];
  const syntax = `numkeys:integer key...${isWeighted ? ' [WEIGHTS weight:integer...] [AGGREGATE (SUM | MIN | MAX)]' : ''}`;
  const replyOptions: Option[] = [...options, 'withscores'];
  const storeName = `${name}store` as const;
  return [
    command({
      name,
      summary: `Returns ${what}.`,
      syntax: `${syntax} [WITHSCORES]`,
      arity: -3,
      flags: ['readonly'],
      keys: [keysCountedAt(1, 'RO access')],
      run(call) {
        const { db, reply } = call;
        const { operands, aggregate, withScores } = parseRequest(call, 1, replyOptions);
        const result = operation(db.keyspace, operands, aggregate);
        const scores = scoresFor(reply, withScores);
        beginMembers(reply, result.size, scores);
        result.send(reply, scores);
      },
    }),
    command({
      name: storeName,
      summary: `Stores ${what}, and counts them.`,
      syntax: `destination:key ${syntax}`,
      arity: -4,
      flags: ['write', 'denyoom'],
      keys: [keyAt(1, 'OW update'), keysCountedAt(2, 'RO access')],
      run(call) {
        const { operands, aggregate } = parseRequest(call, 2, options);
        storeResult(call, call.args.at(1), operation(call.db.keyspace, operands, aggregate).finish(), storeName);
      },
    }),
  ];
}

const zintercard = command({
  name: 'zintercard',
  summary: 'Counts the members that all the sorted sets have, up to a limit.',
  syntax: 'numkeys:integer key... [LIMIT limit:integer]',
  arity: -3,
  flags: ['readonly'],
  keys: [keysCountedAt(1, 'RO access')],
  run(call) {
    const { operands, aggregate, limit } = parseRequest(call, 1, ['limit']);
    let count = 0;
    visitIntersection(operands, aggregate, () => ++count === limit);
    call.reply.integer(count);
  },
});

export const algebraCommands = [
  ...operationCommands('zunion', 'the members that any of the sorted sets has', unite),
  ...operationCommands('zinter', 'the members that all the sorted sets have', intersect),
  ...operationCommands('zdiff', 'the members that only the first sorted set has', subtract),
  zintercard,
];
