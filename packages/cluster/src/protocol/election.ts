/**
 * A replica's bid to replace its master. A round has three parts:
 *
 *   compare   It pings the other replicas, to learn how much of the stream each has now.
 *   wait      The best goes on at once. Each of the others leaves time for those before it.
 *   canvass   It asks the voters, in a new epoch, and wins if most of them agree. Since two shards may pick the same
 *             epoch, it asks again a few times. Then it rests until the voters are free to choose another replica.
 */
import type { Machine } from './machine.ts';
import type { ClusterNode } from './node.ts';
import { Urgency } from './view.ts';

/** How long it waits for the other replicas' offsets, and before it asks again if it cannot do without them. */
const COMPARE_MS = 100;
const COMPARE_AGAIN_MS = 500;
/** For each replica with more data. A Redis replica takes up to a second to begin. */
const BEHIND_DELAY_MS = 1500;
/** For each replica with the same data and a lesser id, and for each other failed master with a lesser id. */
const TIE_DELAY_MS = 500;
const SHARD_DELAY_MS = 20;
const FIRST_RETRY_MS = 200;
const REST_JITTER_MS = 1000;
const SHORTEST_TIMEOUT_MS = 2000;

/** `refusal`: the master is alive, but has lost writes that this replica has. */
type Cause = 'failure' | 'refusal' | 'manual';

interface Round {
  readonly cause: Cause;
  readonly master: ClusterNode;
  readonly startedMs: number;
  /** Answers from this serial on were given during the round. */
  readonly serial: number;
  /** The voters for each epoch that it has asked in. */
  readonly ballots: Map<number, Set<ClusterNode>>;
  firstAskedMs: number;
  lastAskedMs: number;
  /** Once it has asked: when it next does, or rests no longer. */
  nextMs: number;
}

export class Election {
  private readonly machine: Machine;
  private round: Round | undefined;
  private lastObstacle = '';

  constructor(machine: Machine) {
    this.machine = machine;
  }

  /** How long votes are good for. */
  get timeoutMs(): number {
    return Math.max(this.machine.settings.nodeTimeoutMs * 2, SHORTEST_TIMEOUT_MS);
  }

  /** If N of R replicas have each acknowledged write, any R - N + 1 of them include one that has them all. */
  get siblingsNeeded(): number {
    const { view, settings } = this.machine;
    return settings.replicasToAck === 0 ? 0 : Math.max(0, view.myMaster.replicas.length - settings.replicasToAck);
  }

  /** Forgets the round, so that a new bid need not wait for its end. */
  abandon(): void {
    this.round = undefined;
  }

  update(): void {
    const { machine } = this;
    const { master } = machine.view.myself;
    const cause = master?.isVoter ? this.causeToReplace(master) : undefined;
    if (master === undefined || cause === undefined) return this.abandon();
    if (this.round?.master !== master || this.round.cause !== cause) this.round = this.begin(master, cause);
    const { round } = this;
    if (round.ballots.size === 0) {
      if (cause === 'manual' || this.isMyTurn(round)) this.canvass(round);
    } else if (machine.hasReached(round.nextMs)) {
      if (round.nextMs - round.lastAskedMs < this.timeoutMs) this.canvass(round);
      else this.beginAgain(round, 'Failover attempt expired.');
    }
  }

  /** A vote carries the epoch that it was cast in. */
  countVote(voter: ClusterNode, epoch: number): void {
    const { availability, ownership, role, view, nowMs } = this.machine;
    const { round } = this;
    const votes = round?.ballots.get(epoch);
    if (round === undefined || votes === undefined || !voter.isVoter) return;
    // The replicas that were compared stay away from the master only for so long.
    const sinceMs = this.siblingsNeeded > 0 ? round.startedMs : round.lastAskedMs;
    if (nowMs - sinceMs > this.timeoutMs || votes.add(voter).size < availability.quorum) return;
    this.machine.log("Failover election won: I'm the new master.");
    ownership.setEpoch(Math.max(epoch, view.myself.configEpoch));
    role.takeOver();
  }

  private causeToReplace(master: ClusterNode): Cause | undefined {
    const { machine } = this;
    const { manualFailover, settings, replication, role, nowMs } = machine;
    if (manualFailover.mayStart) return 'manual';
    if (settings.neverFailsOver || machine.isAbout('follow')) return undefined;
    if (replication.isRefusing) return 'refusal';
    if (master.health !== 'failed') {
      this.lastObstacle = '';
      return undefined;
    }
    // A comparison that proves the data complete makes its age beside the point.
    const isProvable = this.siblingsNeeded > 0 && role.offset > 0;
    const ageMs = role.linkUpMs === 0 ? Infinity : nowMs - role.linkUpMs - settings.nodeTimeoutMs;
    if (isProvable || ageMs <= settings.oldestDataMs) return 'failure';
    this.explain("Disconnected from master for longer than allowed. See 'cluster-replica-validity-factor'.");
    return undefined;
  }

