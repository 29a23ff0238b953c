import type { BenchServer } from '../contender.ts';
import { digits, throughput } from '../workload.ts';

const PLACES = 200_000;
const PLACE = 'place:__rand_int__';

/** Evenly over two degrees each way, about five places to a square kilometre. */
function fill(server: BenchServer): Promise<void> {
  const degrees = (start: number, turns: number) => (start + 2 * (turns % 1)).toFixed(6);
  return server.repeat(PLACES, (i) => [
    'GEOADD',
    'map',
    degrees(12, i * 0.754877666),
    degrees(41, i * 0.569840291),
    `place:${digits(i)}`,
  ]);
}

function workload(name: string, command: string, pipeline = 4) {
  return throughput({ name, command, pipeline, target: 1, range: PLACES, fill });
}

export default [
  workload('GEOSEARCH of 150 in a circle', `GEOSEARCH map FROMMEMBER ${PLACE} BYRADIUS 3 KM`),
  workload('GEOSEARCH of the nearest 10', `GEOSEARCH map FROMMEMBER ${PLACE} BYRADIUS 3 KM ASC COUNT 10 WITHDIST`),
  workload('GEOSEARCH of a box with positions', `GEOSEARCH map FROMMEMBER ${PLACE} BYBOX 4 4 KM ASC WITHCOORD`),
  workload('GEODIST', `GEODIST map ${PLACE} ${PLACE}`, 64),
];
