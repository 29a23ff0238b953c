import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster, Redis } from 'ioredis';
import { type LocalDeployment, SERVICE } from '../local/local-deployment.ts';
import { HOST } from '../local/node-process.ts';
import type { Address } from '../nodes/address.ts';
import type { Connections } from '../nodes/connections.ts';

/** Puts all the keys on one master, which is the one to fail. */
export const KEY_TAG = '{drill}';

const WRITES_IN_FLIGHT = 16;
/** The servers share the machine with the drill, which must leave them time. */
const PAUSE_MS = 2;
const RETRY_MS = 20;
const READ_BACK_KEYS = 1000;

function connectIoredis(local: LocalDeployment): Redis | Cluster {
  const direct = ({ port }: { port: number }) => ({ host: HOST, port });
  const natMap = Object.fromEntries(local.servers.map((server) => [local.announcedAddress(server), direct(server)]));
  const soon = () => RETRY_MS;
  if (local.sentinels.length === 0) {
    const delays = { retryDelayOnFailover: RETRY_MS, retryDelayOnClusterDown: RETRY_MS };
    return new Cluster(local.servers.map(direct), { natMap, clusterRetryStrategy: soon, ...delays });
  }
  const client: Redis = new Redis({
    name: SERVICE,
    sentinels: local.sentinels.map(direct),
    natMap,
    retryStrategy: soon,
    sentinelRetryStrategy: soon,
    // Every write in flight gets this error, and one reconnection serves them all.
    reconnectOnError: ({ message }) => message.startsWith('READONLY') && client.stream.writable,
  });
  return client;
}

/** The application: an ioredis client that writes numbered keys, and remembers which were acknowledged. */
export class Writer {
  readonly acknowledged: number[] = [];
  /** Writes that ended in an error, for which nothing was promised. */
  failed = 0;
  /** The longest time between two acknowledgements. */
  longestStallMs = 0;
  private readonly client: Redis | Cluster;
  private sent = 0;
  private lastAcknowledgedMs: number | undefined;
  private isStopped = false;

  constructor(local: LocalDeployment) {
    // Each error also fails a write or leads to a retry.
    this.client = connectIoredis(local);
    this.client.on('error', () => {});
    for (let lane = 0; lane < WRITES_IN_FLIGHT; lane++) void this.keepWriting();
  }

  stop(): void {
    this.isStopped = true;
    this.client.disconnect();
  }

  async countLost(connections: Connections, master: Address): Promise<number> {
    let lost = 0;
    for (let at = 0; at < this.acknowledged.length; at += READ_BACK_KEYS) {
      const numbers = this.acknowledged.slice(at, at + READ_BACK_KEYS);
      const values = (await connections.call(
        master,
        'MGET',
        ...numbers.map((number) => KEY_TAG + number),
      )) as unknown[];
      lost += numbers.filter((number, index) => values[index] !== String(number)).length;
    }
    return lost;
  }

  private async keepWriting(): Promise<void> {
    while (!this.isStopped) {
      const number = this.sent++;
      const isAcknowledged = await this.client.set(KEY_TAG + number, number).then(
        () => true,
        () => false,
      );
      if (this.isStopped) return;
      if (isAcknowledged) this.record(number);
      else this.failed++;
      await sleep(isAcknowledged ? PAUSE_MS : RETRY_MS);
    }
  }

  private record(number: number): void {
    const nowMs = performance.now();
    this.longestStallMs = Math.max(this.longestStallMs, nowMs - (this.lastAcknowledgedMs ?? nowMs));
    this.lastAcknowledgedMs = nowMs;
    this.acknowledged.push(number);
  }
}
