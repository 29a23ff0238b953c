import type { Socket } from 'node:net';
import { ConfigError, describeSystemError } from '@cinnabar/config';
import { Acceptor, Listener, tcpEndpoints } from '@cinnabar/net';
import type { Kernel } from '../kernel.ts';
import { bind, port, tcpBacklog, tcpKeepalive, unixsocket, unixsocketperm } from '../parameters.ts';

/** Where a server listens, kept in step with `port` and `bind`. */
export class Listeners {
  readonly acceptor: Acceptor;
  private readonly kernel: Kernel;
  private tcp: Listener | undefined;
  private unix: Listener | undefined;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.acceptor = new Acceptor(kernel.pool);
  }

  /** To Redis, port 0 means no TCP. With `picksFreePort` it means any port, which the setting then shows. */
  async open(picksFreePort: boolean): Promise<void> {
    const { config } = this.kernel;
    await this.openTcp(picksFreePort);
    if (this.tcp !== undefined) await config.set(port, this.tcp.port);
    await this.openUnix();
    config.onChange([port, bind], (changed) => this.reopenTcp(changed === port));
  }

  get isListening(): boolean {
    return this.unix !== undefined || (this.tcp?.port ?? 0) !== 0;
  }

  close(): void {
    this.tcp?.close();
    this.unix?.close();
  }

  private async openTcp(picksFreePort: boolean): Promise<void> {
    const { config } = this.kernel;
    const wanted = config.get(port);
    this.tcp?.close();
    this.tcp = undefined;
    if (wanted === 0 && !picksFreePort) return;
    try {
      this.tcp = await Listener.onPort(config.get(bind), wanted, config.get(tcpBacklog), (socket) =>
        this.acceptTcp(socket),
      );
    } catch (error) {
      throw new ConfigError(`Failed listening on port ${wanted} (tcp): ${describeSystemError(error)}`);
    }
  }

  private async reopenTcp(isNewPort: boolean): Promise<void> {
    try {
      await this.openTcp(false);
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
  }

  private acceptTcp(socket: Socket): void {
    const seconds = this.kernel.config.get(tcpKeepalive);
    if (seconds > 0) socket.setKeepAlive(true, seconds * 1000);
    this.kernel.clients.accept(this.acceptor.adopt(socket, tcpEndpoints(socket)));
  }
}
