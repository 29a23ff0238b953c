/** A deployment of processes on this machine's loopback. */
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { waitUntilServing } from '../cluster/cluster.ts';
import { createCluster, isFormed } from '../cluster/create.ts';
import { planCluster } from '../cluster/plan-cluster.ts';
import type { Deployment } from '../deployment/deployment.ts';
import { discover } from '../deployment/discover.ts';
import type { Address } from '../nodes/address.ts';
import { Connections } from '../nodes/connections.ts';
import { parseRecords } from '../nodes/replies.ts';
import { type Operation, onEach, step, TopologyError, waitFor } from '../operation.ts';
import { HOST, NodeProcess } from './node-process.ts';
import { freePort } from './ports.ts';

export const SERVICE = 'mymaster';
export const DEFAULT_FAILURE_TIMEOUT_MS = 2000;

const SENTINEL_COUNT = 3;
const QUORUM = 2;
const BUS_PORT_OFFSET = 10_000;

/** The ports that a server's peers are told to use, when those are not its own. */
export interface Detour {
  readonly port: number;
  readonly busPort: number;
}

export interface LocalOptions extends Operation {
  readonly kind: 'replica' | 'sentinel' | 'cluster';
  /** The folder with redis-server and redis-sentinel. */
  readonly bin: string;
  /** Of a cluster; the default is 3. */
  readonly masters?: number | undefined;
  /** For each master; the default is 1 in a cluster and otherwise 2. */
  readonly replicas?: number | undefined;
  /** The first of consecutive ports. By default free ones are found. */
  readonly port?: number | undefined;
  readonly sentinelPort?: number | undefined;
  /** Keeps the nodes' files from run to run. By default they go when the deployment stops. */
  readonly folder?: string | undefined;
  /** `down-after-milliseconds` or `cluster-node-timeout`. */
  readonly failureTimeoutMs?: number | undefined;
  /** The default is 1 under Sentinel with two replicas or more, if the server has the setting, and otherwise 0. */
  readonly minReplicasToAck?: number | undefined;
  /** More lines for each server's redis.conf. */
  readonly config?: readonly string[] | undefined;
  readonly detour?: ((port: number, busPort: number) => Promise<Detour>) | undefined;
}

export function defaultReplicas(kind: LocalOptions['kind']): number {
  return kind === 'cluster' ? 1 : 2;
}

/** A process that has just been killed may still add a file, and the retries of `rmSync` do not look for new ones. */
function removeFolder(folder: string, retries = 3): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    if (retries === 0) throw error;
    removeFolder(folder, retries - 1);
  }
}

export class LocalDeployment {
  /** At a first start, the masters come first. */
  readonly servers: NodeProcess[] = [];
  readonly sentinels: NodeProcess[] = [];
  readonly connections = new Connections();
  readonly folder: string;
  minReplicasToAck = 0;
  private readonly replicas: number;
  private readonly failureTimeoutMs: number;
  private readonly announcedPorts = new Map<NodeProcess, number>();
  private readonly abandon = (): void => {
    for (const node of this.nodes) node.signal('SIGKILL');
    if (this.options.folder === undefined) removeFolder(this.folder);
  };

  private constructor(private readonly options: LocalOptions) {
    this.folder = resolve(options.folder ?? mkdtempSync(join(tmpdir(), 'cinnabar-')));
    this.replicas = options.replicas ?? defaultReplicas(options.kind);
    this.failureTimeoutMs = options.failureTimeoutMs ?? DEFAULT_FAILURE_TIMEOUT_MS;
    process.once('exit', this.abandon);
  }

  /** Resolves once every replica has synced and the deployment could survive a failure. */
  static async start(options: LocalOptions): Promise<LocalDeployment> {
    const local = new LocalDeployment(options);
    try {
      await local.startServers();
      if (options.kind === 'cluster') await local.formCluster();
      step(options, 'Waiting for the replicas');
      await local.waitForReplicas();
      await local.requireAcks();
      if (options.kind === 'sentinel') await local.startSentinels();
      return local;
    } catch (error) {
      await local.stop();
      throw error;
    }
  }

  get nodes(): NodeProcess[] {
    return [...this.servers, ...this.sentinels];
  }

  /** The node from which the others are found soonest. */
  get entry(): Address {
    return (this.sentinels[0] ?? this.servers[0]!).address;
  }

  /** Where a server's peers reach it. */
  announcedAddress(server: NodeProcess): Address {
    return `${HOST}:${this.announcedPorts.get(server)}`;
  }

  inspect(): Promise<Deployment> {
    return discover(this.connections, this.entry);
  }

  async stop(): Promise<void> {
    this.connections.close();
    const signal = this.options.folder === undefined ? 'SIGKILL' : 'SIGTERM';
    // Sentinels go first, or they might take the shutdown for a failure.
    for (const nodes of [this.sentinels, this.servers]) await Promise.all(nodes.map((node) => node.stop(signal)));
    process.off('exit', this.abandon);
    this.abandon();
  }

