import { randomUUID } from 'node:crypto';
import { type Job, type Kernel, ReplyError } from '@cinnabar/kernel';
import { followedBy, Keyspace, type Remainder, Walk } from '@cinnabar/keyspace';
import { Codecs, type SnapshotEncoder, type SnapshotPurpose } from '@cinnabar/rdb';
import type { Pointer } from '@cinnabar/structures';
import { Disk, type DiskFile } from '../disk.ts';
import { keySaveDelay } from '../parameters.ts';
import { testDelayMs } from '../test-delay.ts';
import { Checksum } from './checksum.ts';
import { Signal } from './signal.ts';
import { Spools } from './spools.ts';

/** The walk waits for the sink once this many chunks are ready for it. */
const MOST_READY_CHUNKS = 8;

export interface SnapshotSink {
  /** The bytes are good until the promise settles, and no more come before then. A rejection ends the snapshot. */
  write(bytes: Buffer): Promise<void>;
}

/** The data as of one moment, encoded by a background job while commands go on, and poured into a sink. */
export class Snapshot {
  readonly purpose: SnapshotPurpose;
  readonly walk: Walk;
  readonly keyCount: number;
  /** Resolves once the sink has taken everything. Rejects if it fails, or on `abort`. */
  readonly done: Promise<void>;
  private readonly kernel: Kernel;
  private readonly encoder: SnapshotEncoder;
  private readonly spools: Spools;
  private readonly onEnd: () => void;
  private readonly chunkReady = new Signal();
  private readonly chunkTaken = new Signal();
  private hasEnded = false;
  private reject!: (cause: unknown) => void;

  constructor(
    kernel: Kernel,
    purpose: SnapshotPurpose,
    encoder: SnapshotEncoder,
    sink: SnapshotSink,
    onEnd: () => void,
  ) {
    const keyspace = kernel.get(Keyspace);
    this.kernel = kernel;
    this.purpose = purpose;
    this.encoder = encoder;
    this.onEnd = onEnd;
    this.keyCount = keyspace.databases.reduce((sum, db) => sum + db.size, 0);
    this.spools = new Spools({
      pool: kernel.pool,
      compressor: kernel.get(Codecs).compressor,
      openSpillFile: () => this.openSpillFile(),
      onChange: () => this.chunkReady.raise(),
    });
    try {
      encoder.begin(this.spools.last.writer);
    } catch (error) {
      this.spoil(error);
    }
    this.walk = new Walk(keyspace, (databaseIndex, entry) => this.visit(databaseIndex, entry));
    void kernel.background.start(this.produce());
    this.done = new Promise((resolve, reject) => {
      this.reject = reject;
      this.pour(sink).then(resolve, (cause: unknown) => this.abort(cause));
    });
  }

  /** What it holds in memory for a sink that is slower than the writes. */
  get bufferedBytes(): number {
    return this.spools.bytesInMemory;
  }

  /** Another snapshot may start as soon as this returns. */
  abort(cause: unknown = new Error('The snapshot was cancelled')): void {
    if (this.hasEnded) return;
    this.walk.abandon();
    this.end();
    this.reject(cause);
  }

  private end(): void {
    this.hasEnded = true;
    this.spools.dispose();
    this.chunkReady.raise();
    this.chunkTaken.raise();
    this.onEnd();
  }

  private visit(databaseIndex: number, entry: Pointer): Remainder | undefined {
    const { spools } = this;
    const remainder = this.encode(databaseIndex, entry);
    if (remainder === undefined) return undefined;
    const spool = spools.split();
    return followedBy(remainder, () => spools.close(spool));
  }

  /** A module may fail to save its value. That fails the snapshot, not the command that is waiting on the barrier. */
  private encode(databaseIndex: number, entry: Pointer): Remainder | undefined {
    try {
      return this.encoder.entry(this.spools.last.writer, databaseIndex, entry);
    } catch (error) {
      return void this.spoil(error);
    }
  }

  private spoil(error: unknown): void {
    if (!(error instanceof ReplyError)) throw error;
    this.spools.failure ??= new Error(error.text);
    this.chunkReady.raise();
  }

  private *produce(): Job {
    const { walk, spools, kernel } = this;
    const delay = kernel.config.get(keySaveDelay);
    const startedMs = kernel.nowMs;
    for (;;) {
      const earlyMs = testDelayMs(kernel, startedMs, walk.passedCount, delay);
      const isAhead = earlyMs > 0 || spools.readyCount(MOST_READY_CHUNKS) >= MOST_READY_CHUNKS;
      if (isAhead && !this.hasEnded) yield* this.rest(earlyMs);
      else if (walk.isOver) break;
      else yield walk.step(delay === 0 || this.hasEnded ? undefined : 1);
    }
    if (this.hasEnded) return;
    try {
      this.encoder.end(spools.last.writer);
      spools.close(spools.last);
    } catch (error) {
      this.spoil(error);
    }
  }

  /** Until the sink has taken a chunk, or for `ms` if that is positive and sooner. */
  private *rest(ms: number): Generator<Promise<void>> {
    const cancel = ms > 0 ? this.kernel.after(ms, () => this.chunkTaken.raise()) : undefined;
    yield this.chunkTaken.next();
    cancel?.();
  }

  private async pour(sink: SnapshotSink): Promise<void> {
    const { spools, kernel } = this;
    const checksum = new Checksum(kernel.config, this.encoder);
    // Whoever started the snapshot may have something to send first.
    await Promise.resolve();
    while (!this.hasEnded && !spools.isDrained) {
      if (spools.failure !== undefined) throw spools.failure;
      const chunk = spools.take();
      if (chunk !== undefined) {
        const written = sink.write(chunk.block.bytes.subarray(0, chunk.length));
        checksum.add(chunk.block.view, chunk.length);
        this.chunkTaken.raise();
        await written;
        kernel.pool.give(chunk.block);
      } else if (!spools.isDrained) await this.chunkReady.next();
    }
    if (!this.hasEnded) await sink.write(checksum.bytes);
    if (!this.hasEnded) this.end();
  }

  /** It loses its name at once, so that no crash leaves it behind. */
  private openSpillFile(): DiskFile {
    const disk = this.kernel.get(Disk);
    const file = disk.open(this.kernel.config.resolvePath(`temp-spill-${randomUUID()}`), 'w+');
    disk.remove(file.path);
    return file;
  }
}
