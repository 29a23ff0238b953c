/** Runs the user's commands on one connection, prints what comes back, and follows the state that they put it in. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Slice } from '@cinnabar/bytes';
import type { RespClient } from '@cinnabar/net';
import type { ParsedReply } from '@cinnabar/resp';
import { type Context, dial, greet } from './connect.ts';
import { endsDebugging, formatDebuggerReply } from './debugger.ts';
import { Failure } from './failure.ts';
import { itemsOf, textOf } from './format.ts';
import { followMaster } from './modes/sync.ts';
import { Printer } from './printer.ts';

/** Commands whose reply is a report for people, to be printed as it is in every format. */
const REPORTS =
  /^(info|lolwut|debug (htstats|htstats-key|client-eviction)|memory (malloc-stats|doctor)|cluster (nodes|info)|client (list|info)|latency (graph|doctor)|proxy info)( |$)/;
const SUBSCRIPTION = /^[ps]?(un)?subscribe$/;
const REDIRECTION = /^(MOVED|ASK) (\d+) (.*):(\d+)$/;
/** Nodes that disagree about a slot could pass a command back and forth for ever. */
const MOST_REDIRECTIONS = 100;

/** A word that came from a file or a pipe stays a Buffer, as it may be too long for a string. */
export type CommandWord = string | Buffer;

interface Exchange {
  /** The first three words, in lower case. */
  readonly head: readonly string[];
  /** SUBSCRIBE and its kin get a reply for each channel. */
  missingReplies: number;
  readonly finish: (reply: ParsedReply) => void;
  readonly fail: (cause: Error) => void;
}

export class Session {
  client: RespClient | undefined;
  /** False if the server refused the password, the database or another of the options. */
  isFullyGreeted = false;
  database = 0;
  /** In a transaction, the database to go back to if it does not run. */
  private databaseBeforeMulti: number | undefined;
  stream: 'messages' | 'monitor' | undefined;
  debugging: 'off' | 'armed' | 'on' = 'off';
  /** What goes before and after anything that no command asked for. */
  aroundUnasked = { before: '', after: '' };
  private protocol = 2;
  private exchange: Exchange | undefined;
  readonly context: Context;
  private readonly isShell: boolean;
  private readonly printer: Printer;

  constructor(context: Context, isShell: boolean) {
    this.context = context;
    this.isShell = isShell;
    this.printer = new Printer(context.output);
  }

  get isInTransaction(): boolean {
    return this.databaseBeforeMulti !== undefined;
  }

  get isDebugging(): boolean {
    return this.debugging === 'on';
  }

  async connect(): Promise<RespClient> {
    this.disconnect();
    const client = await dial(this.context.options, (reply) => this.receive(reply));
    const greeting = await greet(client, this.context);
    ({ isComplete: this.isFullyGreeted, database: this.database, protocol: this.protocol } = greeting);
    this.client = client;
    void client.closed.then((cause) => this.client === client && this.exchange?.fail(cause));
    return client;
  }

  disconnect(): void {
    this.client?.close();
    this.endTransaction(false);
    this.client = this.exchange = this.stream = undefined;
    this.database = 0;
  }

  /** Connects if need be. A lost connection rejects, and is never retried: the command may have run. */
  async run(words: readonly CommandWord[], repeat: number): Promise<void> {
    const { options, output } = this.context;
    const head = words.slice(0, 3).map((word) => (typeof word === 'string' ? word.slice(0, 32).toLowerCase() : ''));
    try {
      const client = this.client ?? (await this.connect());
      if (head[0] === 'sync' || head[0] === 'psync') {
        output.line('Entering replica output mode...  (press Ctrl-C to quit)');
        await followMaster(client, output, words.map(String));
      }
      for (let done = 0; done !== repeat && this.stream !== 'monitor'; done++) {
        if (done > 0 && options.intervalMs > 0) await sleep(options.intervalMs);
        await this.runOnce(words, head);
      }
    } catch (error) {
      const hasShutDown = head[0] === 'shutdown' && this.exchange !== undefined;
      this.disconnect();
      if (!hasShutDown) throw error;
    }
  }

  private async runOnce(words: readonly CommandWord[], head: readonly string[]): Promise<void> {
    const { options, output } = this.context;
    if (head[0] === 'eval' && this.debugging === 'armed') this.debugging = 'on';
    let reply = await this.send(words, head);
    for (let hops = 0, to = this.redirection(reply); to; to = this.redirection(reply)) {
      const [, kind, slot, host, port] = to;
      if (++hops > MOST_REDIRECTIONS) throw new Failure(`Too many redirections: ${textOf(reply)}`);
      options.host = host || options.host;
      options.port = Number(port);
      if (this.isShell) output.line(`-> Redirected to slot [${slot}] located at ${options.host}:${port}`);
      const client = await this.connect();
      if (kind === 'ASK') await client.call('ASKING');
      reply = await this.send(words, head);
    }
    if (this.isFatal(reply)) throw new Failure(textOf(reply));
    if (head[0] === 'auth' && reply.type !== 'error' && options.database !== this.database) {
      const selected = await this.client!.send(['SELECT', options.database]);
      if (selected.type === 'error') output.warn(`SELECT ${options.database} failed: ${textOf(selected)}`);
      else this.database = options.database;
    }
  }

