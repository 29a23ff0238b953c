/**
 * What a master under Sentinel keeps for its next start, when its data may be gone or old and it may have been replaced.
 *
 *   run <run id>                      this run and the last few, by one of which the sentinels know it
 *   sentinel <host> <port> <name>     and the name that the master has there, percent-encoded
 *   replica <ip:port>
 *
 * There is a copy in `dir` and one beside the configuration file, since either may be what outlasts the other.
 */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as percent from 'node:querystring';
import { describeSystemError, replaceFile, splitLines } from '@cinnabar/config';
import { type Kernel, Tls } from '@cinnabar/kernel';
import { Persistence } from '@cinnabar/persistence';
import type { Sentinel } from './witnesses.ts';

const HEADING = '# Written by the server. While this is here, it asks these before it takes writes after a start.';

export interface Watchers {
  readonly runIds: readonly string[];
  readonly sentinels: readonly Sentinel[];
  readonly replicas: readonly string[];
}

function format({ runIds, sentinels, replicas }: Watchers): string {
  return [
    HEADING,
    ...runIds.map((id) => `run ${id}`),
    ...sentinels.map(
      ({ address, masterName }) => `sentinel ${address.host} ${address.port} ${percent.escape(masterName)}`,
    ),
    ...replicas.map((name) => `replica ${name}`),
    '',
  ].join('\n');
}

function parse(text: string, path: string): Watchers {
  const lines = splitLines(text, path).map((line) => line.trim().split(/\s+/));
  const all = (kind: string): string[][] => lines.filter(([first, next]) => first!.toLowerCase() === kind && next);
  return {
    runIds: all('run').map(([, id]) => id!),
    sentinels: all('sentinel').map(([, host, port, name = '']) => ({
      address: { host: host!, port: Number(port) },
      masterName: percent.unescape(name),
    })),
    replicas: all('replica').map(([, name]) => name!),
  };
}

export class WatchersFile {
  private readonly kernel: Kernel;
  private paths: string[] = [];
  /** As last read or written. Undefined if there is no file. */
  private text: string | undefined;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
  }

  open(): Watchers | undefined {
    const { kernel } = this;
    const { config } = kernel;
    if (!kernel.get(Persistence).loadsAtStart) return undefined;
    // Several servers may share either folder.
    const name = `watchers-${kernel.get(Tls).portFor('replication')}.conf`;
    this.paths = [...new Set([config.resolvePath(name), ...(config.file ? [join(dirname(config.file), name)] : [])])];
    const path = this.paths.find(existsSync);
    if (path === undefined) return undefined;
    try {
      this.text = readFileSync(path, 'latin1');
      return parse(this.text, path);
    } catch (error) {
      kernel.log.warning(`Could not read ${path}: ${describeSystemError(error)}`);
      return undefined;
    }
  }

  /** With no `watchers`, the file goes. */
  keep(watchers: Watchers | undefined): void {
    const text = watchers && format(watchers);
    // A sentinel may be heard while the data is loading, before the file has been opened.
    if (text === this.text || this.paths.length === 0) return;
    this.text = text;
    for (const path of this.paths) {
      try {
        if (text === undefined) rmSync(path, { force: true });
        else replaceFile(path, Buffer.from(text, 'latin1'), { isSynced: false });
      } catch (error) {
        this.kernel.log.warning(`Could not update ${path}: ${describeSystemError(error)}`);
      }
    }
  }
}