  private begin(master: ClusterNode, cause: Cause): Round {
    const { machine } = this;
    const serial = ++machine.serial;
    if (cause === 'failure') machine.failures.proclaim(master, master.replicas);
    for (const sibling of master.replicas) machine.gossip.ping(sibling);
    return {
      cause,
      master,
      serial,
      startedMs: machine.nowMs,
      ballots: new Map(),
      firstAskedMs: 0,
      lastAskedMs: 0,
      nextMs: 0,
    };
  }

  private beginAgain({ master, cause }: Round, obstacle: string): void {
    this.explain(obstacle);
    this.round = this.begin(master, cause);
    this.machine.wakeAt(this.machine.nowMs);
  }

  private isMyTurn(round: Round): boolean {
    const { machine, siblingsNeeded } = this;
    const { myself } = machine.view;
    const { offset } = machine.role;
    const { master, startedMs } = round;
    const siblings = master.replicas.filter((node) => node !== myself);
    const answered = siblings.filter(({ answeredSerial }) => answeredSerial >= round.serial);
    const isAnyAwaited = siblings.some((node) => node.health === 'ok' && !answered.includes(node));
    if (isAnyAwaited && !machine.hasReached(startedMs + COMPARE_MS)) return false;

    const obstacle = siblingsNeeded > 0 ? this.obstacleToProof(round, answered) : undefined;
    if (obstacle !== undefined) {
      if (machine.hasReached(startedMs + COMPARE_AGAIN_MS)) this.beginAgain(round, obstacle);
      return false;
    }
    const rivals = siblings.filter((node) => !node.neverFailsOver && (node.health === 'ok' || answered.includes(node)));
    const ahead = rivals.filter((node) => node.offset > offset);
    const tied = rivals.filter((node) => node.offset === offset && node.id < myself.id && answered.includes(node));
    const shards = machine.view.unreachable.filter((node) => node.isVoter && node.id < master.id);
    return machine.hasReached(
      startedMs + ahead.length * BEHIND_DELAY_MS + tied.length * TIE_DELAY_MS + shards.length * SHARD_DELAY_MS,
    );
  }

  /** Why this replica cannot be sure that it has every acknowledged write. */
  private obstacleToProof({ cause }: Round, answered: readonly ClusterNode[]): string | undefined {
    const compared = answered.filter((node) => cause === 'refusal' || node.hasGivenUpMyMaster);
    if (answered.some(({ offset }) => offset > this.machine.role.offset)) return 'Another replica has more data.';
    if (compared.length >= this.siblingsNeeded) return undefined;
    return 'Too few replicas answer to be sure of every acknowledged write. CLUSTER FAILOVER FORCE accepts the risk.';
  }

  private canvass(round: Round): void {
    const { machine, timeoutMs } = this;
    const { view, nowMs } = machine;
    const epoch = ++view.currentEpoch;
    view.touch(Urgency.Synced);
    machine.log(`Starting a failover election for epoch ${epoch} (offset ${machine.role.offset}).`);
    // On the same links as the request, so that no voter refuses it for not having heard.
    if (round.cause === 'failure') machine.failures.proclaim(round.master, view.nodes);
    machine.links.sendTo(view.nodes, { type: 'auth-req', from: machine.header(), isForced: round.cause !== 'failure' });

    const retryMs = Math.floor(FIRST_RETRY_MS * 2 ** round.ballots.size * (1 + machine.random() / 2));
    round.ballots.set(epoch, new Set());
    round.firstAskedMs ||= nowMs;
    round.lastAskedMs = nowMs;
    const mayRetry = nowMs + retryMs - round.firstAskedMs <= timeoutMs / 2;
    round.nextMs = nowMs + (mayRetry ? retryMs : timeoutMs + Math.floor(machine.random() * REST_JITTER_MS));
    machine.wakeAt(round.nextMs);
  }

  private explain(obstacle: string): void {
    if (obstacle !== this.lastObstacle) this.machine.log(`Currently unable to failover: ${obstacle}`);
    this.lastObstacle = obstacle;
  }
}
