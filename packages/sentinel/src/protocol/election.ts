/**
 * Choosing the one sentinel that performs a failover. Each votes at most once in an epoch, and saves that before it says
 * so. A leader needs a majority of all the sentinels, and at least the quorum.
 */
import type { Context } from './context.ts';
import type { Failover, Group } from './group.ts';
import { electionTimeoutMs } from './health.ts';
import type { Peer } from './instances.ts';
import type { Address } from './names.ts';

/** Sentinels notice a death at the same instant, so they stand in the order of their ids, this far apart. */
const TURN_MS = 100;
const SOONEST_REPEAT_MS = 5;

export type Verdict = [isDown: number, leader: string, epoch: number];

/** SENTINEL IS-MASTER-DOWN-BY-ADDR. A `candidate` of `*` asks for no vote. */
export function answerPeer(context: Context, address: Address, epoch: number, candidate: string): Verdict {
  const group = [...context.groups.values()].find(({ namedMaster }) =>
    context.names.same(namedMaster.address, address),
  );
  if (group === undefined) return [0, '*', 0];
  const isDown = Number(group.namedMaster.isDown && context.tiltedSinceMs === undefined);
  if (candidate === '*') return [isDown, '*', 0];
  castVote(group, candidate, epoch);
  if (context.isSaveFailing) context.persist();
  return [isDown, group.vote.leader ?? '*', group.vote.epoch];
}

export function castVote(group: Group, leader: string, epoch: number): void {
  const { context } = group;
  group.raiseEpoch(epoch);
  if (epoch <= group.vote.epoch || epoch < context.currentEpoch) return;
  group.vote = { leader, epoch };
  context.persist();
  group.emit('warning', '+vote-for-leader', `${leader} ${epoch}`);
  holdBack(group, false);
}

/** Gives whoever has won the time to finish. */
export function holdBack(group: Group, isOwnFailure: boolean): void {
  const { nowMs } = group.context;
  group.hold = { sinceMs: nowMs, untilMs: nowMs + 2 * group.options['failover-timeout'], isOwnFailure };
  group.wake();
}

/** When it is this sentinel's turn to stand, if all became free to at `sinceMs`. */
export function turnMs(group: Group, sinceMs: number): number {
  const ahead = group.peers.filter((peer) => peer.isResponsive && peer.id < group.context.id).length;
  // A slow network needs longer turns.
  return sinceMs + ahead * TURN_MS * 2 ** Math.min(group.setbackCount, 5);
}

/** Asks the others whether the master is down, and for their votes while this sentinel is standing. */
export function consultPeers(group: Group): void {
  const { context, failover, master } = group;
  const epoch = failover?.stage === 'wait_start' && !failover.isForced ? failover.epoch : 0;
  if ((!master.isDown && epoch === 0) || group.namedMaster !== master) return;
  const periodMs = context.timing['ask-period'];
  for (const peer of group.peers) {
    const { asked, link } = peer;
    if (!link.hasRoom) continue;
    if (asked !== undefined && asked.connection === link.commands.connection && asked.epoch >= epoch) {
      // One that disagrees is probably just about to notice.
      const soonMs = Math.max((asked.askedMs - (master.downSinceMs ?? 0)) / 4, SOONEST_REPEAT_MS);
      const waitMs = peer.saidDownMs === undefined ? Math.min(soonMs, periodMs) : periodMs;
      if (!asked.isAnswered || !context.isDue(asked.askedMs + waitMs)) continue;
    }
    ask(group, peer, epoch);
  }
}

function ask(group: Group, peer: Peer, epoch: number): void {
  const { context, master } = group;
  const question = { connection: peer.link.commands.connection, askedMs: context.nowMs, epoch, isAnswered: false };
  const ballot = epoch === 0 ? [String(context.currentEpoch), '*'] : [String(epoch), context.id];
  peer.asked = question;
  peer.link.send(['SENTINEL', 'is-master-down-by-addr', ...context.names.words(master.address), ...ballot], (reply) => {
    question.isAnswered = true;
    if (group.master !== master || !Array.isArray(reply)) return;
    const [isDown, leader, votedEpoch] = reply;
    if (typeof leader !== 'string' || typeof votedEpoch !== 'number') return;
    peer.saidDownMs = isDown === 1 ? context.nowMs : undefined;
    if (epoch === 0) return;
    peer.canvassedEpoch = epoch;
    if (leader === '*') return;
    if (votedEpoch !== peer.vote.epoch) context.log('notice', `${peer.id} voted for ${leader} ${votedEpoch}`);
    peer.vote = { leader, epoch: votedEpoch };
  });
}

/** `split`: all who can answer have, and nobody has won. Undefined while it is still open. */
export function countVotes(group: Group, { epoch, startedMs }: Failover): 'won' | 'lost' | 'split' | undefined {
  const { context, peers } = group;
  const votes = [group.vote, ...peers.map((peer) => peer.vote)];
  if (votes.some((vote) => vote.epoch > epoch)) return 'lost';
  // A lone sentinel has no rival to vote for after a restart.
  const counted = context.isSaveFailing && peers.length > 0 ? votes.slice(1) : votes;
  const leaders = counted.filter((vote) => vote.epoch === epoch).map((vote) => vote.leader);
  const needed = Math.max(group.majority, group.options.quorum);
  const winner = leaders.find((leader) => leaders.filter((other) => other === leader).length >= needed);
  if (winner !== undefined) return winner === context.id ? 'won' : 'lost';
  const answeredCount = 1 + peers.filter((peer) => peer.canvassedEpoch === epoch).length;
  if (answeredCount >= needed && peers.every((peer) => peer.canvassedEpoch === epoch || !peer.isResponsive))
    return 'split';
  return context.isDue(startedMs + electionTimeoutMs(group)) ? 'lost' : undefined;
}
