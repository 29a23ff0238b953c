import type { Client } from './clients/client.ts';
import { afterIo } from './clock.ts';
import type { Kernel } from './kernel.ts';

/**
 * The end of a turn of the event loop, once every client that had input has been served: effects go out, and only
 * then replies. So writes commit in groups, and a killed server has acknowledged nothing that it had not passed on.
 */
export class Turn {
  private readonly kernel: Kernel;
  private readonly woken: Client[] = [];
  private readonly replying: Client[] = [];
  private isEnding = false;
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
    afterIo(this.endGuarded);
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

  end(): void {
    const { woken, replying } = this;
    // Each list may grow while it is worked through.
    for (const client of woken) client.input.continue();
    woken.length = 0;
    this.kernel.effects.flush();
    this.isEnding = false;
    for (const client of replying) client.output.flush();
    replying.length = 0;
  }
}
