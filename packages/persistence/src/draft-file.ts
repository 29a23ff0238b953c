import type { Disk, DiskFile } from './disk.ts';

/** Syncing as it goes keeps the OS from saving up a flush so large that it holds up the AOF's. */
const SYNC_EVERY_BYTES = 8 * 2 ** 20;

/** A file that is written under a temporary name, and takes its real one only when it is whole and on disk. */
export class DraftFile {
  /** The real name, once it has that. A commit can still fail afterwards, in syncing the folder. */
  finalPath: string | undefined;
  private readonly disk: Disk;
  private readonly file: DiskFile;
  private readonly syncsAsItGoes: boolean;
  private syncedSize = 0;
  /** The OS reports a failed sync only once, so one that was begun on the way must not be lost. */
  private syncing: Promise<unknown> | undefined;
  private syncFailure: unknown;
  private isSettled = false;

  constructor(disk: Disk, temporaryPath: string, syncsAsItGoes = false) {
    this.disk = disk;
    this.file = disk.open(temporaryPath, 'w');
    this.syncsAsItGoes = syncsAsItGoes;
  }

  get size(): number {
    return this.file.size;
  }

  writeNow(bytes: Uint8Array): void {
    this.file.write(bytes);
  }

  async write(bytes: Uint8Array): Promise<void> {
    await this.file.writeLater(bytes);
    if (!this.syncsAsItGoes || this.syncing !== undefined || this.size - this.syncedSize < SYNC_EVERY_BYTES) return;
    this.syncedSize = this.size;
    this.syncing = this.file.syncLater().then(
      () => (this.syncing = undefined),
      (error: unknown) => (this.syncFailure = error),
    );
  }

  commitNow(path: string): void {
    this.file.sync();
    this.rename(path);
    this.disk.syncFolderOf(path);
  }

  /** Rejects, having replaced nothing, if the draft is discarded while it is synced. */
  async commit(path: string): Promise<void> {
    await this.syncing;
    if (this.syncFailure !== undefined) throw this.syncFailure;
    await this.file.syncLater();
    if (this.isSettled) throw new Error('The file was discarded');
    this.rename(path);
    await this.disk.syncFolderOfLater(path);
  }

  /** Does nothing once the file has its name. */
  discard(): void {
    if (this.isSettled) return;
    this.isSettled = true;
    this.file.close();
    this.disk.remove(this.file.path);
  }

  private rename(path: string): void {
    this.disk.rename(this.file.path, path);
    this.finalPath = path;
    this.isSettled = true;
    this.file.close();
  }
}
