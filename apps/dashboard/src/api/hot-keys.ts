/** The busiest keys, from a short MONITOR sample. MONITOR slows a server, so the sample is bounded in time and size. */
import { setTimeout as sleep } from 'node:timers/promises';
import { splitArguments } from '@cinnabar/bytes';
import type { Address, Connections } from '@cinnabar/topology';
import * as v from 'valibot';
import { callOn } from '../keys/databases.ts';
import { chosenNodes, gather, someNodes } from './nodes.ts';
import { type Bytes, count, query } from './procedure.ts';

type CommandEntry = [name: string, arity: number, flags: string[], first: number, last: number, step: number];

interface HotKey {
  readonly node: Address;
  readonly db: number;
  readonly key: Bytes;
  readonly commands: string[];
  calls: number;
}

const LONGEST_SECONDS = 10;
const MOST_LINES = 50_000;
const MOST_LINE_BYTES = 4096;
const SHOWN_KEYS = 100;

async function sampleNode(connections: Connections, node: Address, seconds: number): Promise<HotKey[]> {
  const entries = (await connections.call(node, 'COMMAND')) as CommandEntry[];
  const table = new Map(entries.map((entry) => [entry[0].toLowerCase(), entry]));
  const keys = new Map<string, HotKey>();
  let lineCount = 0;
  const client = await connections.open(node, (line) => {
    if (++lineCount === MOST_LINES) client.close();
    const [, db, quoted = ''] =
      /^\S+ \[(\d+) \S+\] ((?:"(?:[^"\\]|\\.)*" ?)*)/.exec(`${line}`.slice(0, MOST_LINE_BYTES)) ?? [];
    const words = splitArguments(quoted) ?? [];
    const [name = '', , , first = 0, last = 0, step = 1] = table.get(words[0]?.toLowerCase() ?? '') ?? [];
    const end = Math.min(last < 0 ? words.length + last : last, words.length - 1);
    for (let at = first; at > 0 && at <= end; at += step) {
      const id = `${db} ${words[at]}`;
      const hot = keys.get(id) ?? { node, db: Number(db), key: words[at]!, commands: [], calls: 0 };
      hot.calls++;
      if (!hot.commands.includes(name)) hot.commands.push(name);
      keys.set(id, hot);
    }
  });
  try {
    await callOn(client, node, ['MONITOR']);
    await Promise.race([sleep(seconds * 1000), client.closed]);
  } finally {
    client.close();
  }
  return [...keys.values()];
}

export const sampleKeys = query(
  { ...someNodes, seconds: v.pipe(count, v.maxValue(LONGEST_SECONDS)) },
  async (site, { node, seconds }) => {
    // Replicas would count each write again.
    const nodes = chosenNodes(site, node).filter(({ role }) => node !== undefined || role === 'master');
    const { rows, problems } = await gather(nodes, (address) => sampleNode(site.connections, address, seconds));
    return { rows: rows.sort((a, b) => b.calls - a.calls).slice(0, SHOWN_KEYS), problems };
  },
);
