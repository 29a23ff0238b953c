import { type Kernel, Tls } from '@cinnabar/kernel';
import { RespClient } from '@cinnabar/net';

const MOST_LINKS = 64;
const LONGEST_IDLE_MS = 10_000;

export interface MigrationLink {
  readonly client: RespClient;
  /** What it has selected, if that is known. */
  database: number | undefined;
  lastUseMs: number;
}

/** The connections that MIGRATE keeps for a while, since keys tend to move in many batches. */
export class MigrationLinks {
  private readonly kernel: Kernel;
  /** By address, the least recently used first. */
  private readonly links = new Map<string, MigrationLink>();

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.everySecond.add(() => this.closeWhere((link) => kernel.nowMs - link.lastUseMs > LONGEST_IDLE_MS));
    kernel.lifecycle.stopping.add(() => this.closeWhere(() => true));
    kernel.info.add('Stats', () => {
      this.closeWhere(isBroken);
      return { migrate_cached_sockets: this.links.size };
    });
  }

  to(host: string, port: number, timeoutMs: number): MigrationLink {
    const { links, kernel } = this;
    const address = `${host}:${port}`;
    this.closeWhere(isBroken);
    const tls = kernel.get(Tls).outboundOptions('cluster');
    const link = links.get(address) ?? {
      client: new RespClient({ address: { host, port }, tls, timeoutMs }),
      database: undefined,
      lastUseMs: 0,
    };
    link.client.timeoutMs = timeoutMs;
    link.lastUseMs = kernel.nowMs;
    links.delete(address);
    this.closeWhere(() => links.size >= MOST_LINKS);
    links.set(address, link);
    return link;
  }

  private closeWhere(shouldClose: (link: MigrationLink) => boolean): void {
    for (const [address, link] of this.links) {
      if (!shouldClose(link)) continue;
      link.client.close();
      this.links.delete(address);
    }
  }
}

function isBroken({ client }: MigrationLink): boolean {
  return client.failure !== undefined;
}
