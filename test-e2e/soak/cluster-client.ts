import { setTimeout as sleep } from 'node:timers/promises';
import { Client, type Command, type ServerProcess, toValue, type Value } from '../support/standalone.ts';

const RETRY_MS = 50;
/** These say that the command did not run, and may later. */
const NOT_NOW = /^(CLUSTERDOWN|TRYAGAIN|LOADING|READONLY|MASTERDOWN|UNBLOCKED) /;

/** The commands got no answer, or no replica confirmed them, so they may or may not count. */
export const UNKNOWN = Symbol('unknown');

/** Follows redirections. Unlike an application's client, it never repeats a command that may have run. */
export class ClusterClient {
  private readonly connections = new Map<number, Promise<Client>>();
  private readonly portsByKey = new Map<string, number>();

  constructor(
    private readonly servers: readonly ServerProcess[],
    private readonly signal: AbortSignal,
  ) {}

  /** Runs commands on `key`, several as a transaction, and gives the last reply. An unexpected error rejects. */
  async run(key: string, commands: readonly Command[]): Promise<Value | typeof UNKNOWN> {
    const unit = commands.length > 1 ? [['MULTI'], ...commands, ['EXEC']] : commands;
    let askedPort: number | undefined;
    for (let attempt = 0; ; attempt++) {
      if (attempt > 2) await sleep(RETRY_MS, undefined, { signal: this.signal });
      const port = askedPort ?? this.portsByKey.get(key) ?? this.servers[attempt % this.servers.length]!.port;
      const sent = askedPort === undefined ? unit : [['ASKING'], ...unit];
      askedPort = undefined;
      const client = await this.connect(port).catch(() => void this.portsByKey.delete(key));
      if (client === undefined) continue;
      const replies = (await client.pipeline(sent).catch(() => undefined))?.map(toValue);
      if (replies === undefined) return UNKNOWN;
      const error = replies.flat().find((reply) => reply instanceof Error);
      if (error === undefined) return replies.at(-1)!;
      if (error.message.startsWith('UNCONFIRMED')) return UNKNOWN;
      const [, redirection, target] = /^(MOVED|ASK) .*:(\d+)$/.exec(error.message) ?? [];
      if (redirection === 'MOVED') this.portsByKey.set(key, Number(target));
      else if (redirection === 'ASK') askedPort = Number(target);
      else if (!NOT_NOW.test(error.message)) throw new Error(`${port} replied to ${commands[0]}: ${error.message}`);
    }
  }

  async read(key: string, command: Command): Promise<Value> {
    for (;;) {
      const reply = await this.run(key, [command]);
      if (reply !== UNKNOWN) return reply;
    }
  }

  private connect(port: number): Promise<Client> {
    let connection = this.connections.get(port);
    if (connection === undefined) {
      connection = Client.connect({ host: this.servers[0]!.host, port });
      const forget = () => this.connections.delete(port);
      connection.then((client) => client.closed).then(forget, forget);
      this.connections.set(port, connection);
    }
    return connection;
  }
}
