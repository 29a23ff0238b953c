import type { BenchServer } from '../contender.ts';
import { digits, memory, throughput } from '../workload.ts';

const MEMBERS = 1_000_000;
const MEMBER = 'member:__rand_int__';
const SMALL_SETS = 100_000;
const SMALL_SIZE = 10;
const OPERAND_SIZE = 10_000;

/** Spreads scores over the range that redis-benchmark draws from, in no order. */
const scattered = (i: number) => (i * 618_033) % MEMBERS;

function fillLarge(server: BenchServer, count = MEMBERS, scoreOf = scattered): Promise<void> {
  return server.repeat(count, (i) => ['ZADD', 'z', scoreOf(i), `member:${digits(i)}`]);
}

function large(name: string, command: string, target: number, scoreOf = scattered) {
  return throughput({ name, command, target, pipeline: 64, fill: (server) => fillLarge(server, MEMBERS, scoreOf) });
}

function small(name: string, command: string) {
  const fill = (server: BenchServer) =>
    server.repeat(SMALL_SETS * SMALL_SIZE, (i) => {
      return ['ZADD', `z:${digits(i % SMALL_SETS)}`, scattered(i) % SMALL_SETS, `m${Math.floor(i / SMALL_SETS)}`];
    });
  return throughput({ name, command, target: 1.5, pipeline: 64, range: SMALL_SETS, fill });
}

/** Two sets that share half of their members. */
function bulk(name: string, command: string) {
  const fill = (server: BenchServer) =>
    server.repeat(2 * OPERAND_SIZE, (i) => {
      const member = (i >> 1) + (i % 2) * (OPERAND_SIZE / 2);
      return ['ZADD', i % 2 ? 'a' : 'b', scattered(i), `member:${digits(member)}`];
    });
  return throughput({ name, command, target: 1, connections: 2, fill });
}

export default [
  large('ZADD to 1M members', `ZADD z __rand_int__ ${MEMBER}`, 2),
  large('ZRANK in 1M members', `ZRANK z ${MEMBER}`, 2),
  large('ZSCORE in 1M members', `ZSCORE z ${MEMBER}`, 2),
  large('ZRANK in 1M equal scores', `ZRANK z ${MEMBER}`, 1, () => 0),
  large('ZRANGE of the first 10 of 1M', 'ZRANGE z 0 9', 1.5),
  large('ZRANGE of 10 by score in 1M', 'ZRANGE z __rand_int__ +inf BYSCORE LIMIT 0 10 WITHSCORES', 1.5),
  small('ZADD to small sets', 'ZADD z:__rand_int__ __rand_int__ m5'),
  small('ZRANGE of small sets', 'ZRANGE z:__rand_int__ 0 -1'),
  bulk('ZUNIONSTORE of two 10k', 'ZUNIONSTORE out 2 a b'),
  bulk('ZINTERSTORE of two 10k', 'ZINTERSTORE out 2 a b'),
  memory({ name: 'memory a member, 1M members', target: 1 / 0.7, count: MEMBERS, fill: fillLarge }),
  memory({ name: 'memory a member, 5M members', target: 1 / 0.7, count: 5 * MEMBERS, fill: fillLarge }),
];
