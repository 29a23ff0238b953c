import type { BenchServer } from '../contender.ts';
import { digits, memory, throughput } from '../workload.ts';

const MILLION = 1_000_000;
const SMALL_LISTS = 100_000;
const VALUE = 'v'.repeat(16);
const BATCH = 100;
const pipelined = { target: 1.5, pipeline: 64 };

function fillList(server: BenchServer, count: number, element: (i: number) => string = () => VALUE): Promise<void> {
  const batch = (first: number) => Array.from({ length: BATCH }, (_, i) => element(first + i));
  return server.repeat(Math.ceil(count / BATCH), (i) => ['RPUSH', 'list', ...batch(i * BATCH)]);
}

function fillSmallLists(server: BenchServer, count: number, size: number): Promise<void> {
  const elements = new Array<string>(size).fill(VALUE);
  return server.repeat(count, (i) => ['RPUSH', `list:${digits(i)}`, ...elements]);
}

/** Brings the long list to 1M elements and `extra` more. */
async function restock(server: BenchServer, extra: number): Promise<void> {
  await server.client.call('LTRIM', 'list', 0, MILLION - 1);
  await fillList(server, MILLION + extra - Number(await server.client.call('LLEN', 'list')));
}

function onLongList(command: string, takes: boolean) {
  const name = `${command.split(' ')[0]} on 1M elements`;
  return throughput({
    ...pipelined,
    name,
    command,
    beforeRun: (server, requests) => restock(server, takes ? requests : 0),
  });
}

/** A run spreads over enough lists to change each by a few elements. */
function onSmallLists(command: string, size: number) {
  return throughput({
    ...pipelined,
    name: `${command.split(' ')[0]} on small lists`,
    command,
    range: SMALL_LISTS,
    async beforeRun(server) {
      await server.client.call('FLUSHALL', 'SYNC');
      await fillSmallLists(server, SMALL_LISTS, size);
    },
  });
}

const scrambled = (i: number) => Math.imul(i + 1, 0x9e3779b1) >>> 8;

function sorting(name: string, command: string, element: (i: number) => string) {
  async function fill(server: BenchServer): Promise<void> {
    await fillList(server, 1000, element);
    await server.repeat(1000, (i) => ['SET', `weight:${element(i)}`, scrambled(i)]);
  }
  return throughput({ name, command, target: 1, connections: 4, fill });
}

export default [
  onLongList(`LPUSH list ${VALUE}`, false),
  onLongList(`RPUSH list ${VALUE}`, false),
  onLongList('LPOP list', true),
  onLongList('RPOP list', true),
  onLongList('LMOVE list list RIGHT LEFT', false),
  onLongList('LINDEX list 400000', false),
  onSmallLists(`LPUSH list:__rand_int__ ${VALUE}`, 5),
  onSmallLists('LPOP list:__rand_int__', 50),
  throughput({
    name: 'LRANGE of 600',
    command: 'LRANGE list 0 599',
    target: 1,
    fill: (server) => fillList(server, MILLION),
  }),
  sorting('SORT of 1000 numbers', 'SORT list', (i) => String(scrambled(i))),
  sorting('SORT ALPHA of 1000', 'SORT list ALPHA', (i) => `user:${scrambled(i)}`),
  sorting('SORT BY, first 10 of 1000', 'SORT list BY weight:* LIMIT 0 10', String),
  memory({ name: 'memory an element, 1M elements', target: 1, count: MILLION, fill: fillList }),
  memory({ name: 'memory an element, 20M elements', target: 1, count: 20 * MILLION, fill: fillList }),
  memory({
    name: 'memory a list, 1M of five elements',
    target: 1,
    count: MILLION,
    fill: (server, count) => fillSmallLists(server, count, 5),
  }),
];
