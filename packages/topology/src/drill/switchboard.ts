/**
 * A network that can be partitioned without privileges. Servers announce the ports of proxies, so their peers connect
 * through those, while the drill's client connects directly and so can stay on either side.
 */
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import type { Detour } from '../local/local-deployment.ts';
import { HOST } from '../local/node-process.ts';

/** All connections come from loopback, but each bus message names its sender here. */
const BUS_SENDER = { start: 40, end: 80 };

interface Link {
  /** The client port of the server at the far end. */
  readonly serverPort: number;
  readonly senderId: string | undefined;
  readonly ends: readonly [Socket, Socket];
  readonly isBornCut: boolean;
}

function join({ ends: [near, far] }: Link): void {
  near.pipe(far).pipe(near);
}

export class Switchboard {
  private readonly proxies: Server[] = [];
  private readonly sockets = new Set<Socket>();
  private readonly links = new Set<Link>();
  private isolated: { port: number; id: string | undefined } | undefined;

  async detour(port: number, busPort: number): Promise<Detour> {
    return { port: await this.listen(port, port), busPort: await this.listen(port, busPort) };
  }

  /** Holds back all traffic between one server and its peers. Nobody is told: connections just fall silent. */
  isolate(port: number, id: string | undefined): void {
    this.isolated = { port, id };
    for (const link of this.links) if (this.isCut(link)) for (const end of link.ends) end.unpipe();
  }

  /** Connections that lasted deliver what was held, as TCP would. Those made or closed meanwhile are reset. */
  heal(): void {
    for (const link of this.links) {
      if (!this.isCut(link)) continue;
      if (link.isBornCut || link.ends.some((end) => end.destroyed)) for (const end of link.ends) end.destroy();
      else join(link);
    }
    this.isolated = undefined;
  }

  close(): void {
    for (const proxy of this.proxies) proxy.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private isCut({ serverPort, senderId }: Pick<Link, 'serverPort' | 'senderId'>): boolean {
    return serverPort === this.isolated?.port || (senderId !== undefined && senderId === this.isolated?.id);
  }

  private async listen(serverPort: number, targetPort: number): Promise<number> {
    const proxy = createServer({ noDelay: true }, (near) => {
      this.track(near).once('data', (first) => {
        near.pause().unshift(first);
        const senderId =
          targetPort === serverPort ? undefined : first.toString('latin1', BUS_SENDER.start, BUS_SENDER.end);
        const far = this.track(connect({ host: HOST, port: targetPort, noDelay: true }));
        this.add({ serverPort, senderId, ends: [near, far], isBornCut: this.isCut({ serverPort, senderId }) });
      });
    });
    this.proxies.push(proxy.listen(0, HOST));
    await once(proxy, 'listening');
    return (proxy.address() as AddressInfo).port;
  }

  private add(link: Link): void {
    this.links.add(link);
    if (!link.isBornCut) join(link);
    const [near, far] = link.ends;
    const passOnClose = (other: Socket) => () => {
      // The other end finds out once the partition has healed.
      if (this.isCut(link)) return;
      this.links.delete(link);
      other.destroySoon();
    };
    near.on('close', passOnClose(far));
    far.on('close', passOnClose(near));
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => this.sockets.delete(socket));
  }
}
