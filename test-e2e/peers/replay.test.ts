/** Random commands run on a master. Whatever replays their effects, a replica or the AOF, must end with the same data. */
import { expect, test } from 'vitest';
import { type Client, type Reply, toWire } from '../support/index.ts';
import { expectInSync, launchNode } from '../support/replication.ts';
import { fetchDeclarations } from './declarations.ts';
import { Catalogue } from './differential/catalogue.ts';
import { Draw } from './differential/draw.ts';
import { generateScenario } from './differential/generate.ts';
import { hasToken, type Words } from './differential/hints.ts';
import { mapFields, textOf } from './differential/normalise.ts';
import { SERVER_ARGS, toCommand } from './differential/pair.ts';
import { quote } from './differential/run.ts';
import { minimise } from './differential/shrink.ts';

const SCENARIOS = Number(process.env.REPLAY_SCENARIOS ?? 44);

/** What a stream's replica need not share with its master, or servers work out differently, or only some report. */
const LOCAL_FIELDS = Object.fromEntries(
  `radix-tree-keys radix-tree-nodes seen-time active-time idmp-duration idmp-maxsize pids-tracked iids-tracked
   iids-added iids-duplicates nacked-count lag`
    .split(/\s+/)
    .map((name) => [name, () => undefined]),
);

const show = (commands: Words[]) => commands.map((words) => words.map(quote).join(' ').slice(0, 200)).join('\n');
function isComparable(words: Words, master: string): boolean {
  // A distance may differ in its last digit.
  if (hasToken(words, 'STOREDIST')) return false;
  // As in Redis, reading pending entries again changes their counts of delivery on the master alone.
  const afterStreams = words.slice(words.findIndex((word) => /^streams$/i.test(word)));
  if (/^xreadgroup$/i.test(words[0]) && afterStreams.some((word) => /^\d/.test(word))) return false;
  if (master !== 'valkey') return true;
  // Here Valkey departs from Redis, which we follow.
  if (hasToken(words, 'ENTRIESREAD') || (/^zrangestore$/i.test(words[0]) && hasToken(words, 'LIMIT'))) return false;
  // Valkey takes any word for FIELDS here, and passes it on.
  if (/^(hpersist|hgetdel)$/i.test(words[0]) && !/^fields$/i.test(words[2])) return false;
  // Valkey allows a field's expiry to be later than we can hold.
  return !words.some((word) => /^-?\d{11,}$/.test(word) && !word.startsWith('4102444'));
}

const itemsOf = (reply: Reply) => ('items' in reply ? reply.items : []);
const textsOf = (reply: Reply) => itemsOf(reply).map(textOf).sort();

/** A line for each key, with what DEBUG DIGEST leaves out too: deadlines and consumer groups. */
async function contentsOf(client: Client): Promise<string[]> {
  const lines: string[] = [];
  const ask = (...words: Words) => client.send(...toCommand(words));
  for (const db of ['0', '1']) {
    await ask('SELECT', db);
    for (const key of textsOf(await ask('KEYS', '*'))) {
      const type = textOf(await ask('TYPE', key));
      const parts = [await ask('PEXPIRETIME', key)];
      if (type === 'hash') {
        const fields = textsOf(await ask('HKEYS', key));
        parts.push(await ask('HMGET', key, ...fields));
        parts.push(await ask('HPEXPIRETIME', key, 'FIELDS', String(fields.length), ...fields));
      } else parts.push(await ask('DEBUG', 'DIGEST-VALUE', key));
      if (type === 'stream')
        parts.push(mapFields(await ask('XINFO', 'STREAM', key, 'FULL', 'COUNT', '0'), LOCAL_FIELDS));
      lines.push(`${db} ${key} ${parts.map(toWire).join('').replaceAll('\r\n', ' ')}`);
    }
  }
  return lines;
}

function describeDifference(due: string[], found: string[]): string | undefined {
  const [a, b] = [due.join('\n'), found.join('\n')];
  if (a === b) return undefined;
  const from = Math.max(0, a.split('').findIndex((character, i) => character !== b[i]) - 150);
  return `master: ${a.slice(from, from + 300)}\nreplay: ${b.slice(from, from + 300)}`;
}

test.each([
  { from: 'cinnabar', to: ['cinnabar', 'redis', 'valkey'] },
  // A peer's effects leave some things out, so there its own replica shows what is due.
  { from: 'redis', to: ['redis', 'cinnabar'] },
  { from: 'valkey', to: ['valkey', 'cinnabar'] },
])('the effects of a $from master lead to its data on $to', { timeout: 600_000 }, async ({ from, to }) => {
  const logging = from === 'cinnabar' ? ['--appendonly', 'yes', '--appendfsync', 'no'] : [];
  const master = await launchNode({ implementation: from, args: [...SERVER_ARGS, ...logging] });
  const replicas = [];
  for (const implementation of to) {
    replicas.push({ implementation, ...(await launchNode({ implementation, master, args: SERVER_ARGS })) });
    await expectInSync(master, replicas.at(-1));
  }
  const declarationsOf = async ({ server }) => fetchDeclarations(await server.connect({ protocol: 3 }));
  const catalogue = new Catalogue(
    await declarationsOf(replicas.find(({ implementation }) => implementation === 'cinnabar')),
    await declarationsOf(master),
  );
  const writer = await master.server.connect();

  async function replay(commands: Words[]): Promise<string | undefined> {
    if (logging.length > 0) await writer.pipeline([['FLUSHALL'], ['BGREWRITEAOF']]);
    const settings = commands.filter(([name]) => name === 'CONFIG');
    for (const { client } of [master, ...replicas]) await client.pipeline(settings);
    const ending = [['DISCARD'], ['RESET'], ['SET', 'end', '1'], ['WAIT', to.length, 10_000]];
    const all = [['FLUSHALL'], ...commands.map(toCommand), ...ending];
    // Valkey stops answering part-way through some of these if they come as one pipeline.
    if (from === 'valkey') for (const command of all) await writer.send(...command);
    else await writer.pipeline(all);
    const due = await contentsOf((from === 'cinnabar' ? master : replicas[0]).client);
    for (const replica of replicas) {
      const difference = describeDifference(due, await contentsOf(replica.client));
      const stopped = (await replica.client.info('replication')).master_stream_stopped;
      if (stopped !== undefined) throw new Error(`${stopped}\n${show(commands)}`);
      if (difference !== undefined) return `${replica.implementation} replica\n${difference}`;
    }
    if (logging.length === 0) return undefined;
    await master.client.call('DEBUG', 'LOADAOF');
    const difference = describeDifference(due, await contentsOf(master.client));
    return difference && `AOF\n${difference}`;
  }

  const groups = catalogue.groups.filter(({ name, hints }) => !hints.surround || name === 'transactions');
  const draw = new Draw(Number(process.env.REPLAY_SEED ?? 1));
  const reports = new Map<string, string>();
  for (let i = 0; i < SCENARIOS && reports.size < 5; i++) {
    const { name } = groups[i % groups.length];
    let commands = generateScenario(catalogue, name, new Draw(draw.between(0, 2 ** 32 - 1))).filter((words) =>
      isComparable(words, from),
    );
    let report = await replay(commands);
    const kind = `${name} ${report?.split('\n')[0]}`;
    if (report === undefined || reports.has(kind)) continue;
    await minimise(commands, async (fewer) => {
      const found = await replay(fewer);
      if (found !== undefined) [commands, report] = [fewer, found];
      return found !== undefined;
    });
    reports.set(kind, `${show(commands)}\n${report}`);
  }
  expect([...reports.values()].join('\n\n')).toBe('');
});
