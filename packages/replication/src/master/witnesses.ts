/** Those whom a master can ask whether it still is one. */
import { Slice } from '@cinnabar/bytes';
import { type Client, type Kernel, PubSub, requirepass } from '@cinnabar/kernel';
import type { RespClient } from '@cinnabar/net';
import { parseInfo, type Word } from '@cinnabar/resp';
import type { History } from '../history.ts';
import { lineageOf } from '../lineage.ts';
import { connectTo, loginCommand } from '../outbound.ts';
import { type Address, masteruser } from '../parameters.ts';
import type { Replica } from './replica.ts';

/** `undecided`: a failover may be under way. A witness that cannot be reached rejects. */
export type Testimony = 'master' | 'undecided' | 'replaced';
export type Witness = () => Promise<Testimony>;

const ANSWER_TIMEOUT_MS = 500;
const HELLO_CHANNEL = '__sentinel__:hello';
/** Sentinels say hello every two seconds. */
const SENTINEL_MEMORY_MS = 60_000;
const MOST_SENTINELS = 64;

async function ask(
  kernel: Kernel,
  address: Address,
  question: (peer: RespClient) => Promise<Testimony>,
): Promise<Testimony> {
  const peer = connectTo(kernel, address, ANSWER_TIMEOUT_MS);
  try {
    return await question(peer);
  } finally {
    peer.close();
  }
}

/** A replica names its own address, so it is sent only the password of the user that it logged in as. */
function loginKnownTo(kernel: Kernel, { user }: Client): Word[] | undefined {
  const login = loginCommand(kernel);
  if (login !== undefined && user?.name === (kernel.config.get(masteruser) || 'default')) return login;
  const password = kernel.config.get(requirepass);
  return password.length > 0 && user === kernel.acl.users.default ? ['AUTH', Slice.of(password)] : undefined;
}

/** A server whose history has left ours was promoted, or follows one that was. */
export function replicaWitness(kernel: Kernel, history: History, { client, ip, introduction }: Replica): Witness {
  const address = { host: ip, port: introduction.port };
  return () =>
    ask(kernel, address, async (peer) => {
      const login = loginKnownTo(kernel, client);
      if (login !== undefined) await peer.send(login);
      const { previous } = lineageOf(parseInfo(String(await peer.call('INFO', 'replication'))));
      return previous.id === history.id ? 'replaced' : 'master';
    });
}

export interface Sentinel {
  readonly address: Address;
  readonly masterName: string;
}

/** The sentinels that watch this server, known from the hello messages that they publish through it. */
export class Sentinels {
  /** This server's runs, the latest last. An address would not tell it from another: a hello may name either. */
  runIds: readonly string[];
  private readonly kernel: Kernel;
  private readonly known = new Map<string, Sentinel & { readonly heardMs: number }>();

  constructor(kernel: Kernel) {
    const channel = Slice.fromText(HELLO_CHANNEL);
    this.kernel = kernel;
    this.runIds = [kernel.runId];
    kernel.get(PubSub).published.add((name, message) => {
      if (kernel.role === 'master' && name.equals(channel) && message.length < 1024) this.hear(message.toString());
    });
  }

  get isWatching(): boolean {
    for (const [name, { heardMs }] of this.known)
      if (this.lastHeardMs - heardMs > SENTINEL_MEMORY_MS) this.known.delete(name);
    return this.known.size > 0;
  }

  get all(): Sentinel[] {
    return [...this.known.values()];
  }

  witnesses(): Witness[] {
    return this.all.map(
      (sentinel) => () => ask(this.kernel, sentinel.address, (peer) => this.question(peer, sentinel)),
    );
  }

  add(sentinel: Sentinel): void {
    const { host, port } = sentinel.address;
    const name = `${host}:${port}`;
    if (!/^[\w.:%-]+$/.test(host) || !(Number.isInteger(port) && port > 0 && port < 65536)) return;
    if (this.known.has(name) || this.known.size < MOST_SENTINELS)
      this.known.set(name, { ...sentinel, heardMs: this.kernel.nowMs });
  }

  /** Forgets them all if none has spoken for a long time while this server was running. */
  expire(): void {
    if (this.kernel.nowMs - this.lastHeardMs > SENTINEL_MEMORY_MS) this.known.clear();
  }

  forget(): void {
    this.known.clear();
  }

  private get lastHeardMs(): number {
    return Math.max(...Array.from(this.known.values(), ({ heardMs }) => heardMs));
  }

  private hear(hello: string): void {
    const [host = '', port, , , masterName = '', , masterPort] = hello.split(',');
    if (masterPort !== undefined) this.add({ address: { host, port: Number(port) }, masterName });
  }

  /** No password is sent: anyone who may publish could name an address. */
  private async question(peer: RespClient, { masterName }: Sentinel): Promise<Testimony> {
    const words = ((await peer.call('SENTINEL', 'MASTER', masterName)) as unknown[]).map(String);
    const field = (name: string): string => words[words.findIndex((word, i) => i % 2 === 0 && word === name) + 1]!;
    if (field('runid') === '' || /down|failover/.test(field('flags'))) return 'undecided';
    return this.runIds.includes(field('runid')) ? 'master' : 'replaced';
  }
}
