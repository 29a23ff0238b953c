import * as nodeFs from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { systemClock } from '@cinnabar/kernel';
import type { ByteSource } from '@cinnabar/rdb';

const LARGE_FILE_BYTES = 2 ** 20;

/** Every call by which persistence changes what is on disk, so that a test can fail it or cut the power. */
export type FileSystem = Pick<
  typeof nodeFs,
  | 'openSync'
  | 'writeSync'
  | 'write'
  | 'fdatasyncSync'
  | 'fdatasync'
  | 'ftruncateSync'
  | 'renameSync'
  | 'unlinkSync'
  | 'mkdirSync'
>;

/** Whether the OS refused something, as opposed to our having a bug. */
export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && 'syscall' in error;
}

/** An open file. The methods that end in `Later` work off the command thread. */
export class DiskFile {
  /** Whoever renames it while it is in use keeps this up. */
  path: string;
  /** How long it is, by what has been written. */
  size: number;
  /** How much of that is known to be on disk. */
  syncedSize = 0;
  private readonly fs: FileSystem;
  private descriptor: number;
  private busyCount = 0;
  private isClosing = false;

  constructor(fs: FileSystem, path: string, flags: string) {
    this.fs = fs;
    this.path = path;
    this.descriptor = fs.openSync(path, flags);
    this.size = this.measure();
  }

  /** How long it is, by the OS. */
  measure(): number {
    return nodeFs.fstatSync(this.descriptor).size;
  }

  /** If it throws, `size` tells how much was written. */
  write(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; ) {
      const count = this.fs.writeSync(this.descriptor, bytes, at, bytes.length - at);
      at += count;
      this.size += count;
    }
  }

  async writeLater(bytes: Uint8Array): Promise<void> {
    for (let at = 0; at < bytes.length; ) {
      const count = await this.inBackground<number>((done) =>
        this.fs.write(this.descriptor, bytes, at, bytes.length - at, null, done),
      );
      at += count;
      this.size += count;
    }
  }

  read(target: Uint8Array, position: number): void {
    for (let at = 0; at < target.length; ) {
      const count = nodeFs.readSync(this.descriptor, target, at, target.length - at, position + at);
      if (count === 0) throw Object.assign(new Error('The file became shorter while it was read'), { syscall: 'read' });
      at += count;
    }
  }

  /** What it holds from `start` on. */
  source(start = 0): ByteSource {
    const source = {
      availableBytes: this.size - start,
      read: (target: Buffer): void => {
        this.read(target, this.size - source.availableBytes);
        source.availableBytes -= target.length;
      },
    };
    return source;
  }

  sync(): void {
    this.fs.fdatasyncSync(this.descriptor);
    this.syncedSize = this.size;
  }

  async syncLater(): Promise<void> {
    const { size } = this;
    await this.inBackground((done) => this.fs.fdatasync(this.descriptor, done));
    this.syncedSize = Math.max(this.syncedSize, size);
  }

  truncate(size: number): void {
    this.fs.ftruncateSync(this.descriptor, size);
    this.size = size;
  }

  /** It waits for calls in flight, since the OS reuses a descriptor at once. The last close of a deleted file is slow. */
  close(): void {
    this.isClosing = true;
    if (this.busyCount > 0 || this.descriptor < 0) return;
    nodeFs.close(this.descriptor, () => {});
    this.descriptor = -1;
  }

  private async inBackground<Result = void>(
    call: (done: (error: Error | null, result: Result) => void) => void,
  ): Promise<Result> {
    if (this.isClosing) throw Object.assign(new Error('The file has been closed'), { syscall: 'close' });
    this.busyCount++;
    try {
      return (await promisify(call)()) as Result;
    } finally {
      this.busyCount--;
      if (this.isClosing) this.close();
    }
  }
}

/** One server's way to its files. */
export class Disk {
  fs: FileSystem = nodeFs;

  open(path: string, flags: 'r' | 'r+' | 'w' | 'w+' | 'a'): DiskFile {
    return new DiskFile(this.fs, path, flags);
  }

  /** Undefined if there is no such file. Any other failure must not pass for that. */
  openIfThere(path: string): DiskFile | undefined {
    return nodeFs.statSync(path, { throwIfNoEntry: false }) && this.open(path, 'r');
  }

  makeFolder(path: string): void {
    this.fs.mkdirSync(path, { recursive: true });
  }

  /** It lasts only once the folder has been synced. */
  rename(from: string, to: string): void {
    this.freeingLater(to, () => this.fs.renameSync(from, to));
  }

  /** For tidying up, where a failure leaves a spare file and no more. */
  remove(path: string): void {
    try {
      this.freeingLater(path, () => this.fs.unlinkSync(path));
    } catch (error) {
      if (!isSystemError(error)) throw error;
    }
  }

  /** Likewise for the files in a folder that have such a name, and that nobody has written to for so long. */
  removeUntouched(folder: string, name: RegExp, forMs: number): void {
    try {
      for (const found of nodeFs.readdirSync(folder).filter((each) => name.test(each))) {
        const path = join(folder, found);
        // The system's time, not the server's, which a test may have moved.
        if (systemClock.now() - nodeFs.statSync(path).mtimeMs > forMs) this.remove(path);
      }
    } catch (error) {
      if (!isSystemError(error)) throw error;
    }
  }

  syncFolderOf(path: string): void {
    const folder = this.openFolderOf(path);
    try {
      folder?.sync();
    } finally {
      folder?.close();
    }
  }

  async syncFolderOfLater(path: string): Promise<void> {
    const folder = this.openFolderOf(path);
    await folder?.syncLater().finally(() => folder.close());
  }

  /** Windows neither needs nor allows the syncing of a folder. */
  private openFolderOf(path: string): DiskFile | undefined {
    return process.platform === 'win32' ? undefined : this.open(dirname(path), 'r');
  }

  /** Holds a file open while its name goes, so that freeing its blocks falls to `close`, on another thread. */
  private freeingLater(path: string, unlink: () => void): void {
    const isLarge = (nodeFs.statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LARGE_FILE_BYTES;
    let doomed: DiskFile | undefined;
    try {
      if (isLarge && process.platform !== 'win32') doomed = this.open(path, 'r');
    } catch (error) {
      // With no descriptor to spare, a pause is better than a file that stays.
      if (!isSystemError(error)) throw error;
    }
    try {
      unlink();
    } finally {
      doomed?.close();
    }
  }
}
