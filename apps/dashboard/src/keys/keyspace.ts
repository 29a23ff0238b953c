/** One database of a deployment, whether it lies on one server or on the shards of a cluster. */
import { Slice, slotOf } from '@cinnabar/bytes';
import type { PlainReply, Word } from '@cinnabar/resp';
import { type Address, addressOf, answers, NodeError, type NodeStatus, splitAddress } from '@cinnabar/topology';
import * as v from 'valibot';
import { type Bytes, bytes, count } from '../api/procedure.ts';
import { Refusal } from '../refusal.ts';
import type { Site } from '../watch/site.ts';
import { callOn } from './databases.ts';

/** Outside a cluster, `node` chooses the server. By default that is the master. */
export const scope = { db: count, node: v.optional(v.string()) };
export const scopedKey = { ...scope, key: bytes };

export interface Scope {
  readonly db: number;
  readonly node?: Address | undefined;
}

const MOST_REDIRECTIONS = 5;

/** Where a MOVED or ASK error sends its client. An empty host means the host that sent it. */
export function redirectionOf(error: string, sender: Address): { address: Address; isAsking: boolean } | undefined {
  const [, kind, host, port] = /^(MOVED|ASK) \d+ (\S*):(\d+)$/.exec(error) ?? [];
  if (port === undefined) return undefined;
  return { address: addressOf(host || splitAddress(sender).host, port), isAsking: kind === 'ASK' };
}

function shardsOf(site: Site, node: Address | undefined): NodeStatus[] {
  const { kind, nodes } = site.deployment;
  const masters = nodes.filter(({ role }) => role === 'master');
  // A master without slots may be importing its first.
  if (kind === 'cluster') return masters.filter((master) => answers(master) || master.slots?.length);
  if (node !== undefined) return [site.node(node)];
  const server = masters.find(answers) ?? nodes.find((other) => other.role === 'replica' && answers(other));
  if (server === undefined) throw new Refusal('No server of this deployment answers.');
  return [server];
}

export class Keyspace {
  readonly shards: readonly NodeStatus[];
  readonly isCluster: boolean;
  private readonly db: number;

  constructor(
    private readonly site: Site,
    { db, node }: Scope,
  ) {
    this.db = db;
    this.isCluster = site.deployment.kind === 'cluster';
    this.shards = shardsOf(site, node);
  }

  ownerOf(key: Bytes): Address {
    if (!this.isCluster) return this.shards[0]!.address;
    const slot = slotOf(Slice.fromText(key));
    const owner = this.shards.find(({ slots }) => slots?.some(([first, last]) => first <= slot && slot <= last));
    if (owner === undefined) throw new Refusal(`No master has slot ${slot}.`);
    return owner.address;
  }

  async callAt(address: Address, words: readonly Word[], isAsking = false): Promise<PlainReply> {
    const client = await this.site.databases.client(address, this.db);
    const commands = isAsking ? [['ASKING'], words] : [words];
    return (await Promise.all(commands.map((command) => callOn(client, address, command)))).at(-1)!;
  }

  /** Runs a command where `key` is, even while its slot is moving. */
  async call(key: Bytes, ...words: Word[]): Promise<PlainReply> {
    let target = { address: this.ownerOf(key), isAsking: false };
    for (let hops = 0; ; hops++) {
      try {
        return await this.callAt(target.address, words, target.isAsking);
      } catch (error) {
        const next = error instanceof NodeError ? redirectionOf(error.reason, target.address) : undefined;
        if (next === undefined || hops === MOST_REDIRECTIONS) throw error;
        target = next;
      }
    }
  }

  /** Runs the commands that `prepare` gives as one transaction, unless `key` has changed since `prepare` began. */
  async transact(key: Bytes, prepare: () => Promise<Word[][]>): Promise<void> {
    const address = this.ownerOf(key);
    const client = await this.site.connections.open(address);
    const call = (...words: Word[]) => callOn(client, address, words);
    try {
      if (this.db !== 0) await call('SELECT', this.db);
      await call('WATCH', key);
      const commands = await prepare();
      await call('MULTI');
      for (const command of commands) await call(...command);
      const replies = (await call('EXEC')) as PlainReply[] | null;
      if (replies === null) throw new Refusal('The key changed meanwhile, so this change was not made.');
      const failure = replies.find((reply) => reply instanceof Error);
      if (failure !== undefined) throw new NodeError(address, failure);
    } finally {
      client.close();
    }
  }
}
