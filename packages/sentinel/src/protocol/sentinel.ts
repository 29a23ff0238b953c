/**
 * The Sentinel protocol as a state machine, with no I/O, clock or randomness. For each event a driver calls `begin` with
 * the time, then the event's method, then `finish`, and performs the actions that this returns. It must come back by
 * `dueMs` even if nothing happens.
 *
 * An event only records what was learnt, and wakes the groups that it concerns. The rules then look at the state as it
 * is, so none depends on the order of events or on a periodic timer.
 */
import type { PlainReply } from '@cinnabar/resp';
import type { Action } from './actions.ts';
import { Context } from './context.ts';
import { answerPeer, consultPeers, type Verdict } from './election.ts';
import { advanceFailover } from './failover.ts';
import { Group } from './group.ts';
import { interruptScript, judge, judgeByQuorum, pingPeriodMs } from './health.ts';
import { hearHello, sayHello } from './hello.ts';
import type { Address } from './names.ts';
import { poll } from './polling.ts';
import { recallStrays } from './strays.ts';

export class Sentinel {
  readonly context: Context;
  dueMs = 0;
  tiltCount = 0;

  constructor(id: string, nowMs: number) {
    this.context = new Context(id, nowMs);
  }

  /** Time must not run backwards. After a stall its timings mean nothing, so it only watches for a while: TILT. */
  begin(nowMs: number): void {
    const { context } = this;
    const gapMs = nowMs - context.nowMs;
    context.nowMs = nowMs;
    if (gapMs > context.timing['tilt-trigger']) {
      this.tiltCount++;
      this.setTilt(nowMs, '+tilt', '#tilt mode entered');
    } else if (nowMs >= (context.tiltedSinceMs ?? Infinity) + context.timing['tilt-period']) {
      this.setTilt(undefined, '-tilt', '#tilt mode exited');
    }
  }

  finish(): Action[] {
    const { context } = this;
    // Often enough that a gap between visits is a stall.
    this.dueMs = context.nowMs + Math.ceil(context.timing['tilt-trigger'] / 8);
    this.runDueGroups();
    for (const { dueMs } of context.groups.values()) this.dueMs = Math.min(this.dueMs, dueMs);
    return context.takeActions();
  }

  opened(connection: number, localIp: string): void {
    this.context.channels.get(connection)?.onOpened(localIp);
  }

  received(connection: number, reply: PlainReply): void {
    this.context.channels.get(connection)?.onReply(reply);
  }

  closed(connection: number): void {
    this.context.channels.get(connection)?.onClosed();
  }

  /** `ip` is undefined if the lookup failed. */
  resolved(host: string, ip: string | undefined): void {
    this.context.names.learn(host, ip);
    if (ip !== undefined) for (const group of this.context.groups.values()) group.dropTwins(host, ip);
    this.wakeAll();
  }

  heard(hello: string): void {
    hearHello(this.context, hello);
  }

  asked(master: Address, epoch: number, candidate: string): Verdict {
    this.runDueGroups();
    return answerPeer(this.context, master, epoch, candidate);
  }

  monitor(name: string, address: Address, quorum: number): Group {
    const group = new Group(this.context, name, address, (hello) => this.heard(hello));
    group.options.quorum = quorum;
    this.context.groups.set(name, group);
    return group;
  }

  wakeAll(): void {
    for (const group of this.context.groups.values()) group.wake();
  }

  private setTilt(sinceMs: number | undefined, type: string, text: string): void {
    this.context.tiltedSinceMs = sinceMs;
    this.context.act({ kind: 'event', level: 'warning', type, text });
    this.wakeAll();
  }

  private runDueGroups(): void {
    const { context } = this;
    for (const group of context.groups.values()) {
      // A rule that changes what others depend on wakes its group again.
      while (group.dueMs <= context.nowMs) {
        group.dueMs = context.nextDueMs = Infinity;
        runRules(group);
        group.dueMs = Math.min(group.dueMs, context.nextDueMs);
      }
    }
  }
}

function runRules(group: Group): void {
  const { instances } = group;
  const downAfterMs = group.options['down-after-milliseconds'];
  for (const instance of instances) instance.link.tend(pingPeriodMs(group, instance), downAfterMs);
  if (group.context.tiltedSinceMs === undefined) {
    for (const instance of instances) judge(group, instance);
    judgeByQuorum(group);
    advanceFailover(group);
    consultPeers(group);
    recallStrays(group);
  }
  for (const server of group.servers) {
    interruptScript(server);
    poll(group, server);
  }
  for (const instance of instances) sayHello(group, instance);
}
