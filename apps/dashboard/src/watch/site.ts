/** One deployment that the dashboard follows: its latest state, its past, and the connections to it. */
import {
  type Address,
  answers,
  attempt,
  Connections,
  type Deployment,
  discover,
  NodeError,
  type NodeStatus,
  TopologyError,
} from '@cinnabar/topology';
import { Consoles } from '../api/consoles.ts';
import { Databases } from '../keys/databases.ts';
import { Refusal } from '../refusal.ts';
import type { Seed, Settings } from '../settings.ts';
import { History, type Reading } from './history.ts';
import { Jobs, type JobView } from './jobs.ts';
import { StateFile } from './state-file.ts';
import { Timeline, type TimelineEvent } from './timeline.ts';

export interface NodeView extends Omit<NodeStatus, 'info'> {
  readonly version: string | undefined;
  /** Who took over from a master that is down. */
  readonly replacedBy: Address | undefined;
  readonly pingMs: number | undefined;
  readonly reading: Reading | undefined;
  /** The numbers of its databases that hold keys. */
  readonly databases: readonly number[];
}

export interface SiteView extends Omit<Deployment, 'nodes'> {
  readonly id: number;
  readonly name: string;
  readonly db: number;
  readonly isFound: boolean;
  readonly nodes: readonly NodeView[];
  readonly events: readonly TimelineEvent[];
  readonly job: JobView | undefined;
}

/** A node that hangs holds up each look for this long. */
const LOOK_TIMEOUT_MS = 1500;
const REQUEST_TIMEOUT_MS = 5000;

export class Site {
  /** It has no nodes until the first look has ended. */
  deployment: Deployment = { kind: 'standalone', nodes: [], problems: [] };
  /** Whether a node has ever answered. */
  isFound = false;
  readonly connections: Connections;
  readonly databases: Databases;
  readonly consoles: Consoles;
  readonly history: History;
  readonly jobs: Jobs;
  readonly isReadOnly: boolean;
  /** Apart from `connections`, so that a slow request does not make a node look dead. */
  private readonly probes: Connections;
  private readonly timeline: Timeline;
  private readonly file: StateFile;
  private readonly forgotten = new Set<Address>();
  private pingsMs = new Map<Address, number>();

  constructor(
    readonly id: number,
    readonly seed: Seed,
    settings: Settings,
    log: (line: string) => void,
  ) {
    this.isReadOnly = settings.isReadOnly;
    this.probes = new Connections({ ...seed.connect, timeoutMs: LOOK_TIMEOUT_MS });
    this.connections = new Connections({ ...seed.connect, timeoutMs: REQUEST_TIMEOUT_MS });
    this.databases = new Databases(this.connections.options);
    this.consoles = new Consoles(this.connections);
    this.file = new StateFile(settings.dir, seed.address, log);
    const saved = this.file.read();
    this.history = new History(saved?.samples);
    this.timeline = new Timeline(saved?.events);
    this.jobs = new Jobs(this.timeline);
  }

  async look(): Promise<void> {
    const known = this.deployment.nodes.filter(({ address }) => !this.forgotten.has(address));
    const previous = this.isFound ? { ...this.deployment, nodes: known } : undefined;
    const [found] = await Promise.all([attempt(discover(this.probes, this.seed.address, previous)), this.ping(known)]);
    if (found instanceof TopologyError) {
      const health = found instanceof NodeError && found.isRefusal ? 'refused' : 'down';
      const problem = found instanceof NodeError ? found.reason : found.message;
      const seedNode = { address: this.seed.address, role: 'master', health, problem, info: {} } as const;
      this.deployment = { kind: 'standalone', nodes: [seedNode], problems: [found.message] };
      return;
    }
    for (const { address } of found.nodes.filter(answers)) this.forgotten.delete(address);
    const isShown = ({ address }: NodeStatus) => !this.forgotten.has(address);
    this.deployment = { ...found, nodes: found.nodes.filter(isShown) };
    if (previous !== undefined) this.timeline.compare(previous, this.deployment);
    this.history.record(found.nodes, Date.now());
    this.isFound = true;
  }

  /** The page may name only nodes of the deployment, as they are sent its password. */
  node(address: Address): NodeStatus {
    const node = this.deployment.nodes.find((candidate) => candidate.address === address);
    if (node === undefined) throw new Refusal(`${address} is not a node of this deployment.`, 404);
    return node;
  }

  /** Drops a dead node from the map until it answers again, even if a sentinel still lists it. */
  forget(address: Address): void {
    if (this.deployment.kind === 'cluster')
      throw new Refusal('Remove a node from a cluster with cluster-trib del-node.');
    if (answers(this.node(address))) throw new Refusal(`${address} still answers.`);
    if (!this.deployment.nodes.some(answers)) throw new Refusal('No other node answers.');
    this.forgotten.add(address);
  }

  includes(other: Site): boolean {
    const isSame = (a: NodeStatus, b: NodeStatus) =>
      a.address === b.address || (a.info.run_id !== undefined && a.info.run_id === b.info.run_id);
    const theirs = other.deployment.nodes;
    const isOurs = (node: NodeStatus) => this.deployment.nodes.some((ours) => isSame(ours, node));
    return this.isFound && theirs.length > 0 && theirs.every(isOurs);
  }

  view(): SiteView {
    const nodes = this.deployment.nodes.map(({ info, ...node }) => ({
      ...node,
      version: info.cinnabar_version ?? info.valkey_version ?? info.redis_version,
      replacedBy:
        node.role === 'master' && node.health === 'down' ? this.timeline.successors.get(node.address) : undefined,
      pingMs: this.pingsMs.get(node.address),
      reading: this.history.latest(node.address),
      databases: Object.keys(info).flatMap((name) => (/^db\d+$/.test(name) ? Number(name.slice(2)) : [])),
    }));
    const { name, db } = this.seed;
    const { id, isFound } = this;
    return { ...this.deployment, id, isFound, name, db, nodes, events: this.timeline.events, job: this.jobs.latest };
  }

  save(): void {
    this.file.write({ samples: this.history.samples, events: this.timeline.events });
  }

  private async ping(nodes: readonly NodeStatus[]): Promise<void> {
    const pings = nodes.filter(answers).map(async ({ address }) => {
      const startMs = performance.now();
      await attempt(this.probes.call(address, 'PING'));
      return [address, performance.now() - startMs] as const;
    });
    this.pingsMs = new Map(await Promise.all(pings));
  }
}
