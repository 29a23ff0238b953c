import { describeSystemError } from '@cinnabar/config';
import { ClientState, type EffectConsumer, Hook, type Kernel, LatencyMonitor } from '@cinnabar/kernel';
import { type DiskFile, isSystemError } from '../disk.ts';
import { Snapshots } from '../snapshot/snapshots.ts';
import { GroupCommit } from './group-commit.ts';
import { appendFsync, skipsSyncDuringSnapshot, writesTimestamps } from './parameters.ts';
import { seamNoteAfter } from './seam.ts';

const SYNC_EVERY_MS = 1000;

/** Writes the effect stream to the AOF's last file at the end of each turn, before any reply, and syncs it. */
export class Appender implements EffectConsumer {
  /** `failure` has changed. */
  readonly statusChanged = new Hook();
  /** `syncedBytes` has grown. */
  readonly synced = new Hook();
  /** How many bytes of effects it has been given, and how many of those are known to be on disk. */
  consumedBytes = 0;
  syncedBytes = 0;
  /** While there is none, effects are dropped: a rewrite is due that will cover them. */
  file: DiskFile | undefined;
  /** After a failed sync the OS may have dropped the data and will not say so again, so only a rewrite mends it. */
  syncFailure: Error | undefined;
  isSyncing = false;
  /** What is waiting for the file to take writes again. */
  unwrittenBytes = 0;
  /** DEBUG AOF-FLUSH-SLEEP. */
  writeDelayMs = 0;
  private writeFailure: Error | undefined;
  private unwritten: Buffer[] = [];
  private readonly kernel: Kernel;
  private readonly group: GroupCommit;
  /** Earlier increments that are still to be synced. */
  private retired: DiskFile[] = [];
  private isSyncWanted = false;
  private lastSync: Promise<void> | undefined;
  private lastSyncMs = 0;
  private lastTimestamp = 0;
  /** Counts the times that the files so far have been given up, after which their faults do not matter. */
  private generation = 0;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.group = new GroupCommit(kernel);
  }

  get failure(): Error | undefined {
    return this.syncFailure ?? this.writeFailure;
  }

  consume(effects: Buffer): void {
    const { config, nowMs } = this.kernel;
    this.consumedBytes += effects.length;
    if (this.file === undefined) return;
    const wasSound = this.failure === undefined;
    const timestamp = Math.floor(nowMs / 1000);
    if (timestamp > this.lastTimestamp && config.get(writesTimestamps)) {
      this.lastTimestamp = timestamp;
      this.annotate(`TS:${timestamp}`);
    }
    const latency = this.kernel.get(LatencyMonitor);
    latency.time('aof-write', () => {
      if (this.writeDelayMs > 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, this.writeDelayMs);
      this.write(effects);
    });
    if (config.get(appendFsync) === 'always' && !this.isSyncSkipped)
      latency.time('aof-fsync-always', () => this.group.commit(() => this.syncNow()));
    if (wasSound && this.failure !== undefined) this.withholdReplies();
  }

  annotate(text: string): void {
    if (this.file !== undefined) this.write(Buffer.from(`#${text}\r\n`, 'latin1'));
  }

  /** Goes on in a file that follows the present one. */
  continueIn(file: DiskFile): void {
    const note = this.file && seamNoteAfter(this.file);
    if (this.file !== undefined) this.retired.push(this.file);
    this.file = file;
    if (note !== undefined) this.annotate(note);
    this.lastTimestamp = 0;
    this.syncSoon();
  }

  /** Gives up the present file, with its faults, for one that a new base will precede, or for none. */
  startOver(file?: DiskFile): void {
    for (const old of [...this.retired, this.file]) old?.close();
    this.generation++;
    this.retired = [];
    this.unwritten = [];
    this.unwrittenBytes = 0;
    this.file = file;
    this.lastTimestamp = 0;
    this.syncFailure = this.writeFailure = undefined;
    this.statusChanged.emit();
  }

  tick(): void {
    const { config, nowMs } = this.kernel;
    if (this.unwritten.length > 0) this.retryWrites();
    const isDue =
      config.get(appendFsync) === 'always' ||
      (config.get(appendFsync) === 'everysec' && Math.abs(nowMs - this.lastSyncMs) >= SYNC_EVERY_MS);
    if (isDue && this.syncedBytes < this.consumedBytes && !this.isSyncSkipped) this.syncSoon();
  }

  /** Syncs without waiting for the policy's time. */
  syncSoon(): void {
    // The OS reports a failure only once, so a sync on another thread could hide it from one that a reply waits for.
    if (this.kernel.config.get(appendFsync) === 'always') return this.syncNow();
    const { file, consumedBytes, generation } = this;
    this.isSyncWanted = this.isSyncing;
    if (file === undefined || this.isSyncing || this.failure !== undefined) return;
    this.isSyncing = true;
    this.lastSyncMs = this.kernel.nowMs;
    const retired = [...this.retired];
    const finish = (failure?: Error): void => {
      this.isSyncing = false;
      if (generation === this.generation) this.noteSync(retired, consumedBytes, failure);
      if (this.isSyncWanted) this.syncSoon();
    };
    this.lastSync = syncInOrder([...retired, file]).then(
      () => this.kernel.guard(finish),
      (error: Error) => this.kernel.guard(() => finish(error)),
    );
  }

  /** Resolves once what has been written so far is synced, or cannot be. */
  async syncLater(): Promise<void> {
    await this.lastSync;
    const { file } = this;
    if (file !== undefined && file.syncedSize < file.size) this.kernel.guard(() => this.syncSoon());
    await this.lastSync;
  }

  syncNow(): void {
    if (this.unwritten.length > 0) this.retryWrites();
    if (this.file === undefined || this.failure !== undefined) return;
    const failure = attempt(() => {
      for (const file of this.retired) file.sync();
      this.file!.sync();
    });
    this.noteSync(this.isSyncing ? [] : this.retired, this.consumedBytes, failure);
  }

  private get isSyncSkipped(): boolean {
    return this.kernel.config.get(skipsSyncDuringSnapshot) && this.kernel.get(Snapshots).current !== undefined;
  }

  /** What a short write left out is written later, from where it stopped. Until then the file has a torn end. */
  private write(bytes: Buffer): void {
    const file = this.file!;
    const { size } = file;
    const failure = this.writeFailure ?? attempt(() => file.write(bytes));
    if (failure === undefined) return;
    const rest = Buffer.from(bytes.subarray(file.size - size));
    this.unwritten.push(rest);
    this.unwrittenBytes += rest.length;
    if (this.writeFailure !== undefined) return;
    this.writeFailure = failure;
    this.kernel.log.warning(`Error writing to the AOF file ${file.path}: ${describeSystemError(failure)}`);
    this.statusChanged.emit();
  }

  private retryWrites(): void {
    const { unwritten } = this;
    const file = this.file!;
    const formerSize = file.size;
    let doneCount = 0;
    for (const bytes of unwritten) {
      const { size } = file;
      if (attempt(() => file.write(bytes)) !== undefined) {
        unwritten[doneCount] = bytes.subarray(file.size - size);
        break;
      }
      doneCount++;
    }
    unwritten.splice(0, doneCount);
    this.unwrittenBytes -= file.size - formerSize;
    if (unwritten.length > 0) return;
    this.writeFailure = undefined;
    this.kernel.log.notice('The AOF can be written again');
    this.statusChanged.emit();
  }

  private noteSync(retired: readonly DiskFile[], consumedBytes: number, failure: Error | undefined): void {
    for (const file of retired) file.close();
    this.retired = this.retired.filter((file) => !retired.includes(file));
    if (failure !== undefined) {
      this.syncFailure = failure;
      this.kernel.log.warning(`Error syncing the AOF, which will be rewritten: ${describeSystemError(failure)}`);
      this.statusChanged.emit();
    } else if (this.syncFailure === undefined) {
      this.syncedBytes = Math.max(this.syncedBytes, consumedBytes);
      this.synced.emit();
    }
  }

  /** Replies that are waiting may acknowledge what could not be logged. A closed connection says "unknown" instead. */
  private withholdReplies(): void {
    for (const client of this.kernel.clients.connected.values()) {
      const hasReply = client.output.writer.length > 0 || client.state === ClientState.Suspended;
      if (client.kind === 'normal' && hasReply) client.drop('its writes could not be logged');
    }
  }
}

/** Returns the OS's refusal, if any. */
function attempt(work: () => void): Error | undefined {
  try {
    work();
  } catch (error) {
    if (isSystemError(error)) return error;
    throw error;
  }
}

async function syncInOrder(files: readonly DiskFile[]): Promise<void> {
  for (const file of files) await file.syncLater();
}
