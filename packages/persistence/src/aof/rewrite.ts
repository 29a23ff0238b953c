import type { Kernel } from '@cinnabar/kernel';
import { Codecs, RdbEncoder, type SnapshotEncoder } from '@cinnabar/rdb';
import { Disk, type DiskFile } from '../disk.ts';
import { DraftFile } from '../draft-file.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { Snapshots } from '../snapshot/snapshots.ts';
import { CommandEncoder } from './command-encoder.ts';
import type { AofFolder } from './folder.ts';
import type { Part } from './manifest.ts';
import { rewriteIncrementalSync, usesRdbBase } from './parameters.ts';

/** What a rewrite needs to know of the log that it is replacing, and to do to it. */
export interface RewrittenLog {
  readonly folder: AofFolder;
  readonly isEnabled: boolean;
  /** Whether the listed files hold every write, and can go on doing so. */
  readonly isSound: boolean;
  syncLater(): Promise<void>;
  continueIn(file: DiskFile): void;
  startOver(file: DiskFile): void;
}

/** The file of a new base, and its format. */
export class BaseDraft {
  readonly file: DraftFile;
  private readonly kernel: Kernel;
  private readonly folder: AofFolder;
  private readonly isRdb: boolean;

  constructor(kernel: Kernel, folder: AofFolder) {
    this.kernel = kernel;
    this.folder = folder;
    this.isRdb = kernel.config.get(usesRdbBase);
    this.file = new DraftFile(
      kernel.get(Disk),
      folder.temporaryPath('base'),
      kernel.config.get(rewriteIncrementalSync),
    );
  }

  createEncoder(): SnapshotEncoder {
    const codecs = this.kernel.get(Codecs);
    return this.isRdb ? new RdbEncoder(codecs, 'aof') : new CommandEncoder(codecs);
  }

  async commit(): Promise<Part> {
    const part = this.folder.nextPart('base', this.isRdb ? 'rdb' : 'aof');
    await this.file.commit(this.folder.pathOf(part.name));
    return part;
  }

  /** For one that will never be listed, whichever name it has by now. */
  discard(): void {
    const { file } = this;
    file.discard();
    if (file.finalPath !== undefined) this.kernel.get(Disk).remove(file.finalPath);
  }
}

/**
 * Replaces the AOF's files by a snapshot and the writes since. If the log is sound, those writes go to an increment
 * that is listed first, so a crash at any point loses none. Otherwise they go to a file that is listed only at the end.
 */
export class Rewrite {
  /** It is waiting for another snapshot, or for the end of a transaction. */
  isScheduled = true;
  /** Resolves once the moment of the snapshot has passed, or it has failed before that. */
  readonly begun: Promise<void>;
  readonly done: Promise<void>;
  private readonly kernel: Kernel;
  private readonly log: RewrittenLog;
  private readonly snapshots: Snapshots;
  private readonly cancelling = new AbortController();
  /** Until it is handed to the folder. */
  private base: BaseDraft | undefined;
  private snapshot: Snapshot | undefined;
  private listed: { readonly part: Part; readonly file: DiskFile } | undefined;
  private unlisted: DiskFile | undefined;
  private noteBegun!: () => void;

  constructor(kernel: Kernel, log: RewrittenLog) {
    this.kernel = kernel;
    this.log = log;
    this.snapshots = kernel.get(Snapshots);
    this.begun = new Promise((resolve) => (this.noteBegun = resolve));
    this.done = this.run().finally(() => {
      this.tidy();
      this.noteBegun();
    });
  }

  get hasBegun(): boolean {
    return this.snapshot !== undefined;
  }

  cancel(): void {
    this.cancelling.abort();
    this.tidy();
  }

  private async run(): Promise<void> {
    const { folder } = this.log;
    const { signal } = this.cancelling;
    const isPrepared = (): boolean => folder.isOpen && (this.listed !== undefined || !this.log.isSound);
    while (!this.hasBegun) await this.whenFree(() => (isPrepared() ? this.begin().done : this.prepare()));
    signal.throwIfAborted();
    const base = await this.base!.commit();
    signal.throwIfAborted();
    const increments = this.listed === undefined ? [] : [this.listed.part];
    if (this.unlisted !== undefined) {
      increments[0] = folder.nextPart('incr');
      const path = folder.pathOf(increments[0].name);
      this.kernel.get(Disk).rename(this.unlisted.path, path);
      this.unlisted.path = path;
      this.unlisted = undefined;
    }
    this.base = undefined;
    await folder.replaceAll(base, increments);
  }

  /** Does off the command thread what needs a sync, keeping other snapshots from starting meanwhile. */
  private async prepare(): Promise<void> {
    const { log, snapshots } = this;
    const release = snapshots.hold();
    try {
      await log.folder.open();
      // So that little or nothing of the present increment is at risk when the next begins; see seam.ts.
      await log.syncLater();
      if (log.isSound && !this.cancelling.signal.aborted) this.listed = await log.folder.addIncrement();
    } finally {
      if (this.cancelling.signal.aborted) this.listed?.file.close();
      release();
    }
  }

  private begin(): Snapshot {
    const { kernel, log, listed } = this;
    this.base = new BaseDraft(kernel, log.folder);
    this.snapshot = this.snapshots.start('aof', this.base.file, this.base.createEncoder());
    this.snapshot.done.catch(() => {});
    if (listed !== undefined && log.isSound) log.continueIn(listed.file);
    else if (log.isEnabled) {
      listed?.file.close();
      this.unlisted = kernel.get(Disk).open(log.folder.temporaryPath('incr'), 'w');
      log.startOver(this.unlisted);
    }
    kernel.log.notice(`Background append only file rewriting started by pid ${process.pid}`);
    this.noteBegun();
    return this.snapshot;
  }

  /** Calls `task` at a moment when a snapshot may start, and settles as it does. */
  private whenFree(task: () => Promise<void>): Promise<void> {
    const { signal } = this.cancelling;
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const stopWaiting = this.snapshots.whenFree(() => {
        this.isScheduled = false;
        resolve((async () => task())());
      });
      signal.addEventListener('abort', () => {
        stopWaiting();
        reject(signal.reason);
      });
    });
  }

  private tidy(): void {
    this.snapshot?.abort();
    this.base?.discard();
    this.base = undefined;
    if (!this.hasBegun) this.listed?.file.close();
    if (this.unlisted === undefined) return;
    this.kernel.log.notice(`Removing the temp incr aof file ${this.unlisted.path}`);
    this.kernel.get(Disk).remove(this.unlisted.path);
    this.unlisted = undefined;
  }
}
