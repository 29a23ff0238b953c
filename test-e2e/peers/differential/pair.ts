import { type Client, encode, type Reply, type ServerProcess } from '../../support/standalone.ts';
import { isQueued, separateMessages, spreadTransactions } from './arrange.ts';
import type { Catalogue } from './catalogue.ts';
import { type Rule, USER, type Words } from './hints.ts';
import { textOf } from './normalise.ts';

/** The last of `commands` got these two replies. With no reply of ours, our server crashed or hung. */
export type Difference = { commands: Words[]; ours: Reply | undefined; theirs: Reply; log?: string };

/** A small size limit keeps stray offsets cheap, and a fast timer ends blocked commands soon. */
export const SERVER_ARGS = [
  '--save',
  '',
  '--databases',
  2,
  '--proto-max-bulk-len',
  '1mb',
  '--hz',
  500,
  '--enable-debug-command',
  'yes',
];

const HANG_MS = 60_000;
/** Ends each exchange, so that a missing or extra reply cannot disturb the next. */
const END = 'end of the exchange';

const LIST_KEYS = `
  local keys, listing = redis.call('KEYS', '*'), {}
  table.sort(keys)
  for i, key in ipairs(keys) do listing[2 * i - 1], listing[2 * i] = key, redis.call('TYPE', key).ok end
  return listing`;
const DIGESTED_ONE_IN = 64;

const NO_REPLY: Reply = { type: 'error', bytes: Buffer.from('(no reply)') };

const isEnd = (reply: Reply) => 'bytes' in reply && reply.bytes.length === END.length && textOf(reply) === END;

function areSame(a: Reply, b: Reply, rule: Rule): boolean {
  if (a.type !== b.type) return false;
  if ('items' in a && 'items' in b) {
    return a.items.length === b.items.length && a.items.every((item, i) => areSame(item, b.items[i]!, rule));
  }
  if (textOf(a) === textOf(b)) return true;
  if (a.type === 'error') return [a, b].every((error) => rule.sameError?.test(textOf(error)));
  return a.type === 'integer' && (rule.isClose?.(Number(textOf(a)), Number(textOf(b))) ?? false);
}

export const toCommand = (words: Words) =>
  words.map((word) => (/[\x80-\xff]/.test(word) ? Buffer.from(word, 'latin1') : word));

/** The commands as far as the one at `last`, with the EXEC that it needs if it is queued. */
function upTo(commands: Words[], last: number): Words[] {
  const kept = commands.slice(0, last + 1);
  const isOpen = kept.findLast(([name]) => /^(MULTI|EXEC|DISCARD)$/.test(name!))?.[0] === 'MULTI';
  return isOpen ? [...kept, ['EXEC']] : kept;
}

/** One of the two servers. */
class Side {
  private client: Client | undefined;

  constructor(readonly server: ServerProcess) {}

  /** Gives all replies, however many. If the server crashes or hangs, gives its log too, and restarts it. */
  async send(commands: Words[]): Promise<{ replies: Reply[]; messages: Reply[][]; log?: string }> {
    this.client ??= await this.server.connect();
    const { client } = this;
    const watchdog = setTimeout(() => client.close(), HANG_MS);
    const received: Reply[] = [];
    // A shrunk case may leave a transaction open.
    client.write(encode([...commands.map(toCommand), ['DISCARD'], ['ECHO', END]]));
    try {
      for (let reply = await client.read(); !isEnd(reply); reply = await client.read()) received.push(reply);
      const { replies, messages } = separateMessages(received.slice(0, -1));
      spreadTransactions(commands, replies);
      return { replies, messages };
    } catch (error) {
      await this.server.kill();
      const log = `${this.server.log}\n${error}`;
      await this.server.start();
      this.client = undefined;
      return { replies: received, messages: [], log };
    } finally {
      clearTimeout(watchdog);
    }
  }
}

/** Our server and the oracle, given the same commands. */
export class Pair {
  /** The commands that Redis has answered with something other than an error, alone and with each word that they had. */
  readonly succeeded = new Set<string>();

  private constructor(
    private readonly ours: Side,
    private readonly theirs: Side,
    private readonly catalogue: Catalogue,
    private readonly defaults: Record<string, string>,
  ) {}

  static async of(ours: ServerProcess, theirs: ServerProcess, catalogue: Catalogue): Promise<Pair> {
    const limits = catalogue.groups.flatMap(({ hints }) => Object.keys(hints.smallLimits ?? {}));
    const client = await theirs.connect({ protocol: 3 });
    const defaults = await client.call<Record<string, string>>('CONFIG', 'GET', 'notify-keyspace-events', ...limits);
    return new Pair(new Side(ours), new Side(theirs), catalogue, defaults);
  }

