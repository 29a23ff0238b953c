/** Holding clients' commands back: for CLIENT PAUSE, and while a failover or a shutdown waits for replicas. */
import { subcommandSyntaxError } from '../command/command.ts';
import { commandGroup } from '../command/declaration.ts';
import { CLIENT_ADMIN_FLAGS } from '../commands/client.ts';
import type { Call } from '../dispatch/call.ts';
import { GatePlace, POSTPONED, type Verdict } from '../dispatch/gates.ts';
import { checkTimeout } from '../dispatch/timeouts.ts';
import { ReplyError } from '../errors.ts';
import { Hook } from '../hook.ts';
import type { Kernel } from '../kernel.ts';
import { ClientState } from './client-state.ts';

/** Each purpose has its own pause, so that CLIENT UNPAUSE cannot end a failover's. */
type Purpose = 'client' | 'failover' | 'shutdown';
type Scope = 'writes' | 'all';

interface Hold {
  readonly scope: Scope;
  readonly endMs: number;
  readonly cancelTimer: (() => void) | undefined;
}

export class Pause {
  /** Whether some pause is on. The effect stream must then stand still, so keys neither expire nor are evicted. */
  isActive = false;
  /** `isActive` has changed. */
  readonly changed = new Hook<boolean>();
  private readonly kernel: Kernel;
  private readonly holds = new Map<Purpose, Hold>();
  private isTotal = false;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.gates.install(GatePlace.Pause, { before: (call) => this.admit(call) });
  }

  /** A purpose that is pausing already keeps the wider scope and the later end. */
  begin(purpose: Purpose, scope: Scope, durationMs = Infinity): void {
    const { kernel } = this;
    const earlier = this.holds.get(purpose);
    const endMs = Math.max(kernel.nowMs + durationMs, earlier?.endMs ?? 0);
    if (endMs <= kernel.nowMs) return;
    earlier?.cancelTimer?.();
    const cancelTimer = endMs === Infinity ? undefined : kernel.after(endMs - kernel.nowMs, () => this.end(purpose));
    this.holds.set(purpose, { scope: earlier?.scope === 'all' ? 'all' : scope, endMs, cancelTimer });
    this.apply();
  }

  isOnFor(purpose: Purpose): boolean {
    return this.holds.has(purpose);
  }

  end(purpose: Purpose): void {
    this.holds.get(purpose)?.cancelTimer?.();
    if (!this.holds.delete(purpose)) return;
    this.apply();
    this.kernel.dispatcher.resumePostponed();
  }

  private apply(): void {
    this.isTotal = [...this.holds.values()].some(({ scope }) => scope === 'all');
    if (this.isActive === this.holds.size > 0) return;
    this.isActive = !this.isActive;
    this.kernel.gates.set(GatePlace.Pause, this.isActive);
    this.changed.emit(this.isActive);
  }

  private admit(call: Call): Verdict {
    const { client } = call;
    // What began before the pause may finish: a transaction, a script, and the waiters that they woke.
    if (call.parent !== undefined || client.state === ClientState.Blocked) return undefined;
    if (client.kind === 'replica' || client.connection === undefined) return undefined;
    client.isPaused = this.isTotal || call.anyHas('write') || call.anyHas('may_replicate');
    return client.isPaused ? POSTPONED : undefined;
  }
}

const command = commandGroup('connection');

const BAD_TIMEOUT = new ReplyError('ERR timeout is not an integer or out of range');

const pause = command({
  name: 'client|pause',
  summary: 'Holds back all commands, or those that write, for so many milliseconds.',
  syntax: 'timeout:integer [WRITE | ALL]',
  arity: -3,
  flags: CLIENT_ADMIN_FLAGS,
  run(call) {
    const { kernel, args, reply } = call;
    if (args.count > 4) throw subcommandSyntaxError(call);
    const scope = args.is(3, 'write') ? 'writes' : 'all';
    if (args.count === 4 && scope === 'all' && !args.is(3, 'all')) {
      throw new ReplyError('ERR CLIENT PAUSE mode must be WRITE or ALL');
    }
    kernel.get(Pause).begin('client', scope, checkTimeout(call, args.integer(2, BAD_TIMEOUT)));
    reply.ok();
  },
});

const unpause = command({
  name: 'client|unpause',
  summary: 'Ends CLIENT PAUSE.',
  arity: 2,
  flags: CLIENT_ADMIN_FLAGS,
  run({ kernel, reply }) {
    kernel.get(Pause).end('client');
    reply.ok();
  },
});

export const pauseCommands = [pause, unpause];
