import { connect, type Socket } from 'node:net';
import { ConfigError, describeSystemError } from '@cinnabar/config';
import { bind, type Kernel, Tls, tcpBacklog, tlsCluster } from '@cinnabar/kernel';
import { Listener, loadTls } from '@cinnabar/net';
import { bindSourceAddr } from '@cinnabar/replication';
import { sendBufferLimit } from '../parameters.ts';
import type { BusAction } from '../protocol/host.ts';
import { type Address, MESSAGE_TYPES, type Message } from '../protocol/message.ts';
import type { Link } from '../protocol/node.ts';
import { decode, encode, MalformedMessage } from './codec.ts';
import { Framer } from './framer.ts';

/** Room for all the gossip that a message can count. Only a member may send more, as it publishes. */
const LONGEST_FROM_STRANGER = 2 ** 23;
const LONGEST_FROM_MEMBER = 2 ** 31;
/** A peer that sends and never reads must not fill memory with answers. */
const MOST_QUEUED_FOR_STRANGER = 2 ** 20;
/** Connections on which no member has spoken yet. So few fit in the files that `maxclients` leaves in reserve. */
const RESERVED_STRANGERS = 16;
const MOST_STRANGERS = 1024;
const KEEPALIVE_MS = 30_000;

export interface BusEvents {
  /** Undefined refuses the connection. */
  accepted(peerIp: string, localIp: string): Link | undefined;
  established(link: Link): void;
  received(link: Link, message: Message): void;
  lost(link: Link): void;
}

interface Wire {
  readonly socket: Socket;
  /** As it was accepted, beneath any TLS. */
  readonly accepted: Socket | undefined;
  readonly framer: Framer;
  /** Which port a message gives first. A link keeps its kind when `tls-cluster` changes. */
  readonly isTls: boolean;
  /** Held until `flush`. */
  unsent: Buffer[];
  unsentBytes: number;
}

/** The sockets behind the protocol's links. */
export class Bus {
  readonly sentCounts = MESSAGE_TYPES.map(() => 0);
  readonly receivedCounts = MESSAGE_TYPES.map(() => 0);
  overflowCount = 0;
  /** For tests: the number of a type of message to ignore, or -2 for all. */
  droppedType = -1;
  private readonly kernel: Kernel;
  private readonly events: BusEvents;
  private readonly wires = new Map<Link, Wire>();
  private readonly waiting = new Set<Link>();
  /** Oldest first, including those still in a TLS handshake. */
  private readonly strangers = new Set<Socket>();
  private listener: Listener | undefined;

  constructor(kernel: Kernel, events: BusEvents) {
    this.kernel = kernel;
    this.events = events;
    kernel.clients.countOtherConnections = () =>
      this.countMemberLinks() + Math.max(0, this.strangers.size - RESERVED_STRANGERS);
  }

  /** Of new links. */
  get isTls(): boolean {
    return this.kernel.config.get(tlsCluster);
  }

  get linkCount(): number {
    return this.wires.size;
  }

  get bufferBytes(): number {
    return [...this.wires].reduce((sum, [link, { framer }]) => sum + framer.heldBytes + this.queuedBytesOf(link), 0);
  }

  /** Port 0 picks one. Returns the port. */
  async listen(port: number): Promise<number> {
    const { config } = this.kernel;
    if (port > 65535)
      throw new ConfigError(`The cluster bus cannot have port ${port}. Use a port up to 55535, or set cluster-port.`);
    try {
      this.listener = await Listener.onPort(config.get(bind), port, config.get(tcpBacklog), (socket) =>
        this.accept(socket),
      );
      return this.listener.port;
    } catch (error) {
      throw new ConfigError(`Failed listening on port ${port} (cluster): ${describeSystemError(error)}`);
    }
  }

  close(): void {
    this.listener?.close();
    for (const socket of this.strangers) socket.destroy();
    for (const link of this.wires.keys()) this.detach(link);
  }

  queuedBytesOf(link: Link): number {
    const wire = this.wires.get(link);
    return wire === undefined ? 0 : wire.unsentBytes + wire.socket.writableLength;
  }

  perform(action: BusAction): void {
    if (action.kind === 'connect') return this.dial(action.link, action.address);
    if (action.kind === 'close') return this.detach(action.link);
    const encodings: Buffer[] = [];
    this.sentCounts[MESSAGE_TYPES.indexOf(action.message.type)]! += action.links.length;
    for (const link of action.links) {
      const wire = this.wires.get(link);
      if (wire === undefined) continue;
      const kind = Number(wire.isTls);
      encodings[kind] ??= encode(action.message, wire.isTls);
      const bytes = encodings[kind];
      wire.unsent.push(bytes);
      wire.unsentBytes += bytes.length;
      this.waiting.add(link);
    }
  }

