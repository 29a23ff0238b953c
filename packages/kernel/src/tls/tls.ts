/** TLS, in and out. node:tls takes time and memory to load, so that waits until a setting asks for it. */
import type { Socket } from 'node:net';
import type { ConnectionOptions, Server, TLSSocket, TlsOptions } from 'node:tls';
import { encodeUtf8 } from '@cinnabar/bytes';
import { ConfigError } from '@cinnabar/config';
import { Connection, loadTls, type NodeTls, tcpEndpoints } from '@cinnabar/net';
import type { Feature, Kernel } from '../kernel.ts';
import { maxclients, port } from '../parameters.ts';
import { contextOptions } from './context-options.ts';
import { authClients, authClientsUser, tlsCluster, tlsParameters, tlsPort, tlsReplication } from './parameters.ts';

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** Sentinel's links count as replication, and MIGRATE as cluster. */
const LINK_SETTINGS = { replication: tlsReplication, cluster: tlsCluster };

export class Tls {
  /** It listens nowhere: it is handed the sockets that the kernel's listener accepts. */
  private server: Server | undefined;
  private options: { readonly inbound: TlsOptions; readonly outbound: ConnectionOptions } | undefined;
  /** Sockets that are not clients yet, by their addresses, which is all that a finished handshake shares with them. */
  private readonly handshakes = new Map<string, Socket>();
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    const { config, lifecycle, listeners } = kernel;
    this.kernel = kernel;
    config.onChange(tlsParameters, () => (this.isWanted ? this.reconfigure() : undefined));
    if (this.isWanted) this.configure();
    const accept = (socket: Socket): void => this.startHandshake(socket);
    lifecycle.starting.add(() => listeners.serve({ name: 'tls', port: tlsPort, accept }));
    lifecycle.stopping.add(() => {
      for (const socket of this.handshakes.values()) socket.destroy();
    });
  }

  /** The `tls` option of a `RespClient`, or of `tls.connect`, for this kind of link, or undefined if it is plain TCP. */
  outboundOptions(link: keyof typeof LINK_SETTINGS): ConnectionOptions | undefined {
    return this.kernel.config.get(LINK_SETTINGS[link]) ? this.options!.outbound : undefined;
  }

  /** The port at which others reach this server over this kind of link. */
  portFor(link: keyof typeof LINK_SETTINGS): number {
    const { config } = this.kernel;
    return (config.get(LINK_SETTINGS[link]) && config.get(tlsPort)) || config.get(port);
  }

  /** For `tls.createServer` on the cluster bus, where a certificate is always required; undefined if that is plain. */
  get clusterBusOptions(): TlsOptions | undefined {
    return this.kernel.config.get(tlsCluster) ? this.options!.inbound : undefined;
  }

  private get isWanted(): boolean {
    const { config } = this.kernel;
    return config.get(tlsPort) !== 0 || config.get(tlsReplication) || config.get(tlsCluster);
  }

  /** Connections that are open keep what they agreed. A failure leaves everything as it was. */
  private configure(): void {
    const tls = loadTls();
    try {
      const { server, client } = contextOptions(this.kernel.config, tls.DEFAULT_CIPHERS);
      const inbound = {
        ...server,
        handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
        requestCert: true,
        rejectUnauthorized: true,
      };
      const secureContext = tls.createSecureContext(client);
      // As in Redis, a peer is trusted for its authority, whatever its name: nodes know each other by address.
      const outbound = { secureContext, rejectUnauthorized: true, checkServerIdentity: () => undefined };
      this.server = this.createServer(tls, inbound);
      this.options = { inbound, outbound };
    } catch (error) {
      throw new ConfigError(`Failed to configure TLS: ${(error as Error).message}`);
    }
  }

  private reconfigure(): void {
    try {
      this.configure();
    } catch (error) {
      this.kernel.log.warning((error as Error).message);
      throw new ConfigError('Unable to update TLS configuration. Check server logs.');
    }
  }

  private createServer(tls: NodeTls, options: TlsOptions): Server {
    const { config, log } = this.kernel;
    const policy = config.get(authClients);
    return tls
      .createServer({ ...options, requestCert: policy !== 'no', rejectUnauthorized: policy === 'yes' })
      .on('secureConnection', (socket) => this.kernel.guard(() => this.accept(socket)))
      .on('tlsClientError', (error, socket) => {
        log.verbose(`Error accepting a client connection: ${error.message.trim()}`);
        socket.destroy();
      });
  }

  private startHandshake(socket: Socket): void {
    const { handshakes, kernel } = this;
    if (handshakes.size >= kernel.config.get(maxclients) || socket.remoteAddress === undefined) {
      kernel.clients.refusedCount++;
      return void socket.destroy();
    }
    const addresses = addressesOf(socket);
    handshakes.set(addresses, socket);
    socket.once('close', () => handshakes.get(addresses) === socket && handshakes.delete(addresses));
    this.server!.emit('connection', socket);
  }

  private accept(socket: TLSSocket): void {
    const { acl, clients, config, pool } = this.kernel;
    const { raw, subject } = socket.getPeerCertificate() ?? {};
    this.handshakes.delete(addressesOf(socket));
    // Where a certificate is optional, one that is shown must still be good.
    if (raw !== undefined && !socket.authorized) return void socket.destroy();
    socket.allowHalfOpen = true;
    const client = clients.accept(new Connection(socket, tcpEndpoints(socket), pool));
    const name: unknown = config.get(authClientsUser) === 'CN' ? subject?.CN : undefined;
    if (typeof name === 'string') acl.logInByCertificate(client, encodeUtf8(name));
  }
}

function addressesOf(socket: Socket): string {
  const { remote, local } = tcpEndpoints(socket);
  return `${remote} ${local}`;
}

/** It comes before any feature that makes connections. */
export const tlsFeature: Feature = {
  parameters: tlsParameters,
  install: (kernel) => void kernel.provide(new Tls(kernel)),
};
