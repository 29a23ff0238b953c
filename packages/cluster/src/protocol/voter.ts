import type { Machine } from './machine.ts';
import type { VoteRequest } from './message.ts';
import type { ClusterNode, Link } from './node.ts';
import { Urgency } from './view.ts';

/** In node timeouts: how long the replica that got a vote has to announce itself, before another may get one. */
const QUIET_TIMEOUTS = 2;

interface Vote {
  readonly candidate: ClusterNode;
  readonly epoch: number;
  readonly castMs: number;
}

/** A master's side of an election. */
export class Voter {
  private readonly machine: Machine;
  /** By the master that is to be replaced. */
  private readonly votes = new WeakMap<ClusterNode, Vote>();

  constructor(machine: Machine) {
    this.machine = machine;
  }

  consider(candidate: ClusterNode, link: Link, request: VoteRequest): void {
    const { machine } = this;
    const { view } = machine;
    if (!view.myself.isVoter) return;
    const objection = this.objectionTo(candidate, request);
    if (objection !== undefined) return machine.log(`Failover auth denied to ${candidate}: ${objection}`);
    view.lastVoteEpoch = view.currentEpoch;
    this.votes.set(candidate.master!, { candidate, epoch: view.currentEpoch, castMs: machine.nowMs });
    // A voter that crashed after answering could otherwise vote twice.
    view.touch(Urgency.Synced);
    machine.links.send(link, { type: 'auth-ack', from: machine.header() });
    machine.log(`Failover auth granted to ${candidate} for epoch ${view.currentEpoch}`);
  }

  private objectionTo(candidate: ClusterNode, { from, isForced }: VoteRequest): string | undefined {
    const { view, ownership, settings, nowMs } = this.machine;
    const { master } = candidate;
    if (from.currentEpoch < view.currentEpoch) return `its epoch ${from.currentEpoch} is before ${view.currentEpoch}`;
    if (view.lastVoteEpoch >= view.currentEpoch) return `already voted for epoch ${view.currentEpoch}`;
    if (master === undefined || master.id !== from.masterId) return 'it is not known as a replica of that master';
    if (master.health !== 'failed' && !isForced) return 'its master is up';
    const vote = this.votes.get(master);
    const isQuiet = vote !== undefined && nowMs - vote.castMs < settings.nodeTimeoutMs * QUIET_TIMEOUTS;
    // If the master has a new epoch since, it has been replaced and has come back, and this is another election.
    if (isQuiet && vote.candidate !== candidate && vote.epoch > master.configEpoch)
      return `${vote.candidate} has just had the vote for that master`;
    const owner = ownership.newerOwnerOf(from.slots, from.configEpoch);
    return owner && `${owner} has a newer claim to its slots`;
  }
}
