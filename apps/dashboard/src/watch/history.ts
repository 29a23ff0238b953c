/** The figures behind the charts: a sample a second for a quarter of an hour, and their means by minute for a day. */
import { type Address, answers, type NodeStatus } from '@cinnabar/topology';
import * as v from 'valibot';

/** Operations, hits, misses and evictions are per second. */
const reading = v.object({
  operations: v.number(),
  hits: v.number(),
  misses: v.number(),
  evictions: v.number(),
  memory: v.number(),
  clients: v.number(),
  lag: v.number(),
});
const sample = v.object({ time: v.number(), nodes: v.record(v.string(), reading) });
export const samplesSchema = v.object({ seconds: v.array(sample), minutes: v.array(sample) });

export type Reading = v.InferOutput<typeof reading>;
export type Sample = v.InferOutput<typeof sample>;
type Samples = v.InferOutput<typeof samplesSchema>;

const SAMPLE_MS = 900;
const MINUTE_MS = 60_000;
const KEPT_MS = { seconds: 15 * MINUTE_MS, minutes: 24 * 60 * MINUTE_MS };

const round = (value: number): number => Math.round(value * 100) / 100;
const minuteOf = (time: number): number => time - (time % MINUTE_MS);

function readingOf(before: NodeStatus, node: NodeStatus, seconds: number): Reading {
  const figure = ({ info }: NodeStatus, name: string) => Number(info[name]) || 0;
  // A restart or CONFIG RESETSTAT sets a counter back.
  const rate = (name: string) => round(Math.max(0, figure(node, name) - figure(before, name)) / seconds);
  return {
    operations: rate('total_commands_processed'),
    hits: rate('keyspace_hits'),
    misses: rate('keyspace_misses'),
    evictions: rate('evicted_keys'),
    memory: figure(node, 'used_memory'),
    clients: figure(node, 'connected_clients'),
    lag: node.lagBytes ?? 0,
  };
}

function meanOf(samples: readonly Sample[]): Sample['nodes'] {
  const addresses = new Set(samples.flatMap(({ nodes }) => Object.keys(nodes)));
  const means = [...addresses].map((address) => {
    const readings = samples.flatMap(({ nodes }) => nodes[address] ?? []);
    const mean = (name: keyof Reading) => round(readings.reduce((sum, one) => sum + one[name], 0) / readings.length);
    return [address, Object.fromEntries((Object.keys(reading.entries) as (keyof Reading)[]).map((n) => [n, mean(n)]))];
  });
  return Object.fromEntries(means);
}

export class History {
  private previous: { time: number; nodes: readonly NodeStatus[] } | undefined;

  constructor(readonly samples: Samples = { seconds: [], minutes: [] }) {}

  record(allNodes: readonly NodeStatus[], time: number): void {
    const { previous } = this;
    if (previous !== undefined && Math.abs(time - previous.time) < SAMPLE_MS) return;
    const nodes = allNodes.filter((node) => answers(node) && node.role !== 'sentinel');
    this.previous = { time, nodes };
    if (previous === undefined || time < previous.time) return;
    const readings = nodes.flatMap((node) => {
      const before = previous.nodes.find(({ address }) => address === node.address);
      return before ? [[node.address, readingOf(before, node, (time - previous.time) / 1000)] as const] : [];
    });
    const { seconds } = this.samples;
    const lastMinute = minuteOf(seconds.at(-1)?.time ?? time);
    if (lastMinute < minuteOf(time)) {
      const ofMinute = seconds.filter((one) => one.time >= lastMinute);
      this.add('minutes', { time: lastMinute, nodes: meanOf(ofMinute) }, time);
    }
    this.add('seconds', { time, nodes: Object.fromEntries(readings) }, time);
  }

  latest(address: Address): Reading | undefined {
    return this.samples.seconds.at(-1)?.nodes[address];
  }

  private add(tier: keyof Samples, added: Sample, now: number): void {
    // Samples from the future are left by a clock that was set back.
    const kept = this.samples[tier].filter(({ time }) => time > now - KEPT_MS[tier] && time < added.time);
    this.samples[tier] = [...kept, added];
  }
}
