import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Kernel } from '@cinnabar/kernel';
import { Disk, type DiskFile } from '../disk.ts';
import { DraftFile } from '../draft-file.ts';
import { LoadError } from '../loading.ts';
import { lock } from './lock.ts';
import { formatManifest, type Manifest, NO_FILES, type Part, parseManifest, partsOf } from './manifest.ts';
import { appendDirname, appendFilename, keepsReplacedFiles } from './parameters.ts';

/** The AOF's folder and manifest. Opening, closing and changing them take turns. */
export class AofFolder {
  manifest = NO_FILES;
  /** As of `open`, since `dir` may change afterwards. */
  private path = '';
  private readonly kernel: Kernel;
  private readonly disk: Disk;
  private readonly name: string;
  private lastSequences = { base: 0, incr: 0 };
  private unlock: (() => void) | undefined;
  private turns: Promise<unknown> = Promise.resolve();

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.disk = kernel.get(Disk);
    this.name = kernel.config.get(appendFilename);
  }

  get isOpen(): boolean {
    return this.unlock !== undefined;
  }

  /** Whether `dir` has been changed since it was opened. */
  get isLeftBehind(): boolean {
    return this.isOpen && this.path !== this.configuredPath;
  }

  pathOf(name: string): string {
    return join(this.path, name);
  }

  /** For a file that is not listed yet. Only the holder of the lock uses these names. */
  temporaryPath(suffix: string): string {
    return this.pathOf(`temp-${this.name}.${suffix}`);
  }

  /** Takes the lock and reads the manifest, unless it is open. */
  open(): Promise<void> {
    return this.inTurn(async () => {
      if (this.isOpen) return;
      this.path = this.configuredPath;
      this.disk.makeFolder(this.path);
      await this.disk.syncFolderOfLater(this.path);
      const unlock = await lock(this.path, this.name);
      if (unlock === undefined)
        throw new LoadError(
          `Another server is using ${this.pathOf(this.name)}. Give each its own dir or appendfilename.`,
        );
      try {
        this.readManifest();
      } catch (error) {
        unlock();
        throw error;
      }
      this.unlock = unlock;
    });
  }

  close(): Promise<void> {
    return this.inTurn(() => {
      this.unlock?.();
      this.unlock = undefined;
    });
  }

  /** A name that no manifest has listed. */
  nextPart(kind: 'base' | 'incr', extension: 'rdb' | 'aof' = 'aof'): Part {
    const sequence = ++this.lastSequences[kind];
    return { name: `${this.name}.${sequence}.${kind}.${extension}`, sequence };
  }

  /** Lists a new, empty increment, with `base` if that is given. */
  async addIncrement(base?: Part): Promise<{ part: Part; file: DiskFile }> {
    const part = this.nextPart('incr');
    const file = this.disk.open(this.pathOf(part.name), 'w');
    try {
      await this.update((old) => ({ ...old, base: base ?? old.base, increments: [...old.increments, part] }), [part]);
    } catch (error) {
      file.close();
      throw error;
    }
    return { part, file };
  }

  /** Lists these files in place of the present ones, which it then deletes. */
  async replaceAll(base: Part, increments: Part[]): Promise<void> {
    const parts = [base, ...increments];
    const isReplaced = ({ name }: Part): boolean => parts.every((part) => part.name !== name);
    await this.update(
      (old) => ({ base, increments, history: [...partsOf(old), ...old.history].filter(isReplaced) }),
      parts,
    );
  }

  /**
   * Resolves once the new manifest is on disk. Whatever files it lists must be there already. If it fails, those of
   * `newParts` that are left unlisted are deleted, since nothing else would ever find them.
   */
  update(change: (old: Manifest) => Manifest = (old) => old, newParts: readonly Part[] = []): Promise<void> {
    return this.inTurn(async () => {
      if (!this.isOpen) throw new LoadError('The AOF has been closed');
      await this.write(change(this.manifest), newParts);
      const { history } = this.manifest;
      if (history.length === 0 || this.kernel.config.get(keepsReplacedFiles)) return;
      // They stay listed until they are gone, so that a start after a crash deletes them.
      this.removeUnlisted(history);
      await this.write({ ...this.manifest, history: [] }, []).catch((error: Error) =>
        this.kernel.log.warning(`The AOF manifest still lists replaced files: ${error.message}`),
      );
    });
  }

  private async write(manifest: Manifest, newParts: readonly Part[]): Promise<void> {
    let draft: DraftFile | undefined;
    try {
      draft = new DraftFile(this.disk, this.temporaryPath('manifest'));
      draft.writeNow(formatManifest(manifest));
      await this.disk.syncFolderOfLater(this.manifestPath);
      await draft.commit(this.manifestPath);
    } catch (error) {
      draft?.discard();
      // A power cut may then leave either manifest, so the files of both stay until the next.
      if (draft?.finalPath !== undefined) this.manifest = manifest;
      this.removeUnlisted(newParts);
      throw error;
    }
    this.manifest = manifest;
    this.lastSequences.base = Math.max(this.lastSequences.base, manifest.base?.sequence ?? 0);
  }

  private removeUnlisted(parts: readonly Part[]): void {
    const live = new Set(partsOf(this.manifest).map((part) => part.name));
    for (const { name } of parts) if (!live.has(name)) this.disk.remove(this.pathOf(name));
  }

  private get configuredPath(): string {
    const { config } = this.kernel;
    return config.resolvePath(config.get(appendDirname));
  }

  private get manifestPath(): string {
    return this.pathOf(`${this.name}.manifest`);
  }

  private readManifest(): void {
    const { manifestPath: path } = this;
    const isListed = existsSync(path);
    this.manifest = isListed ? parseManifest(readFileSync(path), path) : NO_FILES;
    const { base, increments } = this.manifest;
    this.lastSequences = { base: base?.sequence ?? 0, incr: increments.at(-1)?.sequence ?? 0 };
    if (isListed) return;
    for (const name of readdirSync(this.path)) {
      const match = name.startsWith(this.name) && /^\.(\d+)\.(base|incr)\.\w+$/.exec(name.slice(this.name.length));
      if (!match) continue;
      const kind = match[2] as 'base' | 'incr';
      this.lastSequences[kind] = Math.max(this.lastSequences[kind], Number(match[1]));
      this.kernel.log.warning(`${this.pathOf(name)} is in no manifest, so it is neither loaded nor overwritten`);
    }
  }

  private inTurn(work: () => void | Promise<void>): Promise<void> {
    const done = this.turns.then(work);
    this.turns = done.catch(() => {});
    return done;
  }
}
