/** One fault, on a deployment that has just been started. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { LocalDeployment } from '../local/local-deployment.ts';
import type { NodeProcess } from '../local/node-process.ts';
import type { Fields } from '../nodes/replies.ts';
import { attempt, type Operation, step, waitFor } from '../operation.ts';
import type { DrillEvent, Fault, Milestone, MilestoneName, NodeState, RoundResult, Setup } from './report.ts';
import type { Switchboard } from './switchboard.ts';
import { type Observer, type Witness, witnessCluster, witnessSentinels } from './witnesses.ts';
import { KEY_TAG, Writer } from './writer.ts';

export interface DrillOperation extends Operation {
  readonly report?: ((event: DrillEvent) => void) | undefined;
}

const POLL_MS = 5;
const TICK_MS = 100;
const WARM_UP_MS = 700;
/** Servers ping once a second, and where in that second the fault falls changes how soon it is noticed. */
const JITTER_MS = 1000;
/** How long the fault outlasts the failover, and the writing outlasts the rejoin. */
const LINGER_MS = 300;
/** How long past the failure timeout a failover may take to begin. */
const FAILOVER_GRACE_MS = 2000;
const PATIENCE_MS = 60_000;

interface Injury {
  readonly condition: NodeState['condition'];
  readonly what: string;
  readonly recovery: string;
  inflict(): unknown;
  heal(): unknown;
}

export class Round implements Observer {
  private readonly timeline: Milestone[] = [];
  private readonly firstWriteMs = new Map<NodeProcess, number>();
  private readonly infos = new Map<NodeProcess, Fields>();
  private readonly polls: Promise<void>[] = [];
  private faultMs: number | undefined;
  private injury: Injury | undefined;
  private isOver = false;

  constructor(
    private readonly local: LocalDeployment,
    private readonly switchboard: Switchboard,
    private readonly setup: Setup,
    private readonly operation: DrillOperation,
  ) {}

  async run(): Promise<RoundResult> {
    const writer = new Writer(this.local);
    let ticker: NodeJS.Timeout | undefined;
    try {
      const witness = await (this.setup.kind === 'cluster' ? witnessCluster : witnessSentinels)(this.local, this);
      for (const server of this.local.servers) {
        this.poll(() => this.readRole(server, witness), server === witness.victim ? POLL_MS : TICK_MS);
      }
      ticker = setInterval(() => this.tick(witness, writer), TICK_MS);
      return await this.play(witness, writer);
    } finally {
      this.isOver = true;
      clearInterval(ticker);
      writer.stop();
      this.local.connections.close();
      await Promise.all(this.polls);
    }
  }

  mark(name: MilestoneName, detail: string): void {
    if (this.faultMs === undefined || this.isOver || this.timeOf(name) !== undefined) return;
    const milestone = { name, atMs: this.sinceFaultMs(), detail };
    this.timeline.push(milestone);
    this.operation.report?.({ type: 'milestone', milestone });
  }

  poll(look: () => Promise<unknown>, intervalMs = POLL_MS): void {
    const repeat = async (): Promise<void> => {
      while (!this.isOver) await attempt(look()).then(() => sleep(intervalMs));
    };
    this.polls.push(repeat());
  }

  private async play(witness: Witness, writer: Writer): Promise<RoundResult> {
    const { victim, heirs } = witness;
    const { fault, failureTimeoutMs } = this.setup;
    step(this.operation, 'Writing');
    await this.writeOn(writer, WARM_UP_MS + Math.random() * JITTER_MS);

    const injury = this.injuryOf(fault, witness);
    this.injury = injury;
    this.faultMs = performance.now();
    this.mark('fault', `the master ${victim.address} ${injury.what}`);
    await injury.inflict();
    for (const heir of heirs) this.probe(witness, heir);

    const successor = () => heirs.find((heir) => this.firstWriteMs.has(heir));
    step(this.operation, 'Waiting for a failover');
    if (fault === 'restart-empty') {
      await this.heal(injury, victim);
      this.probe(witness, victim);
      const goesUnnoticed = () =>
        this.sinceFaultMs() > failureTimeoutMs + FAILOVER_GRACE_MS && this.timeOf('promotion') === undefined;
      await this.until(
        'a master',
        () => successor() !== undefined || (goesUnnoticed() && this.firstWriteMs.has(victim)),
      );
    } else {
      await this.until('a failover', () => successor() !== undefined);
      await sleep(LINGER_MS);
      await this.heal(injury, victim);
    }

    const master = successor() ?? victim;
    if (master !== victim) {
      step(this.operation, 'Waiting for the old master to rejoin');
      await this.until('the old master to rejoin', () => this.timeOf('rejoin') !== undefined);
    }
    await this.writeOn(writer, LINGER_MS);
    writer.stop();
    step(this.operation, 'Reading every acknowledged write back');
    return {
      timeline: this.timeline,
      failedOver: master !== victim,
      downtimeMs: this.firstWriteMs.get(master)!,
      rejoinMs: master === victim ? undefined : this.timeOf('rejoin')! - this.timeOf('return')!,
      clientStallMs: Math.round(writer.longestStallMs),
      acknowledged: writer.acknowledged.length,
      failed: writer.failed,
      lost: await writer.countLost(this.local.connections, master.address),
    };
  }

