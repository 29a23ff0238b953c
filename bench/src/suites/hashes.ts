import type { BenchServer } from '../contender.ts';
import { digits, memory, throughput } from '../workload.ts';

const MILLION = 1_000_000;
const SMALL_HASHES = 200_000;
const FIELD = 'f:__rand_int__';
const SMALL_KEY = 'user:__rand_int__';
const VALUE = 'v'.repeat(16);
const FIVE_FIELDS = ['name', 'email', 'city', 'plan', 'token'].flatMap((field) => [field, VALUE]);

function fillLarge(server: BenchServer, count: number): Promise<void> {
  return server.repeat(count, (i) => ['HSET', 'hash', `f:${digits(i)}`, VALUE]);
}

function fillSmall(server: BenchServer, count: number): Promise<void> {
  return server.repeat(count, (i) => ['HSET', `user:${digits(i)}`, ...FIVE_FIELDS]);
}

function onLarge(name: string, command: string, target = 1.5) {
  const fill = (server: BenchServer) => fillLarge(server, MILLION);
  return throughput({ name: `${name}, 1M fields`, command, pipeline: 64, target, fill });
}

function onSmall(name: string, command: string, target = 1.5) {
  const fill = (server: BenchServer) => fillSmall(server, SMALL_HASHES);
  return throughput({ name: `${name}, 5 fields`, command, pipeline: 64, range: SMALL_HASHES, target, fill });
}

export default [
  onLarge('HSET', `HSET hash ${FIELD} ${VALUE}`),
  onLarge('HGET', `HGET hash ${FIELD}`),
  onLarge('HEXPIRE', `HEXPIRE hash 1000 FIELDS 1 ${FIELD}`, 1),
  onSmall('HSET', `HSET ${SMALL_KEY} city ${VALUE}`),
  onSmall('HGET', `HGET ${SMALL_KEY} city`),
  onSmall('HGETALL', `HGETALL ${SMALL_KEY}`),
  onSmall('HINCRBY', `HINCRBY ${SMALL_KEY} visits 1`),
  onSmall('HEXPIRE', `HEXPIRE ${SMALL_KEY} 1000 FIELDS 1 token`, 1),
  throughput({
    name: 'HGETALL, 1000 fields',
    command: 'HGETALL hash',
    connections: 4,
    target: 1,
    fill: (server) => fillLarge(server, 1000),
  }),
  memory({ name: 'memory a hash, 1M of 5 fields', target: 1, count: MILLION, fill: fillSmall }),
  memory({ name: 'memory a field, 1M fields', target: 1, count: MILLION, fill: fillLarge }),
];
