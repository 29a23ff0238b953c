import { Connections, discover, failOver, waitFor } from '@cinnabar/topology';
import { serverFeatures } from '../features.ts';
import { DATA_SETTINGS } from './data.ts';
import { Member } from './member.ts';
import type { Settings, Topology, TopologyNode, TopologyOptions } from './types.ts';

const DEFAULT_FAILURE_TIMEOUT_MS = 1000;
/** Enough for several elections, and short enough for a test to show why it failed. */
const SETTLING_MS = 20_000;

export function checkCount(name: string, count: number, least: number): number {
  if (Number.isSafeInteger(count) && count >= least) return count;
  throw new RangeError(`${name} must be a whole number, ${least} or more, not ${count}`);
}

export function addressesOf(nodes: readonly Member[]): Topology['addresses'] {
  return nodes.map(({ host, port }) => ({ host, port }));
}

/** What Sentinel and Cluster deployments in this process have in common. */
export abstract class EmbeddedTopology implements Topology {
  readonly nodes: Member[] = [];
  protected readonly members: Member[] = [];
  protected readonly connections: Connections;
  protected readonly failureTimeoutMs: number;
  private readonly serverSettings: Settings;
  private readonly modules: TopologyOptions['modules'];
  private readonly closing = new AbortController();

  constructor({ password, config, modules, failureTimeoutMs = DEFAULT_FAILURE_TIMEOUT_MS }: TopologyOptions) {
    const filed = [...DATA_SETTINGS, 'port'].find((name) => config?.[name]);
    if (filed !== undefined) throw new TypeError(`The nodes of a topology cannot share the setting ${filed}`);
    this.failureTimeoutMs = checkCount('failureTimeoutMs', failureTimeoutMs, 1);
    this.serverSettings = { save: '', port: 0, requirepass: password, masterauth: password, ...config };
    this.modules = modules;
    this.connections = new Connections({ password });
  }

  abstract get addresses(): Topology['addresses'];

  /** Starts and joins the nodes. If that fails, it leaves none running. */
  async open(): Promise<this> {
    try {
      await this.form();
      await this.settled();
      return this;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async kill(node: TopologyNode): Promise<void> {
    await this.memberOf(node).kill();
  }

  async restart(node: TopologyNode): Promise<void> {
    await this.kill(node);
    this.closing.signal.throwIfAborted();
    await this.memberOf(node).open();
  }

  async failover(master?: TopologyNode): Promise<TopologyNode> {
    await this.settled();
    const old = this.memberOf(master ?? this.nodes.find(({ role }) => role === 'master')!);
    if (old.role !== 'master') throw new Error(`The node on port ${old.port} is not a running master`);
    const { connections, closing } = this;
    const deployment = await discover(connections, this.entry().address);
    const successor = await failOver(connections, deployment, old.address, { signal: closing.signal });
    await this.settled();
    return this.nodeAt(successor);
  }

  async settled(): Promise<void> {
    await this.waitUntil('the running nodes to agree on running masters', () => this.isSettled());
  }

  async close(): Promise<void> {
    this.closing.abort(new Error('The topology was closed'));
    this.connections.close();
    await Promise.all(this.members.map((member) => member.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  protected abstract form(): Promise<void>;

  protected abstract isSettled(): Promise<boolean>;

  /** A running node from which the others can be found. */
  protected abstract entry(): Member;

  protected async waitUntil(what: string, check: () => Promise<boolean>): Promise<void> {
    await waitFor(what, check, { signal: this.closing.signal, timeoutMs: SETTLING_MS + 10 * this.failureTimeoutMs });
  }

  protected async startServer(settings: Settings): Promise<Member> {
    const node = new Member(serverFeatures, { ...settings, ...this.serverSettings }, this.modules);
    this.nodes.push(node);
    return this.startMember(node);
  }

  protected async startMember(member: Member): Promise<Member> {
    this.members.push(member);
    await member.open();
    return member;
  }

  protected nodeAt(address: string): Member {
    const node = this.nodes.find((each) => each.address === address);
    if (node === undefined) throw new Error(`${address} is not a node of this topology`);
    return node;
  }

  protected firstRunning(members: readonly Member[]): Member {
    const member = members.find(({ isRunning }) => isRunning);
    if (member === undefined) throw new Error('None of the nodes that could tell is running');
    return member;
  }

  /** The address of the master that a replica is in step with. */
  protected async followedBy(replica: Member): Promise<string | undefined> {
    const info = await this.connections.info(replica.address, 'replication');
    return info.master_link_status === 'up' ? `${info.master_host}:${info.master_port}` : undefined;
  }

  private memberOf(node: TopologyNode): Member {
    const member = this.members.find((each) => each === node);
    if (member === undefined) throw new TypeError('That is not a node of this topology');
    return member;
  }
}