  /** Runs `commands` from a clean start, and gives the first difference in their replies. */
  compare(commands: Words[]): Promise<Difference | undefined> {
    const settings = Object.entries(this.defaults).map((setting) => ['CONFIG', 'SET', ...setting]);
    return this.exchange([['RESET'], ['FLUSHALL', 'ASYNC'], ['ACL', 'DELUSER', USER], ...settings], commands);
  }

  /** After `compare(commands)` found none, looks for a difference in keys, values, deadlines and encodings. */
  async compareContents(commands: Words[]): Promise<Difference | undefined> {
    const readers = Object.assign({}, ...this.catalogue.groups.map(({ hints }) => hints.contents));
    const inspection: Words[] = [];
    const selects = ['0', '1'].map((db) => ['SELECT', db]);
    const { replies } = await this.theirs.send(selects.flatMap((select) => [select, ['EVAL_RO', LIST_KEYS, '0']]));
    for (const [db, select] of selects.entries()) {
      inspection.push(select, ['KEYS', '*'], ['DBSIZE']);
      const listing = replies[2 * db + 1];
      const words = listing && 'items' in listing ? listing.items.map(textOf) : [];
      for (let at = 0; at < words.length; at += 2) {
        const [key, read] = [words[at]!, readers[words[at + 1]!]];
        inspection.push(['TYPE', key], ...read(key), ['PEXPIRETIME', key], ['OBJECT', 'ENCODING', key]);
      }
    }
    // It costs as much as all the rest.
    if (commands.length % DIGESTED_ONE_IN === 0) inspection.push(['DEBUG', 'DIGEST']);
    const comparable = inspection.filter((words) => this.catalogue.canCompare(words));
    const difference = await this.exchange([], comparable);
    return difference && { ...difference, commands: [...commands, ...difference.commands] };
  }

  private noteSuccess(words: Words): void {
    const name = this.catalogue.nameOf(words);
    this.succeeded.add(name);
    for (const word of words.slice(0, 40))
      if (/^[A-Z~=$*][A-Z\d_-]*$/.test(word)) this.succeeded.add(`${name} ${word}`);
  }

  private async exchange(setUp: Words[], commands: Words[]): Promise<Difference | undefined> {
    const sent = [...setUp];
    const steps = commands.map((words) => {
      const rule = this.catalogue.ruleFor(words);
      const start = sent.length;
      const at = sent.push(...(rule.before?.(words) ?? []), words) - 1;
      sent.push(...(rule.after?.(words) ?? []));
      return { words, rule, start, at };
    });
    const [ours, theirs] = await Promise.all([this.ours.send(sent), this.theirs.send(sent)]);
    if (theirs.log !== undefined || theirs.replies.length !== sent.length) {
      const cause =
        theirs.log
          ?.match(/^argv.*|^.*(crashed by|ASSERT).*/gm)
          ?.slice(0, 12)
          .join('\n') ?? theirs.log?.slice(-300);
      throw new OracleFailure(cause ?? `${theirs.replies.length} replies to ${sent.length} commands`);
    }
    if (ours.log !== undefined) return { commands, ours: undefined, theirs: theirs.replies.at(-1)!, log: ours.log };

    for (const [i, { words, rule, start, at }] of steps.entries()) {
      const [a, b] = [ours.replies, theirs.replies].map((replies) => {
        const reply = replies[at] ?? NO_REPLY;
        if (reply.type === 'error' || isQueued(reply)) return reply;
        return rule.normalise?.(reply, words, replies.slice(start, at)) ?? reply;
      }) as [Reply, Reply];
      if (b.type !== 'error') this.noteSuccess(words);
      if (!areSame(a, b, rule)) return { commands: upTo(commands, i), ours: a, theirs: b };
      // A command that fails may stop after more lookups or fewer.
      if (b.type === 'error') continue;
      const [heard, due] = [ours, theirs].map(({ messages }): Reply => ({ type: 'push', items: messages[at] ?? [] }));
      if (!areSame(heard!, due!, {})) return { commands: upTo(commands, i), ours: heard, theirs: due! };
    }
    const extra = ours.replies[sent.length];
    return extra && { commands, ours: extra, theirs: NO_REPLY };
  }
}

/** The oracle itself crashed, hung or replied twice, so the commands prove nothing. */
export class OracleFailure extends Error {}
