/** What is done to the cluster in a round. Each leaves every process running again. */
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ServerProcess } from '../support/standalone.ts';
import { addressOf, call, type Shard, type Site } from './site.ts';

/** Twice the node timeout, so that about half of the masters are back before they are replaced. */
const LONGEST_OUTAGE_MS = 4000;
const POLL_MS = 10;

interface Fault {
  readonly name: string;
  /** The processes that it ends. */
  victims(shard: Shard): ServerProcess[];
  inflict?(shard: Shard): Promise<unknown>;
}

const FAULTS: readonly Fault[] = [
  { name: 'master killed', victims: ({ master }) => [master] },
  { name: 'replica killed', victims: ({ replica }) => [replica] },
  { name: 'both killed', victims: ({ master, replica }) => [master, replica] },
  {
    name: 'master frozen',
    victims: () => [],
    async inflict({ master }) {
      master.signal('SIGSTOP');
      await sleep(randomInt(LONGEST_OUTAGE_MS));
      master.signal('SIGCONT');
    },
  },
  // The replica refuses if it has just lost sight of its master.
  {
    name: 'manual failover',
    victims: () => [],
    inflict: ({ replica }) => call(replica, 'CLUSTER', 'FAILOVER').catch(String),
  },
];

const pick = <T>(items: readonly T[]): T => items[randomInt(items.length)]!;

async function slotCountOf(master: ServerProcess): Promise<number> {
  const runs = (await call(master, 'CLUSTER', 'SLOTS')) as [number, number, [string, number]][];
  return runs.reduce((count, [first, last, [, port]]) => count + (port === master.port ? last - first + 1 : 0), 0);
}

/** Slots go to the master that has fewest, so that each node's share of the data stays about the same. */
async function startReshard(site: Site, shards: readonly Shard[], killAfterMs: number | undefined) {
  const counts = await Promise.all(shards.map(({ master }) => slotCountOf(master)));
  const target = shards[counts.indexOf(Math.min(...counts))]!.master;
  const source = shards[counts.lastIndexOf(Math.max(...counts))]!.master;
  const move = ['--from', addressOf(source), '--to', addressOf(target), '--slots', randomInt(200, 600)];
  let isOver = false;
  const ended = site.trib(['reshard', addressOf(source), ...move], killAfterMs).finally(() => (isOver = true));
  while (!isOver && !String(await call(source, 'CLUSTER', 'NODES')).includes('->-')) await sleep(POLL_MS);
  return { ended };
}

/** One fault, in half of the rounds while slots are moving. Gives the names of what it did. */
export async function playRound(site: Site, spared: readonly ServerProcess[]): Promise<string[]> {
  const shards = await site.shards();
  const isHarmless = (fault: Fault, shard: Shard) => !fault.victims(shard).some((server) => spared.includes(server));
  const fault = pick(FAULTS.flatMap((it) => (shards.some((shard) => isHarmless(it, shard)) ? it : [])));
  const shard = pick(shards.filter((it) => isHarmless(fault, it)));
  const killToolAfterMs = randomInt(4) === 0 ? randomInt(200, 1000) : undefined;
  const reshard = randomInt(2) === 0 ? await startReshard(site, shards, killToolAfterMs) : undefined;

  await fault.inflict?.(shard);
  const victims = fault.victims(shard);
  await Promise.all(victims.map((server) => server.kill()));
  await Promise.all(victims.map((server) => sleep(randomInt(LONGEST_OUTAGE_MS)).then(() => server.start())));

  if (reshard === undefined) return [fault.name];
  const { code } = await reshard.ended;
  await site.repair();
  return [fault.name, code === 0 ? 'reshard finished' : code === null ? 'reshard killed' : 'reshard failed'];
}
