import { statSync } from 'node:fs';
import { ConfigError, describeSystemError, dir } from '@cinnabar/config';
import { type Fields, Hook, type Kernel } from '@cinnabar/kernel';
import type { DiskFile } from '../disk.ts';
import { explained, Loading } from '../loading.ts';
import { Appender } from './appender.ts';
import { AofFolder } from './folder.ts';
import { partsOf } from './manifest.ts';
import { appendOnly, keepsReplacedFiles, rewriteMinSize, rewritePercentage } from './parameters.ts';
import { Rewrite, type RewrittenLog } from './rewrite.ts';
import { startFromFiles } from './start.ts';

/** The wait after a failed rewrite doubles up to these: the first if writes are not being kept until one succeeds. */
const LONGEST_URGENT_WAIT_MS = 4000;
const LONGEST_WAIT_MS = 3_600_000;
const FIRST_WAIT_MS = 250;
/** A replica cannot refuse its master's writes while the disk does. Beyond this much, they are left to a rewrite. */
const MOST_UNWRITTEN_BYTES = 32 * 2 ** 20;

/** The append-only file: whether it is on, whether it holds everything, and when it is rewritten. */
export class Aof implements RewrittenLog {
  /** `failure` may have changed. */
  readonly statusChanged = new Hook();
  /** `syncedBytes` may have changed. */
  readonly synced = new Hook();
  readonly appender: Appender;
  folder: AofFolder;
  rewrite: Rewrite | undefined;
  /** Whether the listed files lead up to the data. Not so from being switched on until the first rewrite ends. */
  isComplete = false;
  private readonly kernel: Kernel;
  private unsubscribe: (() => void) | undefined;
  /** The fault for which the files were given up, until a rewrite has replaced them. */
  private gapCause: Error | undefined;
  /** The size of the listed files other than the one being written, and of all just after the last rewrite. */
  private closedBytes = 0;
  private rewrittenBytes = 0;
  private rewriteCount = 0;
  private failureCount = 0;
  private rewriteStartedMs = 0;
  private lastRewriteMs = -1000;
  private rewriteEndedMs = 0;

  constructor(kernel: Kernel) {
    const { config } = kernel;
    this.kernel = kernel;
    this.folder = new AofFolder(kernel);
    this.appender = new Appender(kernel);
    this.appender.statusChanged.add(() => this.statusChanged.emit());
    this.appender.synced.add(() => this.synced.emit());
    config.onChange([appendOnly], () => this.followSetting());
    config.onChange([keepsReplacedFiles], () => this.dropHistory());
    config.onChange([dir], () => {
      if (this.isEnabled && this.folder.isLeftBehind)
        kernel.log.warning(`The AOF stays in ${this.folder.pathOf('')} until BGREWRITEAOF moves it to the new dir`);
    });
    kernel.get(Loading).dataReplaced.add(() => this.rebuild());
    kernel.everyTick.add(() => this.tick());
    kernel.statisticsReset.add(() => (this.rewriteCount = 0));
    kernel.lifecycle.stopping.add(() => this.disable());
    kernel.info.add('Persistence', () => this.describe());
  }

  get isEnabled(): boolean {
    return this.unsubscribe !== undefined;
  }

  get isSound(): boolean {
    return this.isComplete && this.appender.failure === undefined;
  }

  /** Why writes cannot be kept just now. */
  get failure(): Error | undefined {
    return this.appender.failure ?? this.gapCause;
  }

  /** How many bytes of effects it has been given. Flush the effect stream first, for a figure that covers a write. */
  get consumedBytes(): number {
    return this.appender.consumedBytes;
  }

  /** How many of `consumedBytes` would survive a power cut, or -1 while the files would not be loaded. */
  get syncedBytes(): number {
    return this.isComplete ? this.appender.syncedBytes : -1;
  }

  /** The paths of the files that hold the data. */
  get paths(): string[] {
    return partsOf(this.folder.manifest).map((part) => this.folder.pathOf(part.name));
  }

