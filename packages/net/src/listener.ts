import { once } from 'node:events';
import { chmodSync, lstatSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer, type ListenOptions, type Server, type Socket } from 'node:net';
import { Block, type BlockPool } from '@cinnabar/bytes';
import type { Connection, Endpoints } from './connection.ts';
import { adoptSocket } from './direct-socket.ts';

/** About a millisecond of small commands, which is as long as one client should keep the others waiting. */
export const READ_BYTES = 131072;

/** What it means when an optional address cannot be bound: this machine does not have it. */
const ABSENT_ADDRESS_CODES = new Set(['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EPROTONOSUPPORT', 'ENOPROTOOPT']);
const WILDCARDS: Readonly<Record<string, string>> = { '*': '0.0.0.0', '::*': '::' };

function formatAddress(ip: string | undefined, port: number | undefined): string {
  return ip?.includes(':') ? `[${ip}]:${port}` : `${ip ?? '?'}:${port ?? 0}`;
}

export function tcpEndpoints(socket: Socket): Endpoints {
  return {
    remote: formatAddress(socket.remoteAddress, socket.remotePort),
    local: formatAddress(socket.localAddress, socket.localPort),
    remoteIp: socket.remoteAddress,
    isUnixSocket: false,
  };
}

/** Makes connections of accepted sockets. They share one read buffer, since each read is handled before the next. */
export class Acceptor {
  private readonly readBlock = new Block(READ_BYTES);
  private readonly pool: BlockPool;

  constructor(pool: BlockPool) {
    this.pool = pool;
  }

  adopt(socket: Socket, endpoints: Endpoints): Connection {
    return adoptSocket(socket, endpoints, this.readBlock, this.pool);
  }
}

/** The listening sockets of one port, or of one Unix socket path. Accepted sockets arrive paused. */
export class Listener {
  /** 0 for a Unix socket, or if no address could be bound. */
  port = 0;
  private readonly servers: Server[] = [];
  private readonly accept: (socket: Socket) => void;

  private constructor(accept: (socket: Socket) => void) {
    this.accept = accept;
  }

  /** `hosts` are as in `bind`: `*` and `::*` are wildcards, and a leading `-` makes one optional. Port 0 picks one. */
  static async onPort(
    hosts: readonly string[],
    port: number,
    backlog: number,
    accept: (socket: Socket) => void,
  ): Promise<Listener> {
    const listener = new Listener(accept);
    for (const written of hosts) {
      const name = written.replace(/^-/, '');
      try {
        const options = {
          host: WILDCARDS[name] ?? name,
          port: listener.port || port,
          backlog,
          ipv6Only: name.includes(':'),
        };
        listener.port = ((await listener.listen(options)).address() as AddressInfo).port;
      } catch (error) {
        if (name !== written && ABSENT_ADDRESS_CODES.has((error as NodeJS.ErrnoException).code ?? '')) continue;
        listener.close();
        throw error;
      }
    }
    return listener;
  }

  /** Replaces a socket that a killed server left behind. A `mode` of 0 leaves the permissions to the umask. */
  static async onPath(
    path: string,
    mode: number,
    backlog: number,
    accept: (socket: Socket) => void,
  ): Promise<Listener> {
    const listener = new Listener(accept);
    if (lstatSync(path, { throwIfNoEntry: false })?.isSocket()) rmSync(path);
    await listener.listen({ path, backlog });
    if (mode !== 0) chmodSync(path, mode);
    return listener;
  }

  /** Frees the address at once. Connections that were accepted stay open. */
  close(): void {
    for (const server of this.servers.splice(0)) server.close();
  }

  private async listen(options: ListenOptions): Promise<Server> {
    const server = createServer({ pauseOnConnect: true, noDelay: true }, this.accept);
    await once(server.listen({ ...options, exclusive: true }), 'listening');
    // Running out of descriptors fails one accept, not the server.
    server.on('error', () => {});
    this.servers.push(server);
    return server;
  }
}