  private injuryOf(fault: Fault, { victim, victimId }: Witness): Injury {
    const restart = () => victim.start(this.local.connections, this.operation);
    const kill = { condition: 'killed', what: 'is killed', inflict: () => victim.stop('SIGKILL') } as const;
    switch (fault) {
      case 'kill':
        return { ...kill, recovery: 'is back, with its files', heal: restart };
      case 'restart-empty': {
        const inflict = () => kill.inflict().then(() => victim.deleteData());
        return { ...kill, recovery: 'is back, with no data', inflict, heal: restart };
      }
      case 'pause': {
        const inflict = () => victim.signal('SIGSTOP');
        return {
          condition: 'frozen',
          what: 'is frozen',
          recovery: 'wakes',
          inflict,
          heal: () => victim.signal('SIGCONT'),
        };
      }
      case 'partition':
        return {
          condition: 'cut off',
          what: 'is cut off from all but the client',
          recovery: 'is in touch again',
          inflict: () => this.switchboard.isolate(victim.port, victimId),
          heal: () => this.switchboard.heal(),
        };
    }
  }

  private async heal(injury: Injury, victim: NodeProcess): Promise<void> {
    await injury.heal();
    this.injury = undefined;
    this.mark('return', `${victim.address} ${injury.recovery}`);
  }

  private async readRole(server: NodeProcess, { victim }: Witness): Promise<void> {
    const info = await this.local.connections.info(server.address, 'replication');
    this.infos.set(server, info);
    const hasRejoined = server === victim && this.injury === undefined && info.master_link_status === 'up';
    if (hasRejoined) this.mark('rejoin', `${victim.address} is a synced replica`);
  }

  /** Acts as a client that has just arrived, whose timing owes nothing to a library's retries. */
  private probe(witness: Witness, server: NodeProcess): void {
    this.poll(async () => {
      if (this.firstWriteMs.has(server) || !(await witness.isNamed(server))) return;
      await this.local.connections.call(server.address, 'SET', `${KEY_TAG}probe`, 1);
      this.firstWriteMs.set(server, this.sinceFaultMs());
      if (server === witness.victim) return;
      this.mark('promotion', `${server.address} is the new master`);
      this.mark('first-write', `${server.address} acknowledges a write`);
    });
  }

  private async writeOn(writer: Writer, durationMs: number): Promise<void> {
    const before = writer.acknowledged.length;
    await this.until('ioredis to write', () => writer.acknowledged.length > before);
    await sleep(durationMs);
  }

  private tick({ victim, heirs }: Witness, writer: Writer): void {
    const nodes = this.local.nodes.map((node): NodeState => {
      const info = this.infos.get(node);
      const serverRole = info?.role === 'master' ? 'master' : 'replica';
      const link = info?.master_link_status === 'down' ? 'unlinked' : 'ok';
      return {
        address: node.address,
        role: this.local.sentinels.includes(node) ? 'sentinel' : serverRole,
        condition: (node === victim && this.injury?.condition) || link,
        isInShard: node === victim || heirs.includes(node),
      };
    });
    this.operation.report?.({ type: 'tick', nodes, acknowledged: writer.acknowledged.length });
  }

  private async until(what: string, holds: () => boolean): Promise<void> {
    await waitFor(what, async () => holds(), {
      ...this.operation,
      timeoutMs: this.setup.failureTimeoutMs + PATIENCE_MS,
    });
  }

  private sinceFaultMs(): number {
    return Math.round(performance.now() - this.faultMs!);
  }

  private timeOf(name: MilestoneName): number | undefined {
    return this.timeline.find((milestone) => milestone.name === name)?.atMs;
  }
}
