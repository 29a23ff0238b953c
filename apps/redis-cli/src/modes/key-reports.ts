/** --bigkeys, --memkeys and --hotkeys. */
import { setTimeout as sleep } from 'node:timers/promises';
import { formatFixed, quote } from '@cinnabar/bytes';
import type { RespClient } from '@cinnabar/net';
import { type Context, connect, demand } from '../connect.ts';
import { textOf } from '../format.ts';
import { KeyScan, SMALL_PAGE } from './scan.ts';

const PAGES_PER_PAUSE = 100;
const KEYS_PER_PROGRESS_LINE = 1_000_000;
const HOT_KEY_COUNT = 16;
/** The command that measures each type, and its unit, in the order of the summary. */
const MEASURES = [
  ['list', 'LLEN', 'items'],
  ['hash', 'HLEN', 'fields'],
  ['stream', 'XLEN', 'entries'],
  ['string', 'STRLEN', 'bytes'],
  ['set', 'SCARD', 'members'],
  ['zset', 'ZCARD', 'members'],
] as const;

function ratio(part: number, whole: number): string {
  return formatFixed(whole === 0 ? 0 : part / whole, 2);
}

function percentage(part: number, whole: number): string {
  return `${ratio(100 * part, whole).padStart(5, '0')}%`;
}

/**
 * Measures every key, a page at a time, and gives `record` each one that still exists, with the tag that shows the
 * progress. Prints the report's opening and the first line of its summary. Returns how many keys it saw.
 */
async function survey<Finding>(
  context: Context,
  subject: string,
  measure: (client: RespClient, key: string) => Promise<Finding | undefined>,
  record: (key: string, finding: Finding, progress: string) => void,
): Promise<number> {
  const { options, output } = context;
  const client = await connect(context);
  const total = Number(textOf(await demand(client, "Couldn't determine DBSIZE", 'DBSIZE')));
  // Lets a cluster's replica answer. Any other server refuses it, which does no harm.
  await client.send(['READONLY']);
  output.line(`
# Scanning the entire keyspace to find ${subject} keys as well as
# average sizes per key type.  You can use -i 0.1 to sleep 0.1 sec
# per 100 SCAN commands (not usually needed).
`);
  const scan = new KeyScan();
  let sampled = 0;
  let pages = 0;
  let progress = '';
  for await (const keys of scan.pages(client, options, SMALL_PAGE)) {
    progress = `[${percentage(sampled, total)}]`;
    const findings = await Promise.all(keys.map((key) => measure(client, key)));
    for (const [at, finding] of findings.entries()) {
      if (finding === undefined) continue;
      record(keys[at]!, finding, progress);
      if (++sampled % KEYS_PER_PROGRESS_LINE === 0) output.line(`${progress} Sampled ${sampled} keys so far`);
    }
    if (++pages % PAGES_PER_PAUSE === 0 && options.intervalMs > 0) await sleep(options.intervalMs);
  }
  output.line('\n-------- summary -------\n');
  output.line(`${scan.wasInterrupted ? `${progress} ` : ''}Sampled ${sampled} keys in the keyspace!`);
  return sampled;
}

export async function findBigKeys(context: Context): Promise<void> {
  const { options, output } = context;
  const isMemory = options.mode === 'memkeys';
  const newTally = (name: string, command?: string, unit = '?') => {
    return { name, command, unit: isMemory ? 'bytes' : unit, count: 0, total: 0, biggest: 0, biggestKey: '' };
  };
  const tallies = new Map<string, ReturnType<typeof newTally>>();
  for (const [name, command, unit] of MEASURES) tallies.set(name, newTally(name, command, unit));
  const samples = options.memorySamples === undefined ? [] : ['SAMPLES', options.memorySamples];
  let keyBytes = 0;

  const measure = async (client: RespClient, key: string) => {
    const type = textOf(await demand(client, 'TYPE returned an error', 'TYPE', key));
    if (type === 'none') return undefined;
    const tally = tallies.get(type) ?? newTally(type);
    tallies.set(type, tally);
    const command = isMemory ? 'MEMORY USAGE' : tally.command;
    if (command === undefined) return { tally, size: 0 };
    const reply = await client.send([...command.split(' '), key, ...samples]);
    if (reply.type === 'integer') return { tally, size: Number(textOf(reply)) };
    output.warn(`Warning:  ${command} on '${key}' failed (may have changed type)`);
    return { tally, size: 0 };
  };
  const sampled = await survey(context, 'biggest', measure, (key, { tally, size }, progress) => {
    keyBytes += key.length;
    tally.count++;
    tally.total += size;
    if (size <= tally.biggest) return;
    tally.biggest = size;
    tally.biggestKey = quote(key);
    output.line(`${progress} Biggest ${tally.name.padEnd(6)} found so far ${quote(key)} with ${size} ${tally.unit}`);
  });

  output.line(`Total key length in bytes is ${keyBytes} (avg len ${ratio(keyBytes, sampled)})\n`);
  for (const { name, biggestKey, biggest, unit } of tallies.values()) {
    if (biggest > 0) output.line(`Biggest ${name.padStart(6)} found ${biggestKey} has ${biggest} ${unit}`);
  }
  output.line();
  for (const { name, count, total, unit } of tallies.values()) {
    const shares = `${percentage(count, sampled)} of keys, avg size ${ratio(total, count)}`;
    output.line(`${count} ${name}s with ${total} ${unit} (${shares})`);
  }
}

export async function findHotKeys(context: Context): Promise<void> {
  const { output } = context;
  const hottest: { key: string; counter: number }[] = [];
  const measure = async (client: RespClient, key: string): Promise<number> =>
    Number(textOf(await demand(client, 'Error', 'OBJECT', 'FREQ', key)));
  await survey(context, 'hot', measure, (key, counter, progress) => {
    if (counter <= (hottest[HOT_KEY_COUNT - 1]?.counter ?? 0)) return;
    hottest.push({ key, counter });
    hottest.sort((a, b) => b.counter - a.counter).splice(HOT_KEY_COUNT);
    output.line(`${progress} Hot key ${quote(key)} found so far with counter ${counter}`);
  });
  for (const { key, counter } of hottest) output.line(`hot key found with counter: ${counter}\tkeyname: ${quote(key)}`);
}