  private send(words: readonly CommandWord[], head: readonly string[]): Promise<ParsedReply> {
    const client = this.client!;
    if (client.failure !== undefined) return Promise.reject(client.failure);
    const missingReplies = SUBSCRIPTION.test(head[0]!) ? Math.max(words.length - 1, 1) : 1;
    client.write(words.map((word) => (typeof word === 'string' ? word : Slice.of(word))));
    return new Promise((finish, fail) => (this.exchange = { head, missingReplies, finish, fail }));
  }

  private redirection(reply: ParsedReply): RegExpExecArray | null {
    return reply.type === 'error' && this.context.options.followsRedirects ? REDIRECTION.exec(textOf(reply)) : null;
  }

  private isFatal(reply: ParsedReply): boolean {
    return reply.type === 'error' && this.context.options.failsOnError && !this.isShell;
  }

  /** Prints as each reply is parsed, so that replies and messages keep their order. */
  private receive(reply: ParsedReply): void {
    const { exchange } = this;
    const { options } = this.context;
    const kind = this.pubSubKind(reply);
    if (exchange === undefined || (kind === undefined ? reply.type === 'push' : kind !== exchange.head[0])) {
      return this.printUnasked(reply);
    }
    if (this.isDebugging && reply.type !== 'error') {
      this.context.output.write(formatDebuggerReply(reply, this.context));
      if (endsDebugging(reply)) {
        // The script's own reply follows.
        this.debugging = 'off';
        options.format = 'standard';
        return;
      }
    } else if (!this.redirection(reply) && !this.isFatal(reply)) this.print(reply, exchange.head);
    this.follow(exchange.head, reply);
    if (kind !== undefined && --exchange.missingReplies > 0) return;
    this.exchange = undefined;
    exchange.finish(reply);
  }

  /** `message`, `subscribe` and so on, if that is what the reply is. In RESP2 only the context can tell. */
  private pubSubKind(reply: ParsedReply): string | undefined {
    if (this.stream !== 'messages' && !SUBSCRIPTION.test(this.exchange?.head[0] ?? '')) return undefined;
    const items = reply.type === (this.protocol === 3 ? 'push' : 'array') ? itemsOf(reply) : [];
    return items.length >= 3 && /(message|subscribe)$/.test(textOf(items[0])) ? textOf(items[0]) : undefined;
  }

  private print(reply: ParsedReply, head: readonly string[]): void {
    const { options } = this.context;
    if (REPORTS.test(head.join(' '))) this.printer.raw(reply, options.itemDelimiter);
    else this.printer.reply(reply, options);
  }

  private printUnasked(reply: ParsedReply): void {
    const { options, output } = this.context;
    const isNotice = reply.type === 'push' && this.stream === undefined;
    if (isNotice && !options.showsPushes) return;
    output.write(this.aroundUnasked.before);
    if (isNotice) this.printer.push(reply, options);
    else this.printer.reply(reply, options);
    output.write(this.aroundUnasked.after);
  }

  private follow([name, first, second]: readonly string[], reply: ParsedReply): void {
    const hasFailed = reply.type === 'error';
    if (name === 'exec') this.endTransaction(!hasFailed && reply.type !== 'null');
    if (hasFailed) {
      if (name === 'eval' && this.isDebugging) this.debugging = 'off';
    } else if (name === 'select') this.select(Number(first));
    else if (name === 'multi') this.databaseBeforeMulti = this.database;
    else if (name === 'discard') this.endTransaction(false);
    else if (name === 'hello' && 'items' in reply) this.protocol = reply.type === 'map' ? 3 : 2;
    else if (name === 'script' && first === 'debug') this.debugging = second === 'no' ? 'off' : 'armed';
    else if (name === 'monitor') this.stream = 'monitor';
    else if (/^[ps]?subscribe$/.test(name!) && 'items' in reply) this.stream = 'messages';
    else if (name === 'reset') {
      this.stream = this.databaseBeforeMulti = undefined;
      this.protocol = 2;
      this.select(0);
    }
  }

  private endTransaction(hasRun: boolean): void {
    if (!hasRun && this.databaseBeforeMulti !== undefined) this.select(this.databaseBeforeMulti);
    this.databaseBeforeMulti = undefined;
  }

  /** A new connection selects it too. */
  private select(database: number): void {
    this.database = this.context.options.database = database;
  }
}