  /** Notes something after the effects so far, for `Provenance.annotations`. Redis passes over such lines. */
  annotate(name: string, value: string): void {
    if (!this.isEnabled) return;
    this.kernel.effects.flush();
    this.appender.annotate(`${name}:${value}`);
  }

  /** Syncs without waiting for the policy's time. */
  syncSoon(): void {
    this.appender.syncSoon();
  }

  syncLater(): Promise<void> {
    return this.appender.syncLater();
  }

  /** Writes and syncs everything before it returns; see `failure` afterwards. */
  syncNow(): void {
    this.kernel.effects.flush();
    this.appender.syncNow();
  }

  /** Loads the data when the server starts, and goes on from there. */
  async start(loadSnapshot: () => Promise<void>): Promise<void> {
    try {
      this.appender.startOver(await startFromFiles(this.kernel, this.folder, loadSnapshot));
    } catch (error) {
      throw explained(error, `Can't open the append only file in ${this.folder.pathOf('')}`);
    }
    this.isComplete = true;
    this.subscribe();
    this.measure();
  }

  startRewrite(): Rewrite {
    const { kernel } = this;
    const rewrite = new Rewrite(kernel, this);
    const end = (failure?: unknown): void =>
      kernel.guard(() => void (this.rewrite === rewrite && this.endRewrite(failure)));
    this.rewrite = rewrite;
    this.rewriteCount++;
    this.rewriteStartedMs = kernel.nowMs;
    rewrite.done.then(end, end);
    return rewrite;
  }

  /** Starts afresh in the folder that `dir` now leads to. Resolves with false, having changed nothing, if it cannot. */
  async move(): Promise<boolean> {
    const { kernel, folder: old } = this;
    const folder = new AofFolder(kernel);
    await folder
      .open()
      .catch((error: unknown) => kernel.log.warning(`Unable to move the AOF: ${describeSystemError(error)}`));
    kernel.guard(() => {
      if (!folder.isOpen || !this.isEnabled || kernel.get(Loading).isActive || this.folder !== old) return;
      this.syncNow();
      this.folder = folder;
      this.rebuild();
    });
    const hasMoved = this.folder === folder;
    await (hasMoved ? old : folder).close();
    return hasMoved;
  }

  continueIn(file: DiskFile): void {
    this.closedBytes += this.appender.file?.size ?? 0;
    this.appender.continueIn(file);
  }

  startOver(file?: DiskFile): void {
    this.gapCause = this.failure;
    this.isComplete = false;
    this.appender.startOver(file);
  }

  /** Switches on or off as `appendonly` says, which waits until the server has its data. */
  followSetting(): Promise<void> | undefined {
    const isWanted = this.kernel.config.get(appendOnly);
    if (isWanted === this.isEnabled || !this.kernel.get(Loading).hasStarted) return undefined;
    if (isWanted) return this.enable();
    this.syncNow();
    void this.disable();
    return undefined;
  }

  private async enable(): Promise<void> {
    this.cancelRewrite();
    try {
      await this.folder.open();
    } catch (error) {
      throw new ConfigError(`Unable to turn on AOF: ${describeSystemError(error)}`);
    }
    this.kernel.guard(() => {
      if (this.isEnabled || !this.kernel.config.get(appendOnly)) return;
      this.subscribe();
      this.rebuild();
    });
  }

  private disable(): Promise<void> {
    // After a crash, what is waiting in the stream must not reach the file.
    this.startOver();
    this.gapCause = undefined;
    this.statusChanged.emit();
    if (!this.kernel.lifecycle.hasStopped) this.unsubscribe?.();
    this.unsubscribe = undefined;
    this.cancelRewrite();
    return this.folder.close();
  }

  private subscribe(): void {
    this.unsubscribe = this.kernel.effects.subscribe(this.appender, { isFirst: true });
  }

  /** The files do not lead up to the data, so nothing more may be appended to them. */
  private rebuild(): void {
    if (!this.isEnabled) return;
    this.cancelRewrite();
    this.startOver();
    this.startRewrite();
  }

  cancelRewrite(): void {
    if (this.rewrite?.hasBegun) this.kernel.log.notice('Killing running AOF child: the rewrite is cancelled');
    this.rewrite?.cancel();
    this.rewrite = undefined;
  }

