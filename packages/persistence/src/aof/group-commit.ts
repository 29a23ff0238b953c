import { type Kernel, stopwatchMs } from '@cinnabar/kernel';
import { appendFsync, appendOnly } from './parameters.ts';

/** Of the time that a sync takes, how much may go to gathering writes for it. */
const GATHERING_SHARE = 0.5;
const LONGEST_GATHERING_MS = 5;
/** And how much to a lull, in which the server spins. A lone client has nobody to wait for. */
const LULL_SHARE = 0.125;
const LONGEST_LULL_MS = 0.2;

/**
 * Under `appendfsync always` a turn costs a sync, however few its writes. So it stays open while each look at the sockets
 * finds more of them, as it does when the clients that were just answered are coming back.
 */
export class GroupCommit {
  private readonly kernel: Kernel;
  private seenBytes = 0;
  private untilMs = 0;
  private lullUntilMs = 0;
  private syncMs = 0;
  private lastClientCount = 0;

  constructor(kernel: Kernel) {
    const { config, turn } = kernel;
    this.kernel = kernel;
    config.watchAll([appendOnly, appendFsync], () => {
      turn.lingers =
        config.get(appendOnly) && config.get(appendFsync) === 'always' ? (count) => this.lingers(count) : undefined;
    });
  }

  commit(sync: () => void): void {
    const startedMs = stopwatchMs();
    sync();
    this.syncMs = stopwatchMs() - startedMs;
    this.seenBytes = 0;
  }

  private lingers(clientCount: number): boolean {
    const { pendingBytes } = this.kernel.effects;
    if (pendingBytes === 0) return false;
    const nowMs = stopwatchMs();
    const hasGrown = pendingBytes > this.seenBytes;
    if (this.seenBytes === 0) this.untilMs = nowMs + Math.min(this.syncMs * GATHERING_SHARE, LONGEST_GATHERING_MS);
    if (hasGrown && this.lastClientCount > 1)
      this.lullUntilMs = nowMs + Math.min(this.syncMs * LULL_SHARE, LONGEST_LULL_MS);
    const isGathering = nowMs < this.untilMs && (hasGrown || nowMs < this.lullUntilMs);
    this.seenBytes = isGathering ? pendingBytes : 0;
    if (!isGathering) this.lastClientCount = clientCount;
    return isGathering;
  }
}
