import type { BenchServer } from '../contender.ts';
import { digits, memory, throughput } from '../workload.ts';

const MILLION = 1_000_000;
const SMALL_SETS = 100_000;
const MEMBER = 'm:__rand_int__';
const SMALL_KEY = 'set:__rand_int__';

function fillSet(server: BenchServer, count: number, key = 'set', first = 0): Promise<void> {
  return server.repeat(count, (i) => ['SADD', key, `m:${digits(first + i)}`]);
}

function onLarge(name: string, command: string) {
  const fill = (server: BenchServer) => fillSet(server, MILLION);
  return throughput({ name: `${name}, 1M members`, command, pipeline: 64, target: 1.5, fill });
}

function onSmall(name: string, command: string, members: string[]) {
  const fill = (server: BenchServer) => server.repeat(SMALL_SETS, (i) => ['SADD', `set:${digits(i)}`, ...members]);
  return throughput({ name, command, pipeline: 64, range: SMALL_SETS, target: 1.5, fill });
}

/** On two sets that share half of their members. */
function bulk(name: string, command: string, size: number) {
  return throughput({
    name: `${name} of two sets of ${size}`,
    command,
    connections: 4,
    target: 1,
    async fill(server) {
      await fillSet(server, size, 'a');
      await fillSet(server, size, 'b', size / 2);
    },
  });
}

const WORDS = Array.from({ length: 10 }, (_, i) => `member:${i}`);
const INTEGERS = Array.from({ length: 100 }, (_, i) => String(i * 1000));

export default [
  onLarge('SADD', `SADD set ${MEMBER}`),
  onLarge('SISMEMBER', `SISMEMBER set ${MEMBER}`),
  onSmall('SADD, 10 members', `SADD ${SMALL_KEY} member:5`, WORDS),
  onSmall('SISMEMBER, 10 members', `SISMEMBER ${SMALL_KEY} member:5`, WORDS),
  onSmall('SISMEMBER, 100 integers', `SISMEMBER ${SMALL_KEY} 31000`, INTEGERS),
  bulk('SINTER', 'SINTER a b', 100),
  bulk('SINTER', 'SINTER a b', 10_000),
  bulk('SUNIONSTORE', 'SUNIONSTORE c a b', 10_000),
  memory({ name: 'memory a member, 1M members', target: 1, count: MILLION, fill: fillSet }),
];
