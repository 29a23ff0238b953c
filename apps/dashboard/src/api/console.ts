import { splitArguments } from '@cinnabar/bytes';
import type { ParsedReply } from '@cinnabar/resp';
import { type Address, NodeError } from '@cinnabar/topology';
import * as v from 'valibot';
import { redirectionOf } from '../keys/keyspace.ts';
import { Refusal } from '../refusal.ts';
import type { Site } from '../watch/site.ts';
import type { Console } from './consoles.ts';
import { type Bytes, bytes, count, query } from './procedure.ts';
import { HIDDEN, hideHashes, isSecretSetting } from './secrets.ts';

/** A reply, cut to what a page can show. `omitted` counts the items or bytes that are left out. */
export type ShownReply =
  | { readonly type: string; readonly items: ShownReply[]; readonly omitted: number }
  | { readonly type: string; readonly text: Bytes; readonly omitted: number };

const MOST_ITEMS = 2000;
const MOST_TEXT_BYTES = 16_384;

/** After these, a connection no longer gives one reply to each command. */
const ENDLESS = /^([ps]?(un)?subscribe|monitor|p?sync|replconf|client reply)$/;
/** Commands that change nothing, though the server does not flag them `readonly`. */
const HARMLESS = new RegExp(
  `^(${[
    'ping|echo|info|time|role|select|lastsave|command|pubsub',
    'config get|client (list|info|id|getname)|slowlog (get|len)|latency (latest|history|doctor)|acl (whoami|cat)',
    'memory (stats|doctor)|module list|cluster (info|nodes|slots|shards|myid|keyslot|countkeysinslot)',
    'sentinel (masters?|replicas|slaves|sentinels|get-master-addr-by-name|ckquorum)',
  ].join('|')})$`,
);
/** A script that only reads can still keep a server busy for ever. */
const SCRIPTS = /^(eval|fcall)/;

async function requireHarmless(site: Site, node: Address, names: readonly string[]): Promise<void> {
  if (names.some((name) => HARMLESS.test(name))) return;
  const asked = names.map((name) => name.replace(' ', '|'));
  const entries = (await site.connections.call(node, 'COMMAND', 'INFO', ...asked)) as (
    | [string, number, string[]]
    | null
  )[];
  const flags = entries.findLast((entry) => entry !== null)?.[2] ?? [];
  if (!flags.includes('readonly') || SCRIPTS.test(names[0]!)) {
    throw new Refusal('The dashboard is read-only, and this command is not.', 403);
  }
}

function textOf(reply: ParsedReply | undefined): Bytes {
  return reply !== undefined && 'text' in reply ? reply.text() : '';
}

function show(reply: ParsedReply, mayHoldSecrets: boolean, budget = { items: MOST_ITEMS }): ShownReply {
  if (!('items' in reply)) {
    const whole = textOf(reply);
    const text = (mayHoldSecrets ? hideHashes(whole) : whole).slice(0, MOST_TEXT_BYTES);
    return { type: reply.type, text, omitted: Math.max(0, whole.length - MOST_TEXT_BYTES) };
  }
  const items: ShownReply[] = [];
  for (const [at, item] of reply.items.entries()) {
    if (budget.items-- <= 0) break;
    const isSecret = mayHoldSecrets && at % 2 === 1 && isSecretSetting(textOf(reply.items[at - 1]));
    items.push(isSecret ? { type: 'status', text: HIDDEN, omitted: 0 } : show(item, mayHoldSecrets, budget));
  }
  return { type: reply.type, items, omitted: reply.items.length - items.length };
}

async function send(console: Console, words: readonly Bytes[]): Promise<ParsedReply> {
  const reply = await console.client.send(words).catch((error: Error) => {
    throw new NodeError(console.node, error);
  });
  const name = words[0]!.toLowerCase();
  const isAccepted = reply.type === 'status' && textOf(reply) !== 'QUEUED';
  if (name === 'select' && isAccepted) console.db = Number(words[1]);
  if (name === 'multi' && isAccepted) console.isInTransaction = true;
  if (name === 'reset' && isAccepted) console.db = 0;
  if (/^(exec|discard|reset)$/.test(name) && words.length === 1) console.isInTransaction = false;
  return reply;
}

/** It counts as a query because it judges each command by itself. */
export const runCommand = query(
  { id: v.pipe(v.string(), v.maxLength(64)), node: v.string(), db: count, isInTransaction: v.boolean(), line: bytes },
  async (site, { id, line, ...expected }) => {
    const words = splitArguments(line);
    if (words === undefined) throw new Refusal('A quote is left open, or is not followed by a space.', 400);
    if (words.length === 0) throw new Refusal('There is no command.', 400);
    const names = [words[0]!.toLowerCase(), words.slice(0, 2).join(' ').toLowerCase()];
    if (names.some((name) => ENDLESS.test(name))) {
      throw new Refusal('The console cannot follow a stream. Use Pub/Sub, or Hot keys under Monitor.', 400);
    }
    const { address } = site.node(expected.node);
    if (site.isReadOnly) await requireHarmless(site, address, names);

    let console = await site.consoles.get(id, expected);
    let reply = await send(console, words);
    const redirection = reply.type === 'error' ? redirectionOf(textOf(reply), address) : undefined;
    if (redirection !== undefined && !console.isInTransaction) {
      console = await site.consoles.get(id, { ...expected, node: site.node(redirection.address).address });
      if (redirection.isAsking) await send(console, ['ASKING']);
      reply = await send(console, words);
    }
    const { node, db, isInTransaction } = console;
    return { reply: show(reply, /^(config|acl|sentinel|slowlog|exec)$/.test(names[0]!)), node, db, isInTransaction };
  },
);
