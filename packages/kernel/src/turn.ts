import type { Client } from './clients/client.ts';
import { afterIo } from './clock.ts';
import { Hook } from './hook.ts';
import type { Kernel } from './kernel.ts';

/**
 * The end of a turn of the event loop, once every client that had input has been served: effects go out, and only
 * then replies. So writes commit in groups, and a killed server has acknowledged nothing that it had not passed on.
 */
export class Turn {
  /** The last moment to write to clients in this turn. */
  readonly ending = new Hook();
  /** Asked when a turn is about to end, with how many clients await replies. If it says so, the sockets are looked at once more first. */
  lingers: ((clientCount: number) => boolean) | undefined;
  private readonly kernel: Kernel;
  private woken: Client[] = [];
  private readonly replying: Client[] = [];
  private isEnding = false;
  private isEndScheduled = false;
  private readonly endGuarded: () => void;

  constructor(kernel: Kernel) {
    const end = (): void => this.end();
    this.kernel = kernel;
    this.endGuarded = () => kernel.guard(end);
  }

  /** Has the turn end, even if no client is waiting for that. */
  requestEnd(): void {
    if (this.isEnding) return;
    this.isEnding = true;
    this.scheduleEnd();
  }

  /** Has the client go on with its input. */
  continueLater(client: Client): void {
    this.woken.push(client);
    this.requestEnd();
  }

  flushLater(client: Client): void {
    this.replying.push(client);
    this.requestEnd();
  }

  /** Runs the input that has been put off, in the order in which it came. */
  catchUp(): void {
    const { woken } = this;
    if (woken.length === 0) return;
    this.woken = [];
    if (woken.length > 1) this.kernel.runner.lookAheadAcross(woken);
    for (const client of woken) client.input.continue();
  }

  /** After an early `flush`, as each embedded call makes, the end that was scheduled before it still serves. */
  private scheduleEnd(): void {
    if (this.isEndScheduled) return;
    this.isEndScheduled = true;
    afterIo(this.endGuarded);
  }

  private end(): void {
    this.isEndScheduled = false;
    this.catchUp();
    if (this.lingers?.(this.replying.length)) this.scheduleEnd();
    else this.flush();
  }

  /** Sends what has been done so far, and runs no more input. */
  flush(): void {
    const { replying } = this;
    this.ending.emit();
    this.kernel.effects.flush();
    this.isEnding = false;
    for (const client of replying) client.output.flush();
    replying.length = 0;
    if (this.woken.length > 0) this.requestEnd();
  }
}
