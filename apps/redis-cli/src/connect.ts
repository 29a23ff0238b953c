import { setDefaultResultOrder } from 'node:dns';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { decodeUtf8 } from '@cinnabar/bytes';
import { clientTlsOptions, RespClient, type RespClientOptions } from '@cinnabar/net';
import type { ParsedReply, Word } from '@cinnabar/resp';
import { describeError, Failure, readNamedFile } from './failure.ts';
import { textOf } from './format.ts';
import type { Options } from './options.ts';
import type { Output } from './output.ts';

const KEEPALIVE_MS = 15_000;

export interface Context {
  readonly options: Options;
  readonly output: Output;
}

export function tlsOptions({ usesTls, verifiesTls, tls }: Options): ConnectionOptions | undefined {
  if (!usesTls) return undefined;
  const { sni, cacert, cacertdir, cert, key } = tls;
  const folder = cacertdir === undefined ? [] : readdirSync(cacertdir, 'latin1').map((name) => join(cacertdir, name));
  const authorities = [...(cacert ? [cacert] : []), ...folder.filter((path) => statSync(decodeUtf8(path)).isFile())];
  const ciphers = [tls['tls-ciphersuites'], tls['tls-ciphers']].filter(Boolean).join(':');
  return clientTlsOptions(
    { authorities: (cacert ?? cacertdir) ? authorities : undefined, cert, key, sni, ciphers, insecure: !verifiesTls },
    readNamedFile,
  );
}

/** Connects, and says nothing yet. */
export async function dial(options: Options, onPush?: RespClientOptions['onPush']): Promise<RespClient> {
  const { host, port, socket, preferredFamily, connectTimeoutMs: timeoutMs } = options;
  if (preferredFamily !== undefined) setDefaultResultOrder(preferredFamily);
  const address = socket === undefined ? { host: decodeUtf8(host), port } : { path: decodeUtf8(socket) };
  const client = new RespClient({ address, tls: tlsOptions(options), timeoutMs, onPush });
  await client.connected.catch((error: unknown) => {
    throw new Failure(`Could not connect to Redis at ${socket ?? `${host}:${port}`}: ${describeError(error)}`);
  });
  client.timeoutMs = 0;
  client.socket.setKeepAlive(true, KEEPALIVE_MS);
  return client;
}

/** What a new connection has agreed to. It stops at the first refusal, which it has reported. */
interface Greeting {
  readonly isComplete: boolean;
  readonly database: number;
  readonly protocol: 2 | 3;
}

export async function greet(client: RespClient, { options, output }: Context): Promise<Greeting> {
  const { user, password, database, clientName, protocol, format } = options;
  const agrees = async (label: string, ...words: Word[]): Promise<boolean> => {
    const reply = await client.send(words);
    if (reply.type === 'error') output.warn(`${label} failed: ${textOf(reply)}`);
    return reply.type !== 'error';
  };
  const refused = { isComplete: false, database: 0, protocol: 2 } as const;
  if (password !== undefined && !(await agrees('AUTH', 'AUTH', ...(user ? [user] : []), password))) return refused;
  if (database !== 0 && !(await agrees(`SELECT ${database}`, 'SELECT', database))) return refused;
  const wantsResp3 = (protocol ?? (format.endsWith('json') ? 3 : 2)) === 3;
  const hasResp3 = wantsResp3 && (await agrees('HELLO 3', 'HELLO', 3));
  const isComplete =
    (hasResp3 || protocol !== 3) &&
    (clientName === undefined || (await agrees('CLIENT SETNAME', 'CLIENT', 'SETNAME', clientName)));
  return { isComplete, database, protocol: hasResp3 ? 3 : 2 };
}

/** A connection for one of the modes, which end if the server refuses any part of the greeting. */
export async function connect(context: Context, onPush?: RespClientOptions['onPush']): Promise<RespClient> {
  const client = await dial(context.options, onPush);
  if ((await greet(client, context)).isComplete) return client;
  client.close();
  throw new Failure();
}

/** Sends a command that must succeed. `label` goes before the server's error. */
export async function demand(client: RespClient, label: string, ...words: Word[]): Promise<ParsedReply> {
  const reply = await client.send(words);
  if (reply.type === 'error') throw new Failure(`${label}: ${textOf(reply)}`);
  return reply;
}
