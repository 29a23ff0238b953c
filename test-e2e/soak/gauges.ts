/** Whether a process that lives through the whole soak keeps to the same memory and descriptors. */
import { readdirSync } from 'node:fs';
import type { ServerProcess } from '../support/standalone.ts';
import { infoOf } from './site.ts';

const MB = 2 ** 20;
/** Fewer say nothing about a trend. */
const FEWEST_SAMPLES = 9;

/** `slack` is what a gauge may gain without a leak, as its node changes its role and its share of the slots. */
const GAUGES: { name: string; slack: number; read(server: ServerProcess): number | Promise<number> }[] = [
  { name: 'resident MB', slack: 8, read: (server) => server.memoryBytes() / MB },
  { name: 'used_memory MB', slack: 1, read: async (server) => Number((await infoOf(server)).used_memory) / MB },
  { name: 'descriptors', slack: 2, read: ({ pid }) => readdirSync(`/proc/${pid}/fd`).length },
];

const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

export class Gauges {
  private readonly series;

  constructor(servers: readonly ServerProcess[]) {
    this.series = servers.flatMap((server) => GAUGES.map((gauge) => ({ server, gauge, samples: [] as number[] })));
  }

  /** Returns the readings as text. */
  async sample(): Promise<string> {
    for (const { server, gauge, samples } of this.series) samples.push(await gauge.read(server));
    const readingsOf = (gauge: (typeof GAUGES)[number]) =>
      this.series.flatMap((it) => (it.gauge === gauge ? Number(it.samples.at(-1)!.toFixed(1)) : []));
    return GAUGES.map((gauge) => `${gauge.name} ${readingsOf(gauge).join(' ')}`).join(', ');
  }

  /** Compares the last third of the run with the middle one. In the first, the data and the compiled code still grow. */
  requireFlat(report: (line: string) => void): void {
    const third = Math.floor(this.series[0]!.samples.length / 3);
    if (third * 3 < FEWEST_SAMPLES) return report('The run was too short to judge memory and descriptors.');
    const growing = this.series.filter(({ server, gauge, samples }) => {
      const [middle, last] = [median(samples.slice(-2 * third, -third)), median(samples.slice(-third))];
      report(`${server.port} ${gauge.name}: ${middle.toFixed(1)} in the middle third, ${last.toFixed(1)} in the last`);
      return last > middle + gauge.slack;
    });
    if (growing.length > 0) throw new Error(`Not flat: ${growing.map(({ gauge }) => gauge.name).join(', ')}`);
  }
}
