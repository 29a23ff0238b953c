import type { Machine } from './machine.ts';
import type { Header } from './message.ts';
import type { ClusterNode, Link } from './node.ts';

const TIMEOUT_MS = 5000;
/** The master outwaits its replica, which may have won at the last moment. */
const PAUSE_MS = 2 * TIMEOUT_MS;
const CATCH_UP_CHECK_MS = 2;

type State =
  | { readonly name: 'paused' | 'asking' | 'electing'; readonly endMs: number }
  | { readonly name: 'catching-up'; readonly endMs: number; readonly offset: number };

/** CLUSTER FAILOVER. The master stops writes and gives its offset; the replica reaches that, and stands for election. */
export class ManualFailover {
  private readonly machine: Machine;
  private state: State | undefined;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  get isPaused(): boolean {
    return this.state?.name === 'paused';
  }

  get mayStart(): boolean {
    return this.state?.name === 'electing';
  }

  /** `force` does without the master, and `takeover` without the voters too. */
  start(mode: 'orderly' | 'force' | 'takeover'): void {
    const { machine } = this;
    machine.log(`Manual failover (${mode}) user request accepted.`);
    machine.election.abandon();
    if (mode === 'takeover') {
      machine.ownership.bumpEpoch();
      return machine.role.takeOver();
    }
    this.state = { name: mode === 'force' ? 'electing' : 'asking', endMs: machine.nowMs + TIMEOUT_MS };
    if (mode === 'orderly') machine.links.sendTo([machine.view.myMaster], { type: 'mfstart', from: machine.header() });
  }

  pauseFor(replica: ClusterNode, link: Link): void {
    const { machine } = this;
    if (replica.master !== machine.view.myself) return;
    machine.log(`Manual failover requested by replica ${replica}.`);
    this.state = { name: 'paused', endMs: machine.nowMs + PAUSE_MS };
    machine.act({ kind: 'pauseWrites', isPaused: true });
    machine.gossip.send(link, 'ping');
  }

  hear(sender: ClusterNode, { isPaused, offset }: Header): void {
    if (this.state?.name !== 'asking' || !isPaused || sender !== this.machine.view.myself.master) return;
    this.state = { name: 'catching-up', endMs: this.state.endMs, offset };
  }

  end(): void {
    if (this.isPaused) this.machine.act({ kind: 'pauseWrites', isPaused: false });
    this.state = undefined;
  }

  update(): void {
    const { machine, state } = this;
    if (state === undefined) return;
    if (machine.hasReached(state.endMs)) {
      machine.log('Manual failover timed out.', 'warning');
      this.end();
    } else if (state.name === 'catching-up') {
      const { isLinkUp, offset } = machine.replication;
      if (isLinkUp && offset >= state.offset) this.state = { name: 'electing', endMs: state.endMs };
      else machine.wakeAt(machine.nowMs + CATCH_UP_CHECK_MS);
    }
  }
}
