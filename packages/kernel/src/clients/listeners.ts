import type { Socket } from 'node:net';
import { encodeUtf8 } from '@cinnabar/bytes';
import { ConfigError, describeSystemError, type Parameter } from '@cinnabar/config';
import { Acceptor, Listener, tcpEndpoints } from '@cinnabar/net';
import type { Kernel } from '../kernel.ts';
import { bind, port, tcpBacklog, tcpKeepalive, unixsocket, unixsocketperm } from '../parameters.ts';

/** A way in over TCP: the setting that gives its port, and what becomes of each socket, which arrives paused. */
export interface Entrance {
  readonly name: string;
  readonly port: Parameter<number>;
  accept(socket: Socket): void;
}

/** Where a server listens, kept in step with `bind` and the settings of its ports. */
export class Listeners {
  readonly acceptor: Acceptor;
  private readonly kernel: Kernel;
  private readonly tcp = new Map<Entrance, Listener | undefined>();
  private unix: Listener | undefined;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.acceptor = new Acceptor(kernel.pool);
  }

  async open(picksFreePort: boolean): Promise<void> {
    const accept = (socket: Socket): void =>
      void this.kernel.clients.accept(this.acceptor.adopt(socket, tcpEndpoints(socket)));
    await this.serve({ name: 'tcp', port, accept }, picksFreePort);
    await this.openUnix();
  }

  /** To Redis, port 0 means none. With `picksFreePort` it means any port, which the setting then shows. */
  async serve(entrance: Entrance, picksFreePort = false): Promise<void> {
    const { config } = this.kernel;
    const listener = await this.openTcp(entrance, picksFreePort);
    if (picksFreePort) await config.set(entrance.port, listener?.port ?? 0);
    config.onChange([entrance.port, bind], (changed) => this.reopenTcp(entrance, changed !== bind));
  }

  /** The plain port, or failing that another, or 0. */
  get mainPort(): number {
    return [...this.tcp.values()].find((listener) => listener?.port)?.port ?? 0;
  }

  get isListening(): boolean {
    return this.unix !== undefined || this.mainPort !== 0;
  }

  /** For INFO. */
  describe(): string[] {
    const { config } = this.kernel;
    const addresses = config.get(bind).map((address) => `bind=${address}`);
    const lines = [...this.tcp].flatMap(([{ name }, listener]) =>
      listener === undefined ? [] : [`name=${name}`, ...addresses, `port=${listener.port}`].join(','),
    );
    return this.unix === undefined ? lines : [...lines, `name=unix,bind=${encodeUtf8(config.get(unixsocket))}`];
  }

  close(): void {
    for (const listener of this.tcp.values()) listener?.close();
    this.unix?.close();
  }

  private async openTcp(entrance: Entrance, picksFreePort: boolean): Promise<Listener | undefined> {
    const { config } = this.kernel;
    const wanted = config.get(entrance.port);
    this.tcp.get(entrance)?.close();
    this.tcp.set(entrance, undefined);
    if (wanted === 0 && !picksFreePort) return undefined;
    const accept = (socket: Socket): void => {
      const seconds = config.get(tcpKeepalive);
      if (seconds > 0) socket.setKeepAlive(true, seconds * 1000);
      entrance.accept(socket);
    };
    try {
      this.tcp.set(entrance, await Listener.onPort(config.get(bind), wanted, config.get(tcpBacklog), accept));
    } catch (error) {
      throw new ConfigError(`Failed listening on port ${wanted} (${entrance.name}): ${describeSystemError(error)}`);
    }
    this.closeIfStopped();
    return this.tcp.get(entrance);
  }

  private async reopenTcp(entrance: Entrance, isNewPort: boolean): Promise<void> {
    try {
      await this.openTcp(entrance, false);
    } catch (error) {
      this.kernel.log.warning((error as Error).message);
      throw new ConfigError(
        isNewPort ? 'Unable to listen on this port. Check server logs.' : 'Failed to bind to specified addresses.',
      );
    }
  }

  private async openUnix(): Promise<void> {
    const { config, clients } = this.kernel;
    if (config.get(unixsocket) === '') return;
    const path = config.resolvePath(config.get(unixsocket));
    const endpoints = { remote: `${path}:0`, local: `${path}:0`, remoteIp: undefined, isUnixSocket: true };
    const accept = (socket: Socket): void => void clients.accept(this.acceptor.adopt(socket, endpoints));
    try {
      this.unix = await Listener.onPath(path, config.get(unixsocketperm), config.get(tcpBacklog), accept);
    } catch (error) {
      throw new ConfigError(`Failed opening Unix socket ${path}: ${describeSystemError(error)}`);
    }
    this.closeIfStopped();
  }

  /** A stop closes only the listeners that were open by then. */
  private closeIfStopped(): void {
    if (this.kernel.lifecycle.hasStopped) this.close();
  }
}
