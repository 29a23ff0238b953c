import { setMaxListeners } from 'node:events';
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ClusterClient } from './cluster-client.ts';
import { playRound } from './faults.ts';
import { Gauges } from './gauges.ts';
import { Load } from './load.ts';
import { Site } from './site.ts';

export interface SoakOptions {
  readonly seconds: number;
  readonly keys: number;
  /** Writes a second. Each comes with a read. */
  readonly rate: number;
  /** Without `min-replicas-to-ack`. A master that is slow enough to be replaced may then lose its last writes. */
  readonly async?: boolean;
}

const CALM_MS = 3000;
const CHECK_EVERY_MS = 60_000;

type Report = (line: string) => void;

async function exercise(site: Site, options: SoakOptions, report: Report, signal: AbortSignal): Promise<number> {
  const [first, second] = await site.shards();
  // A process that is killed cannot show a leak, so two are not. They still freeze, change roles and trade slots.
  const spared = [first!.master, second!.replica];
  const gauges = new Gauges(spared);
  const load = new Load(new ClusterClient(site.servers, signal), options.keys, options.rate);
  const tally = new Map<string, number>();
  const startMs = performance.now();
  const endMs = startMs + options.seconds * 1000;
  const tell = (line: string) => report(`${((performance.now() - startMs) / 1000).toFixed(0).padStart(5)} s  ${line}`);

  const playUntil = async (timeMs: number): Promise<void> => {
    do {
      await sleep(CALM_MS, undefined, { signal });
      const events = await playRound(site, spared);
      for (const event of events) tally.set(event, (tally.get(event) ?? 0) + 1);
      tell(events.join(', '));
    } while (performance.now() < timeMs);
  };
  while (performance.now() < endMs) {
    await load.during(playUntil(Math.min(endMs, performance.now() + CHECK_EVERY_MS)));
    const keyCount = await load.verify();
    await site.requireConsistent(keyCount);
    tell(`All ${keyCount} keys are right, and replicas equal their masters; ${await gauges.sample()}`);
  }
  report([...tally].map(([event, count]) => `${event}: ${count}`).join(', '));
  report(`${load.acknowledged} writes were acknowledged, and none was lost. ${load.unanswered} got no answer.`);
  gauges.requireFlat(report);
  return load.acknowledged;
}

/** Gives the number of acknowledged writes, or rejects at the first thing that is wrong. */
export async function soak(options: SoakOptions, report: Report): Promise<number> {
  const site = new Site();
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  try {
    await site.start(options.async ? 0 : 1);
    return await exercise(site, options, report, stop.signal);
  } catch (error) {
    const folder = mkdtempSync(join(tmpdir(), 'cinnabar-soak-'));
    await Promise.all(site.servers.map((server) => server.kill()));
    for (const { dir, port } of site.servers) cpSync(dir, join(folder, `${port}`), { recursive: true });
    report(`The nodes' logs and files are in ${folder}`);
    throw error;
  } finally {
    stop.abort();
    await Promise.all(site.servers.map((server) => server.dispose()));
  }
}
