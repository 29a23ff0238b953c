import { randomBytes } from 'node:crypto';
import { dirname } from 'node:path';
import { describeSystemError } from '@cinnabar/config';
import { type Fields, Hook, type Kernel } from '@cinnabar/kernel';
import { Disk, isSystemError } from './disk.ts';
import { DraftFile } from './draft-file.ts';
import { dbFilename, rdbIncrementalSync, savePoints } from './parameters.ts';
import { Snapshots } from './snapshot/snapshots.ts';

const RETRY_AFTER_MS = 5000;
const DRAFT_NAME = /^temp-\d+-[\da-f]{8}\.rdb$/;
/** Another server may share the folder, and a draft that it is writing is never as old as this. */
const ABANDONED_AFTER_MS = 600_000;

/** Keeps the snapshot file: SAVE, BGSAVE and the save points. */
export class Saver {
  /** `hasFailed` has changed. */
  readonly statusChanged = new Hook();
  hasFailed = false;
  lastSaveMs: number;
  private readonly kernel: Kernel;
  private readonly snapshots: Snapshots;
  private savedChangeCount = 0;
  /** How many saves have been started. */
  saveCount = 0;
  private failureCount = 0;
  private lastTryMs = 0;
  private lastDurationMs = -1000;
  private stopRunning: (() => void) | undefined;
  private stopWaiting: (() => void) | undefined;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.snapshots = kernel.get(Snapshots);
    this.lastSaveMs = kernel.nowMs;
    kernel.everyTick.add(() => this.checkSavePoints());
    kernel.statisticsReset.add(() => (this.saveCount = 0));
    kernel.lifecycle.stopping.add(() => this.cancel());
    kernel.info.add('Persistence', () => this.describe());
  }

  get path(): string {
    return this.kernel.config.resolvePath(this.kernel.config.get(dbFilename));
  }

  get isRunning(): boolean {
    return this.stopRunning !== undefined;
  }

  get isScheduled(): boolean {
    return this.stopWaiting !== undefined;
  }

  get hasSavePoints(): boolean {
    return this.kernel.config.get(savePoints).length > 0;
  }

  private get unsavedChanges(): number {
    return this.kernel.effects.changeCount - this.savedChangeCount;
  }

  /** Counts the data as it is now as saved, as after loading it. */
  forgetChanges(): void {
    this.savedChangeCount = this.kernel.effects.changeCount;
  }

  /** A file beside the snapshot, which `commit` may put in its place. */
  createDraft(): DraftFile {
    const { config } = this.kernel;
    const path = config.resolvePath(`temp-${process.pid}-${randomBytes(4).toString('hex')}.rdb`);
    const disk = this.kernel.get(Disk);
    disk.removeUntouched(dirname(path), DRAFT_NAME, ABANDONED_AFTER_MS);
    return new DraftFile(disk, path, config.get(rdbIncrementalSync));
  }

  /** Saves before it returns, and says whether it could. */
  saveNow(): boolean {
    let draft: DraftFile | undefined;
    this.cancel();
    this.saveCount++;
    try {
      const opened = this.createDraft();
      draft = opened;
      this.snapshots.writeNow((bytes) => opened.writeNow(bytes));
      opened.commitNow(this.path);
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.kernel.log.warning(`Failed saving the DB to ${this.path}: ${describeSystemError(error)}`);
      return false;
    } finally {
      draft?.discard();
    }
    this.succeed(this.kernel.effects.changeCount);
    return true;
  }

  /** Call it when a snapshot may start; see `Snapshots.start`. Resolves with whether the file at `path` is new. */
  async saveInBackground(): Promise<boolean> {
    const { effects, log, nowMs } = this.kernel;
    const { changeCount } = effects;
    const { path } = this;
    let isCancelled = false;
    this.unschedule();
    this.lastTryMs = nowMs;
    this.saveCount++;
    try {
      const draft = this.createDraft();
      const snapshot = this.snapshots.start('save', draft);
      // The file is synced after the snapshot has ended, and a later one must not overtake it meanwhile.
      const release = this.snapshots.hold();
      const tidy = (): void => {
        draft.discard();
        release();
      };
      this.stopRunning = () => {
        isCancelled = true;
        snapshot.abort();
        tidy();
      };
      log.notice(`Background saving started by pid ${process.pid}`);
      await snapshot.done.then(() => draft.commit(path)).finally(tidy);
      if (isCancelled) return false;
      this.succeed(changeCount);
      log.notice('Background saving terminated with success');
    } catch (error) {
      if (isCancelled) return false;
      log.warning(`Background saving error: ${describeSystemError(error)}`);
      this.failureCount++;
      this.setStatus(true);
    }
    this.stopRunning = undefined;
    this.lastDurationMs = this.kernel.clock.now() - nowMs;
    return !this.hasFailed;
  }

  /** Saves in the background as soon as it can. */
  schedule(): void {
    this.stopWaiting ??= this.snapshots.whenFree(() => void this.saveInBackground());
  }

  /** Stops a background save, running or scheduled. The file stays as it was. */
  cancel(): void {
    this.unschedule();
    if (this.isRunning) this.kernel.log.notice('Background saving cancelled');
    this.stopRunning?.();
    this.stopRunning = undefined;
  }

  private unschedule(): void {
    this.stopWaiting?.();
    this.stopWaiting = undefined;
  }

  private succeed(changeCount: number): void {
    this.kernel.log.notice('DB saved on disk');
    this.savedChangeCount = changeCount;
    this.lastSaveMs = this.kernel.clock.now();
    this.failureCount = 0;
    this.setStatus(false);
  }

  private setStatus(hasFailed: boolean): void {
    this.hasFailed = hasFailed;
    this.statusChanged.emit();
  }

  private checkSavePoints(): void {
    const { config, log, nowMs } = this.kernel;
    if (this.isRunning || !this.snapshots.isFree || (this.hasFailed && nowMs - this.lastTryMs < RETRY_AFTER_MS)) return;
    // After a failure writes are refused, so no save point might ever be reached again.
    const due = config
      .get(savePoints)
      .find(
        ([seconds, changes]) =>
          this.hasFailed || (this.unsavedChanges >= changes && nowMs - this.lastSaveMs > seconds * 1000),
      );
    if (due === undefined) return;
    log.notice(this.hasFailed ? 'Trying to save again...' : `${due[1]} changes in ${due[0]} seconds. Saving...`);
    void this.saveInBackground();
  }

  private describe(): Fields {
    const { current } = this.snapshots;
    const isBusy = this.isRunning || current?.purpose === 'replication';
    const passedCount = Math.min(current?.walk.passedCount ?? 0, current?.keyCount ?? 0);
    return {
      current_cow_size: current?.bufferedBytes ?? 0,
      current_fork_perc: ((100 * passedCount) / (current?.keyCount || 1)).toFixed(2),
      current_save_keys_processed: passedCount,
      current_save_keys_total: current?.keyCount ?? 0,
      rdb_changes_since_last_save: this.unsavedChanges,
      rdb_bgsave_in_progress: Number(isBusy),
      rdb_last_save_time: Math.floor(this.lastSaveMs / 1000),
      rdb_last_bgsave_status: this.hasFailed ? 'err' : 'ok',
      rdb_last_bgsave_time_sec: Math.floor(this.lastDurationMs / 1000),
      rdb_current_bgsave_time_sec: this.isRunning ? Math.floor((this.kernel.nowMs - this.lastTryMs) / 1000) : -1,
      rdb_saves: this.saveCount,
      rdb_saves_consecutive_failures: this.failureCount,
    };
  }
}
