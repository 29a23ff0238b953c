import type { Kernel } from '@cinnabar/kernel';
import { Loading } from '@cinnabar/persistence';
import { ArrivingBytes } from '@cinnabar/rdb';
import { replDisklessLoad } from '../parameters.ts';
import type { SocketReader } from './socket-reader.ts';

const MARK_BYTES = 40;
/** Reading pauses while this much is waiting to be loaded. */
const MOST_WAITING_BYTES = 8 * 2 ** 20;

/** One snapshot on its way from the master. It is loaded as it arrives, and replaces the data only once it is whole. */
export class Transfer {
  readBytes = 0;
  /** -1 while it is not known. */
  totalBytes = -1;
  private readonly kernel: Kernel;
  private readonly reader: SocketReader;
  private readonly arriving = new ArrivingBytes();
  private lastReadMs = Infinity;

  constructor(kernel: Kernel, reader: SocketReader) {
    this.kernel = kernel;
    this.reader = reader;
  }

  /** Whether the master has stopped part-way. The socket's own timer cannot tell, since writing to it starts that again. */
  isStalled(timeoutMs: number): boolean {
    return this.arriving.isAwaited && this.kernel.nowMs - this.lastReadMs > timeoutMs;
  }

  /** Calls `onLoaded` with the snapshot's fields in the same step that puts its data in place. */
  async run(
    isServing: boolean,
    signal: AbortSignal,
    onLoaded: (fields: ReadonlyMap<string, string>) => void,
  ): Promise<void> {
    const { kernel } = this;
    const header = /^\$(?:EOF:(.{40})|(\d+))$/.exec(await this.reader.line());
    if (header === null) throw new Error('The master sent no snapshot');
    if (header[2] !== undefined) this.totalBytes = Number(header[2]);

    const loading = kernel.get(Loading);
    // By default Redis only stores the snapshot while it arrives, and so can be promoted if its master hangs part-way.
    const endedBy = kernel.config.get(replDisklessLoad) === 'disabled' ? ['replicaof', 'slaveof'] : [];
    const endLoading = loading.begin({ isServing, endedBy });
    const stop = new AbortController();
    const { arriving } = this;
    function* steps(): Generator<Promise<unknown> | void> {
      onLoaded((yield* loading.snapshot(arriving, { signal })).fields);
    }
    kernel.log.notice('MASTER <-> REPLICA sync: Loading DB in memory');
    const received = this.receive(header[1], stop.signal).finally(() => arriving.end());
    // If the link breaks, that is the cause to report, not the short snapshot that it leaves.
    let breakage: unknown;
    received.catch((error: unknown) => (breakage = error));
    try {
      await loading.run(steps());
    } catch (error) {
      const { readBytes } = this;
      if (!signal.aborted)
        kernel.log.warning(`Internal error in RDB reading after ${readBytes} bytes. The old data is kept.`);
      throw breakage ?? error;
    } finally {
      stop.abort();
      kernel.guard(endLoading);
    }
    await received;
  }

  /** The snapshot ends after its length, or with `mark`, after which the master sends nothing until it is answered. */
  private async receive(mark: string | undefined, loadEnded: AbortSignal): Promise<void> {
    const { arriving, reader } = this;
    for (let tail = ''; mark === undefined ? this.readBytes < this.totalBytes : tail !== mark; ) {
      const chunk = await reader.chunk();
      const own = mark === undefined ? chunk.subarray(0, this.totalBytes - this.readBytes) : chunk;
      reader.putBack(chunk.subarray(own.length));
      tail = (tail + own.subarray(-MARK_BYTES).toString('latin1')).slice(-MARK_BYTES);
      this.readBytes += own.length;
      this.lastReadMs = this.kernel.nowMs;
      if (!loadEnded.aborted) arriving.push(own);
      while (arriving.availableBytes > MOST_WAITING_BYTES && !arriving.isAwaited && !loadEnded.aborted) {
        await new Promise<void>((resolve) => this.kernel.after(1, resolve));
      }
    }
  }
}
