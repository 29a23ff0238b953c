import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { ConfigError, describeSystemError, replaceFile, splitLines } from '@cinnabar/config';
import { lock } from '@cinnabar/persistence';
import { formatNodesFile, parseNodesFile } from './protocol/nodes-file.ts';
import { Urgency, type View } from './protocol/view.ts';

/** nodes.conf on disk. */
export class Store {
  readonly path: string;
  /** Anything that has not been synced is still wanted `Soon`. */
  wanted = Urgency.None;
  private unlock: (() => void) | undefined;

  constructor(path: string) {
    this.path = path;
  }

  load(isTls: boolean, nowMs: number): View | undefined {
    const { path } = this;
    try {
      return existsSync(path)
        ? parseNodesFile(splitLines(readFileSync(path, 'latin1'), 'it'), isTls, nowMs)
        : undefined;
    } catch (error) {
      throw new ConfigError(`Cannot use the cluster config file ${path}: ${describeSystemError(error)}`);
    }
  }

  /** Two servers with one file would have one id. */
  async lock(): Promise<void> {
    const { path } = this;
    if (!existsSync(dirname(path)))
      throw new ConfigError(`The folder of the cluster config file ${path} does not exist`);
    this.unlock = await lock(dirname(path), basename(path));
    if (this.unlock !== undefined) return;
    throw new ConfigError(
      `The cluster config file ${path} is in use by another node. Give each its own cluster-config-file or dir.`,
    );
  }

  /** Writes it if it is wanted at least this urgently. */
  save(view: View, least: Urgency): void {
    if (this.wanted < least || this.unlock === undefined) return;
    // A reshard changes it several times for each slot, and a sync each time would be most of its cost.
    const isSynced = this.wanted !== Urgency.Written;
    replaceFile(this.path, Buffer.from(formatNodesFile(view), 'latin1'), { isSynced });
    this.wanted = isSynced ? Urgency.None : Urgency.Soon;
  }

  close(): void {
    this.unlock?.();
    this.unlock = undefined;
  }
}
