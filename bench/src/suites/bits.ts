import { randomBytes } from 'node:crypto';
import type { BenchServer } from '../contender.ts';
import { digits, throughput } from '../workload.ts';

const KEYS = 10_000;

function onBitmaps(size: string, bytes: number, pipeline: number) {
  const fill = (server: BenchServer) => server.repeat(2, (i) => ['SET', `bits:${i}`, randomBytes(bytes)]);
  const common = { target: 1, pipeline, fill };
  return [
    throughput({ ...common, name: `BITCOUNT ${size}`, command: 'BITCOUNT bits:0' }),
    throughput({ ...common, name: `BITOP AND ${size}`, command: 'BITOP AND result bits:0 bits:1' }),
  ];
}

function onManyKeys(name: string, command: string, fill: (key: string) => string[]) {
  return throughput({
    name,
    command,
    target: 1,
    pipeline: 64,
    range: KEYS,
    fill: (server) => server.repeat(KEYS, (i) => fill(`key:${digits(i)}`)),
  });
}

const emptyBitmap = (key: string) => ['SETBIT', key, '1000', '0'];
const fillDense = (server: BenchServer) => server.repeat(100_000, (i) => ['PFADD', `visitors:${i % 2}`, i]);
const onDense = { target: 1, range: 1_000_000_000, fill: fillDense };

export default [
  onManyKeys('SETBIT', 'SETBIT key:__rand_int__ 777 1', emptyBitmap),
  onManyKeys('BITFIELD INCRBY', 'BITFIELD key:__rand_int__ INCRBY u32 #3 1', emptyBitmap),
  ...onBitmaps('1 kB', 1024, 16),
  ...onBitmaps('1 MB', 2 ** 20, 1),
  onManyKeys('PFADD, sparse', 'PFADD key:__rand_int__ __rand_int__', (key) => ['PFADD', key]),
  throughput({ ...onDense, name: 'PFADD, dense', pipeline: 64, command: 'PFADD visitors:0 __rand_int__' }),
  throughput({ ...onDense, name: 'PFCOUNT of one', pipeline: 64, command: 'PFCOUNT visitors:0' }),
  throughput({ ...onDense, name: 'PFCOUNT of two', command: 'PFCOUNT visitors:0 visitors:1' }),
];
