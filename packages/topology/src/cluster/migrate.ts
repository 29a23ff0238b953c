/** Moves keys between two servers with MIGRATE. */
import { decodeUtf8, encodeUtf8 } from '@cinnabar/bytes';
import type { Word } from '@cinnabar/resp';
import { type Address, splitAddress } from '../nodes/address.ts';
import { type Connections, type Credentials, NodeError } from '../nodes/connections.ts';
import { attempt, type Operation, onEach, TopologyError } from '../operation.ts';

export interface MigrateOptions extends Operation {
  /** Keys in one MIGRATE. Both servers serve nobody else while it runs. */
  readonly pipeline?: number | undefined;
  readonly timeoutMs?: number | undefined;
  /** Overwrites a key that the target already has with another value. */
  readonly replace?: boolean | undefined;
}

export const DEFAULT_PIPELINE = 250;
const DEFAULT_TIMEOUT_MS = 60_000;

/** Gives `work` connections that outwait a MIGRATE, so that the server's own report of a timeout is the one heard. */
export function withPatience<T>(
  connections: Connections,
  { timeoutMs = DEFAULT_TIMEOUT_MS }: MigrateOptions,
  work: (patient: Connections) => Promise<T>,
): Promise<T> {
  return connections.apart(timeoutMs + DEFAULT_TIMEOUT_MS, work);
}

/** The start of a MIGRATE, to be followed by options, KEYS and the keys. */
export function migrateTo(target: Address, { username, password }: Credentials, options: MigrateOptions): Word[] {
  const { host, port } = splitAddress(target);
  const user = username === undefined ? ['AUTH'] : ['AUTH2', username];
  const login = password === undefined ? [] : [...user, password].map(encodeUtf8);
  const replace = options.replace ? ['REPLACE'] : [];
  return ['MIGRATE', host, port, '', 0, options.timeoutMs ?? DEFAULT_TIMEOUT_MS, ...replace, ...login];
}

async function dump(connections: Connections, address: Address, key: string): Promise<unknown> {
  const [, payload] = await Promise.all([connections.call(address, 'ASKING'), connections.call(address, 'DUMP', key)]);
  return payload;
}

/** A MIGRATE that timed out leaves its keys on both nodes. Such twins are safe to overwrite; other values are not. */
async function requireTwins(connections: Connections, source: Address, target: Address, keys: string[]): Promise<void> {
  await onEach(keys, async (key) => {
    const [ours, theirs] = await Promise.all([dump(connections, source, key), dump(connections, target, key)]);
    if (theirs === null || ours === theirs) return;
    const name = JSON.stringify(decodeUtf8(key));
    throw new TopologyError(`${name} differs between ${source} and ${target}: use --replace to keep the first`);
  });
}

/** Empties one open slot of `source` into `target`. */
export async function drainSlot(
  connections: Connections,
  { source, target, slot }: { source: Address; target: Address; slot: number },
  options: MigrateOptions,
  onMoved: (keyCount: number) => void,
): Promise<void> {
  const migrate = migrateTo(target, connections.options, options);
  const listKeys = () =>
    connections.call(source, 'CLUSTER', 'GETKEYSINSLOT', slot, options.pipeline ?? DEFAULT_PIPELINE) as Promise<
      string[]
    >;
  for (let keys = await listKeys(); keys.length > 0; ) {
    const [outcome, left] = await Promise.all([
      attempt(connections.call(source, ...migrate, 'KEYS', ...keys)),
      listKeys(),
    ]);
    const hasFailed = outcome instanceof TopologyError;
    if (hasFailed && !(outcome instanceof NodeError && outcome.reason.includes('BUSYKEY'))) throw outcome;
    if (hasFailed && left.length > 0) {
      await requireTwins(connections, source, target, left);
      await connections.call(source, ...migrate, 'REPLACE', 'KEYS', ...left);
    }
    onMoved(keys.length);
    keys = hasFailed ? await listKeys() : left;
  }
}