  /** Sends what `perform` has held back, with one write for each link. */
  flush(): void {
    if (this.waiting.size === 0) return;
    const limit = this.kernel.config.get(sendBufferLimit) || Infinity;
    for (const link of this.waiting) {
      const wire = this.wires.get(link)!;
      const { socket } = wire;
      socket.cork();
      for (const bytes of wire.unsent) socket.write(bytes);
      socket.uncork();
      wire.unsent = [];
      wire.unsentBytes = 0;
      if (socket.writableLength <= (link.node === undefined ? MOST_QUEUED_FOR_STRANGER : limit)) continue;
      this.overflowCount++;
      this.drop(link, `${socket.writableLength} bytes are waiting to be sent on it`);
    }
    this.waiting.clear();
  }

  private dial(link: Link, { ip, busPort }: Address): void {
    const localAddress = this.kernel.config.get(bindSourceAddr);
    const options = { host: ip, port: busPort, ...(localAddress !== '' && { localAddress }) };
    const tls = this.kernel.get(Tls).outboundOptions('cluster');
    const socket = tls === undefined ? connect(options) : loadTls().connect({ ...options, ...tls });
    socket.once(tls === undefined ? 'connect' : 'secureConnect', () =>
      this.kernel.guard(() => this.events.established(link)),
    );
    this.attach(link, socket);
  }

  private accept(socket: Socket): void {
    const options = this.kernel.get(Tls).clusterBusOptions;
    // The bus has no password, and a node that is met can be made to take any data.
    if (options === undefined && this.kernel.clients.isProtectedFrom(socket.remoteAddress)) {
      this.kernel.log.verbose(`Protected mode has refused a cluster link from ${socket.remoteAddress}`);
      socket.destroy();
      return;
    }
    this.addStranger(socket);
    if (options === undefined) return this.admit(socket, socket);
    const server = loadTls().createServer(options, (secured) => this.admit(secured, socket));
    server.on('tlsClientError', () => socket.destroy()).emit('connection', socket);
  }

  /** The oldest makes way, since a member speaks at once and must get in however many others are idling. */
  private addStranger(socket: Socket): void {
    const { strangers, kernel } = this;
    strangers.add(socket.once('close', () => strangers.delete(socket)));
    // They leave clients at least as much room as they take.
    const most = kernel.clients.room > strangers.size ? MOST_STRANGERS : RESERVED_STRANGERS;
    if (strangers.size <= most) return;
    const [oldest] = strangers;
    strangers.delete(oldest!);
    oldest!.destroy();
  }

  private countMemberLinks(): number {
    let count = 0;
    for (const { node } of this.wires.keys()) if (node !== undefined) count++;
    return count;
  }

  private admit(socket: Socket, accepted: Socket): void {
    const { remoteAddress, localAddress } = socket;
    const link = remoteAddress && localAddress ? this.events.accepted(remoteAddress, localAddress) : undefined;
    if (link === undefined) socket.destroy();
    else this.attach(link, socket.setKeepAlive(true, KEEPALIVE_MS).resume(), accepted);
  }

  private attach(link: Link, socket: Socket, accepted?: Socket): void {
    const { kernel } = this;
    const isTls = 'encrypted' in socket;
    const wire: Wire = { socket, accepted, framer: new Framer(), isTls, unsent: [], unsentBytes: 0 };
    this.wires.set(link, wire);
    socket.setNoDelay(true);
    socket.on('data', (chunk: Buffer) => kernel.guard(() => this.read(link, wire, chunk)));
    socket.on('error', (error) => kernel.log.debug(`Cluster link with ${link.node ?? 'a stranger'}: ${error.message}`));
    socket.on('close', () => {
      this.detach(link);
      kernel.guard(() => this.events.lost(link));
    });
  }

  private read(link: Link, { framer, isTls, accepted }: Wire, chunk: Buffer): void {
    framer.add(chunk);
    try {
      while (this.wires.has(link)) {
        const bytes = framer.take(
          link.node === undefined || link.node.isHandshake ? LONGEST_FROM_STRANGER : LONGEST_FROM_MEMBER,
        );
        if (bytes === undefined) return;
        const message = decode(bytes, isTls);
        if (message === undefined) continue;
        const type = MESSAGE_TYPES.indexOf(message.type);
        this.receivedCounts[type]!++;
        if (this.droppedType !== type && this.droppedType !== -2) this.events.received(link, message);
        if (accepted !== undefined && link.node !== undefined) this.strangers.delete(accepted);
      }
    } catch (error) {
      if (!(error instanceof MalformedMessage)) throw error;
      this.drop(link, `a message is malformed: ${error.message}`);
    }
  }

  /** The protocol hears of it when the socket has closed. */
  private drop(link: Link, cause: string): void {
    this.kernel.log.warning(`Closing the cluster link with ${link.node ?? link.inbound?.peerIp}: ${cause}`);
    this.detach(link);
  }

  private detach(link: Link): void {
    this.wires.get(link)?.socket.destroy();
    this.wires.delete(link);
    this.waiting.delete(link);
  }
}