  private add(program: string, port: number, config: string[]): NodeProcess {
    const { bin } = this.options;
    const names = [program, program.replace('redis', 'valkey')];
    const path = names.map((name) => resolve(bin, name)).find((candidate) => existsSync(candidate));
    if (path === undefined) throw new TopologyError(`There is no ${program} in ${bin}`);
    return new NodeProcess(path, port, join(this.folder, String(port)), config);
  }

  private async startServers(): Promise<void> {
    const { kind, port: firstPort, masters = kind === 'cluster' ? 3 : 1, config = [], detour } = this.options;
    const count = masters * (this.replicas + 1);
    step(this.options, `Starting ${count} servers`);
    for (let at = 0; at < count; at++) {
      const port = firstPort === undefined ? await freePort() : firstPort + at;
      const busPort = firstPort === undefined && kind === 'cluster' ? await freePort() : port + BUS_PORT_OFFSET;
      const announced = await detour?.(port, busPort);
      const lines = ['appendonly yes', 'repl-diskless-sync-delay 0'];
      if (announced) lines.push(`replica-announce-port ${announced.port}`);
      if (kind === 'cluster') {
        lines.push('cluster-enabled yes', `cluster-port ${busPort}`, `cluster-node-timeout ${this.failureTimeoutMs}`);
        if (announced)
          lines.push(`cluster-announce-port ${announced.port}`, `cluster-announce-bus-port ${announced.busPort}`);
      } else if (at > 0) lines.push(`replicaof ${HOST} ${this.announcedPorts.get(this.servers[0]!)}`);
      const server = this.add('redis-server', port, [...lines, ...config]);
      this.servers.push(server);
      this.announcedPorts.set(server, announced?.port ?? port);
    }
    if (this.servers[0]!.isResumed) step(this.options, `Resuming with the data and settings in ${this.folder}`);
    const start = (server: NodeProcess) => server.start(this.connections, this.options);
    // A replica that finds no master waits a while before it tries again.
    if (kind !== 'cluster') await start(this.servers[0]!);
    await onEach(this.servers.slice(kind === 'cluster' ? 0 : 1), start);
  }

  private async formCluster(): Promise<void> {
    const { connections, options, servers } = this;
    const shards = planCluster(
      servers.map((server) => this.announcedAddress(server)),
      this.replicas,
    );
    if (!(await isFormed(connections, shards, options)))
      await createCluster(connections, shards, { ...options, resumes: true });
    await onEach(servers, ({ address }) => waitUntilServing(connections, address, options));
  }

  private async waitForReplicas(): Promise<void> {
    await onEach(this.servers, ({ address }) => {
      const isLinked = async () => {
        const info = await this.connections.info(address);
        return info.loading === '0' && info.master_link_status !== 'down';
      };
      return waitFor(`${address} to sync`, isLinked, this.options);
    });
  }

  private async requireAcks(): Promise<void> {
    const { kind, minReplicasToAck } = this.options;
    const first = this.servers[0]!;
    const name = 'min-replicas-to-ack';
    const [, configured] = (await this.connections.call(first.address, 'CONFIG', 'GET', name)) as string[];
    if (configured === undefined && minReplicasToAck) throw new TopologyError(`This server has no ${name} setting`);
    if (configured === undefined) return;
    const least = kind === 'sentinel' && this.replicas > 1 && !first.isResumed ? 1 : 0;
    const count = minReplicasToAck ?? Math.max(least, Number(configured));
    this.minReplicasToAck = count;
    if (count === Number(configured)) return;
    await onEach(this.servers, async (server) => {
      await this.connections.call(server.address, 'CONFIG', 'SET', name, count);
      server.configure([`${name} ${count}`]);
    });
  }

  private async startSentinels(): Promise<void> {
    const { connections, options } = this;
    step(options, `Starting ${SENTINEL_COUNT} sentinels`);
    for (let at = 0; at < SENTINEL_COUNT; at++) {
      const port = options.sentinelPort === undefined ? await freePort() : options.sentinelPort + at;
      this.sentinels.push(
        this.add('redis-sentinel', port, [
          `sentinel monitor ${SERVICE} ${HOST} ${this.announcedPorts.get(this.servers[0]!)} ${QUORUM}`,
          `sentinel down-after-milliseconds ${SERVICE} ${this.failureTimeoutMs}`,
          `sentinel failover-timeout ${SERVICE} ${Math.max(5000, 2 * this.failureTimeoutMs)}`,
        ]),
      );
    }
    await onEach(this.sentinels, async (sentinel) => {
      await sentinel.start(connections, options);
      const count = async (what: string, isReady: (link: string | undefined) => boolean) => {
        const records = parseRecords(await connections.call(sentinel.address, 'SENTINEL', what, SERVICE));
        return records.filter(
          (record) => !record.flags!.includes('disconnected') && isReady(record['master-link-status']),
        ).length;
      };
      const knowsAll = async () =>
        (await count('SLAVES', (link) => link === 'ok')) >= this.replicas &&
        (await count('SENTINELS', () => true)) >= SENTINEL_COUNT - 1;
      await waitFor(`${sentinel.address} to find the others`, knowsAll, options);
    });
  }
}
