import { ReplyError } from '../errors.ts';
import type { Call } from './call.ts';
import { Blocked, type Ending, type Wait, type Waiter } from './endings.ts';
import { POSTPONED } from './gates.ts';

const UNBLOCKED = new ReplyError('UNBLOCKED client unblocked via CLIENT UNBLOCK');

/** A command that is waiting, with its deadline and its place in whatever it waits for. */
export class BlockedCall implements Waiter {
  readonly call: Call;
  readonly wait: Wait;
  private readonly withdraw: () => void;
  private readonly cancelTimer: (() => void) | undefined;
  private isOver = false;

  constructor(call: Call, wait: Wait) {
    this.call = call;
    this.wait = wait;
    this.withdraw = wait.enlist(this);
    if (wait.timeoutMs > 0) this.cancelTimer = call.kernel.after(wait.timeoutMs, () => this.timeOut());
  }

  retry(): void {
    if (this.isOver) return;
    const { call } = this;
    const { dispatcher } = call.kernel;
    dispatcher.currentClient = call.client;
    // What the client may do can have changed while it waited.
    const verdict = dispatcher.admit(call, call.command);
    if (verdict === POSTPONED) return;
    const ending =
      verdict === undefined ? dispatcher.executor.execute(call, this.wait.retry ?? call.command.run) : undefined;
    if (ending instanceof Blocked) dispatcher.settle();
    else this.end(ending);
  }

  finish(answer: (call: Call) => void): void {
    const { kernel } = this.call;
    if (!this.isOver) kernel.guard(() => this.end(kernel.dispatcher.executor.execute(this.call, answer)));
  }

  timeOut(): void {
    this.finish(({ reply }) => this.wait.timeOut(reply));
  }

  /** CLIENT UNBLOCK. Returns whether this wait allows it. */
  interrupt(asError: boolean): boolean {
    if (this.wait.isUninterruptible) return false;
    const fail = (): never => {
      throw UNBLOCKED;
    };
    this.call.kernel.dispatcher.afterCommand(() => (asError ? this.finish(fail) : this.timeOut()));
    return true;
  }

  /** Stops waiting, with no reply. */
  cancel(): void {
    if (this.isOver) return;
    this.isOver = true;
    this.withdraw();
    this.cancelTimer?.();
  }

  private end(ending: Ending): void {
    this.cancel();
    this.call.client.wake();
    this.call.kernel.dispatcher.conclude(this.call, ending);
  }
}
