import type { Machine } from './machine.ts';
import { byId, type ClusterNode } from './node.ts';

/** In node timeouts: how long a report counts, and how long a failed master's replicas have to replace it. */
const REPORT_TIMEOUTS = 2;
const FAILOVER_TIMEOUTS = 2;
const COLLECTORS = 3;

/** A node that is silent for the node timeout is suspected. It has failed once most of the voters suspect it. */
export class FailureDetector {
  private readonly machine: Machine;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  /** This node was not running, so the silence of that time is its own. */
  excuse(stalledMs: number): void {
    const { view, nowMs } = this.machine;
    for (const node of view.nodes) {
      if (node.pingSentMs !== 0) node.pingSentMs = Math.min(nowMs, node.pingSentMs + stalledMs);
      if (node.isHandshake) node.metMs = Math.min(nowMs, node.metMs + stalledMs);
    }
  }

  tick(): void {
    const { machine } = this;
    const { view, settings } = machine;
    const suspects: ClusterNode[] = [];
    for (const node of view.nodes) {
      if (node.reports !== undefined) this.countReports(node);
      if (node.pingSentMs === 0 || node.health !== 'ok' || node.isHandshake) continue;
      if (!machine.hasReached(Math.max(node.pingSentMs, node.heardMs) + settings.nodeTimeoutMs + 1)) continue;
      this.setHealth(node, 'suspected');
      machine.log(`Node ${node} is possibly failing.`, 'verbose');
      suspects.push(node);
    }
    if (suspects.length > 0 && view.myself.isVoter) this.report(suspects);
    for (const node of suspects) this.judge(node);
  }

  hearAnswer(node: ClusterNode): void {
    const { nowMs, settings } = this.machine;
    node.pongMs = nowMs;
    node.pingSentMs = node.link?.pings.length ? nowMs : 0;
    if (node.health === 'failed') {
      if (node.isVoter && nowMs - node.failedMs <= settings.nodeTimeoutMs * FAILOVER_TIMEOUTS) return;
      this.machine.log(`Clear FAIL state for node ${node}: it is reachable again.`);
    }
    if (node.health !== 'ok') this.setHealth(node, 'ok');
  }

  hearReport(reporter: ClusterNode, node: ClusterNode, isUnreachable: boolean): void {
    if (!isUnreachable) return void node.reports?.delete(reporter);
    if (!reporter.isVoter) return;
    node.reports ??= new Map();
    if (!node.reports.has(reporter))
      this.machine.log(`Node ${reporter} reported node ${node} as not reachable.`, 'verbose');
    node.reports.set(reporter, this.machine.nowMs);
    this.judge(node);
  }

  hearVerdict(sender: ClusterNode, failedId: string): void {
    const { view } = this.machine;
    const node = view.find(failedId);
    if (node === view.myself) return this.machine.act({ kind: 'doubt' });
    if (node === undefined || node.health === 'failed') return;
    this.machine.log(`FAIL message received from ${sender} about ${node}`);
    this.setHealth(node, 'failed');
  }

  /** Drops the reports that no longer count. */
  countReports(node: ClusterNode): number {
    const { nowMs, settings } = this.machine;
    for (const [reporter, heardMs] of node.reports ?? []) {
      if (!reporter.isVoter || nowMs - heardMs > settings.nodeTimeoutMs * REPORT_TIMEOUTS)
        node.reports!.delete(reporter);
    }
    if (node.reports?.size === 0) node.reports = undefined;
    return node.reports?.size ?? 0;
  }

  proclaim(failed: ClusterNode, audience: readonly ClusterNode[]): void {
    this.machine.links.sendTo(audience, { type: 'fail', from: this.machine.header(), failedId: failed.id });
  }

  /**
   * Heartbeats would take up to half a node timeout to bring the reports together, and telling everyone would be
   * quadratic. So every voter tells the same few nodes at once: the suspects' replicas, and the first voters by id.
   */
  private report(suspects: readonly ClusterNode[]): void {
    const { view, gossip } = this.machine;
    const voters = view.nodes.filter(({ isVoter, health }) => isVoter && health === 'ok');
    const collectors = voters.sort(byId).slice(0, COLLECTORS);
    gossip.tell([...collectors, ...suspects.flatMap(({ replicas }) => replicas)]);
  }

  private judge(node: ClusterNode): void {
    const { view, availability } = this.machine;
    if (node.health !== 'suspected') return;
    const needed = availability.quorum - Number(view.myself.isVoter);
    if ((node.reports?.size ?? 0) < needed || this.countReports(node) < needed) return;
    this.machine.log(`Marking node ${node} as failing (quorum reached).`);
    this.setHealth(node, 'failed');
    this.proclaim(node, view.nodes);
  }

  private setHealth(node: ClusterNode, health: ClusterNode['health']): void {
    if (health === 'failed') node.failedMs = this.machine.nowMs;
    this.machine.view.setHealth(node, health);
  }
}