  private endRewrite(failure: unknown): void {
    const { log, nowMs } = this.kernel;
    this.rewrite = undefined;
    this.rewriteEndedMs = nowMs;
    this.lastRewriteMs = nowMs - this.rewriteStartedMs;
    if (failure === undefined) {
      log.notice('Background AOF rewrite finished successfully');
      this.failureCount = 0;
      this.isComplete = this.isEnabled;
      this.gapCause = undefined;
      this.measure();
      this.appender.syncSoon();
    } else {
      log.warning(`Background AOF rewrite failed: ${describeSystemError(failure)}`);
      if (!this.isComplete) this.startOver();
      this.failureCount++;
    }
    if (!this.isEnabled) void this.folder.close();
    this.statusChanged.emit();
  }

  private dropHistory(): void {
    if (!this.folder.isOpen || this.folder.manifest.history.length === 0) return;
    this.folder
      .update()
      .catch((error: unknown) =>
        this.kernel.log.warning(`Error updating the AOF manifest: ${describeSystemError(error)}`),
      );
  }

  private get currentBytes(): number {
    return this.closedBytes + (this.appender.file?.size ?? 0);
  }

  private measure(): void {
    this.rewrittenBytes = this.paths.reduce(
      (sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0),
      0,
    );
    this.closedBytes = this.rewrittenBytes - (this.appender.file?.size ?? 0);
  }

  private tick(): void {
    if (!this.isEnabled) return;
    const { config, log, nowMs } = this.kernel;
    this.appender.tick();
    if (this.appender.unwrittenBytes > MOST_UNWRITTEN_BYTES) {
      log.warning('Too much is waiting to be written to the AOF, which will be rewritten instead');
      this.cancelRewrite();
      this.startOver();
    }
    if (this.rewrite !== undefined) return;
    const isNeeded = !this.isComplete || this.appender.syncFailure !== undefined;
    const waitMs = Math.min(
      FIRST_WAIT_MS * 2 ** this.failureCount,
      isNeeded ? LONGEST_URGENT_WAIT_MS : LONGEST_WAIT_MS,
    );
    if (this.failureCount > 0 && Math.abs(nowMs - this.rewriteEndedMs) < waitMs) return;
    const percentage = config.get(rewritePercentage);
    const growth = Math.floor((this.currentBytes * 100) / (this.rewrittenBytes || 1)) - 100;
    const hasGrown =
      this.isSound && percentage > 0 && growth >= percentage && this.currentBytes > config.get(rewriteMinSize);
    if (hasGrown) log.notice(`Starting automatic rewriting of AOF on ${growth}% growth`);
    if (hasGrown || isNeeded) this.startRewrite();
  }

  private describe(): Fields {
    const { rewrite } = this;
    const isRewriting = rewrite?.isScheduled === false;
    return {
      aof_enabled: Number(this.isEnabled),
      aof_rewrite_in_progress: Number(isRewriting),
      aof_rewrite_scheduled: Number(rewrite?.isScheduled === true),
      aof_last_rewrite_time_sec: Math.floor(this.lastRewriteMs / 1000),
      aof_current_rewrite_time_sec: isRewriting ? Math.floor((this.kernel.nowMs - this.rewriteStartedMs) / 1000) : -1,
      aof_last_bgrewrite_status: this.failureCount === 0 ? 'ok' : 'err',
      aof_rewrites: this.rewriteCount,
      aof_rewrites_consecutive_failures: this.failureCount,
      aof_last_write_status: this.failure === undefined ? 'ok' : 'err',
      ...(this.isEnabled && {
        aof_current_size: this.currentBytes,
        aof_base_size: this.rewrittenBytes,
        aof_pending_rewrite: Number(rewrite?.isScheduled === true),
        aof_buffer_length: this.appender.unwrittenBytes,
        aof_pending_bio_fsync: Number(this.appender.isSyncing),
        // A write never waits for a sync.
        aof_delayed_fsync: 0,
      }),
    };
  }
}
