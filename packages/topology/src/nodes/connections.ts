import type { ConnectionOptions } from 'node:tls';
import { encodeUtf8 } from '@cinnabar/bytes';
import { RespClient } from '@cinnabar/net';
import { type PlainReply, parseInfo, ServerError, toPlainReply, type Word } from '@cinnabar/resp';
import { TopologyError } from '../operation.ts';
import { type Address, splitAddress } from './address.ts';
import { type Fields, modeOf } from './replies.ts';

export interface Credentials {
  readonly username?: string | undefined;
  readonly password?: string | undefined;
}

export interface ConnectOptions extends Credentials {
  /** Tried on a node that refuses the first credentials, or their absence: sentinels often have their own. */
  readonly sentinel?: Credentials | undefined;
  readonly tls?: ConnectionOptions | undefined;
  /** How long a node may stay silent. */
  readonly timeoutMs?: number | undefined;
}

const DEFAULT_TIMEOUT_MS = 10_000;

export class NodeError extends TopologyError {
  /** True if the node answered with an error, and false if it did not answer. */
  readonly isRefusal: boolean;
  /** The message without the address. */
  readonly reason: string;

  constructor(
    readonly address: Address,
    cause: NodeJS.ErrnoException,
  ) {
    // A host name with several addresses fails with a code and no message.
    const reason = cause.message || String(cause.code);
    const isRefusal = cause instanceof ServerError;
    super(`${address} ${isRefusal ? 'replied' : 'is unreachable'}: ${reason}`, { cause });
    this.isRefusal = isRefusal;
    this.reason = reason;
  }
}

/** For a `catch`: swallows a node's error reply if it matches. */
export function ignoreRefusal(pattern: RegExp): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof NodeError && error.isRefusal && pattern.test(error.reason))) throw error;
  };
}

async function authenticate(client: RespClient, username: string | undefined, password: string): Promise<void> {
  try {
    await client.call('AUTH', ...(username === undefined ? [] : [encodeUtf8(username)]), encodeUtf8(password));
  } catch (error) {
    if (!/without any password configured|no password is set/.test((error as Error).message)) throw error;
  }
}

async function logIn(client: RespClient, { username, password, sentinel }: ConnectOptions): Promise<void> {
  if (password === undefined && sentinel?.password === undefined) return client.connected;
  try {
    await (password === undefined ? client.call('PING') : authenticate(client, username, password));
  } catch (error) {
    const isLoginWanted = password !== undefined || /^NOAUTH/.test((error as Error).message);
    if (!isLoginWanted) return client.connected;
    if (sentinel?.password !== undefined) return authenticate(client, sentinel.username, sentinel.password);
    // A sentinel that asks for no password still refuses the name of a user that only the servers have.
    const info = await client.call('INFO', 'server').catch(() => '');
    if (modeOf(parseInfo(String(info))) !== 'sentinel') throw error;
  }
}

/**
 * One connection to each node, made when first needed and again after a fault. Calls made together go out as a pipeline.
 * Every failure is a NodeError.
 */
export class Connections {
  private readonly links = new Map<Address, { client: RespClient; ready: Promise<RespClient> }>();
  private isClosed = false;

  constructor(readonly options: ConnectOptions = {}) {}

  async call(address: Address, ...words: Word[]): Promise<PlainReply> {
    const client = await this.client(address);
    return client.call(...words).catch((error: Error) => Promise.reject(new NodeError(address, error)));
  }

  /** Runs the commands within MULTI, and gives their replies. */
  async transact(address: Address, commands: readonly Word[][]): Promise<PlainReply[]> {
    const client = await this.client(address);
    const queued = Promise.all([['MULTI'], ...commands, ['EXEC']].map((words) => client.call(...words)));
    const replies = (await queued.catch((error: Error) => this.abandon(address, client, error))).at(-1) as PlainReply[];
    const refusal = replies.find((reply) => reply instanceof ServerError);
    if (refusal !== undefined) throw new NodeError(address, refusal);
    return replies;
  }

  async info(address: Address, ...sections: string[]): Promise<Fields> {
    return parseInfo(String(await this.call(address, 'INFO', ...sections)));
  }

  /** The shared connection, logged in. */
  async client(address: Address): Promise<RespClient> {
    const link = this.links.get(address);
    if (link !== undefined && link.client.failure === undefined) return link.ready;
    if (this.isClosed) throw new NodeError(address, new Error('The connection was closed'));
    const made = this.connect(address);
    this.links.set(address, made);
    return made.ready;
  }

  /** A connection of its own, logged in, which is the caller's to close. */
  open(address: Address, onPush?: (push: PlainReply) => void): Promise<RespClient> {
    return this.connect(address, onPush).ready;
  }

  /** Hears the channels that match `pattern` on a connection of its own, which is the caller's to close. */
  async subscribe(
    address: Address,
    pattern: string,
    onMessage: (channel: string, message: string) => void,
  ): Promise<RespClient> {
    const client = await this.open(address, (push) => {
      const [kind, , channel, message] = push as string[];
      if (kind === 'pmessage') onMessage(channel!, message!);
    });
    await client.call('PSUBSCRIBE', pattern).catch((error: Error) => this.abandon(address, client, error));
    return client;
  }

  /** Like `subscribe`, for one shard channel at the node that has its slot. It closes if the slot moves. */
  async subscribeToShard(
    address: Address,
    channel: string,
    onMessage: (channel: string, message: string) => void,
  ): Promise<RespClient> {
    const client = await this.open(address, (push) => {
      const [kind, , message] = push as string[];
      if (kind === 'smessage') onMessage(channel, message!);
      else if (kind === 'sunsubscribe') client.close(new Error("The channel's slot has moved to another node"));
    });
    await client.call('SSUBSCRIBE', channel).catch((error: Error) => this.abandon(address, client, error));
    return client;
  }

  /** Runs slow work on connections of its own, so that it neither holds up these nor meets their timeout. */
  async apart<T>(timeoutMs: number, work: (connections: Connections) => Promise<T>): Promise<T> {
    const connections = new Connections({ ...this.options, timeoutMs });
    return work(connections).finally(() => connections.close());
  }

  close(): void {
    this.isClosed = true;
    for (const { client } of this.links.values()) client.close();
    this.links.clear();
  }

  private connect(address: Address, onPush?: (push: PlainReply) => void) {
    const { tls, timeoutMs = DEFAULT_TIMEOUT_MS } = this.options;
    const client = new RespClient({
      address: splitAddress(address),
      tls,
      timeoutMs,
      onPush: (push) => onPush?.(toPlainReply(push)),
    });
    const ready = logIn(client, this.options).then(
      () => client,
      (error: Error) => this.abandon(address, client, error),
    );
    return { client, ready };
  }

  private abandon(address: Address, client: RespClient, cause: Error): never {
    client.close();
    throw new NodeError(address, cause);
  }
}
