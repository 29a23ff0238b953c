import type { Connection } from '@cinnabar/net';
import { Hook } from '../hook.ts';
import type { Fields } from '../info.ts';
import type { Kernel } from '../kernel.ts';
import {
  clientQueryBufferLimit,
  LARGEST_BUFFER,
  LONGEST_BULK,
  maxclients,
  protectedMode,
  protoMaxBulkLen,
  timeout,
} from '../parameters.ts';
import { Client, LOOPBACK } from './client.ts';
import { ClientState } from './client-state.ts';
import { clientOutputBufferLimit, type OutputLimits } from './output-limits.ts';

const TOO_MANY_CLIENTS = 'ERR max number of clients reached';
const PROTECTED_MODE =
  'DENIED Redis is running in protected mode because protected mode is enabled and no password is set for the default user. ' +
  'It accepts only clients on its own machine. To accept others, set a password (requirepass), or, if the network is trusted, ' +
  "turn the protection off: with 'CONFIG SET protected-mode no' from that machine, or by starting with '--protected-mode no'.";

/** A server's clients: who is let in, and the limits that they are held to. */
export class Clients {
  /** The connected clients, by id. */
  readonly connected = new Map<number, Client>();
  /** A client has closed or sent RESET: each feature forgets its state for it. */
  readonly released = new Hook<Client>();
  /** A line of CLIENT LIST is being made: each feature fills in its fields and adds its letters to `flags`. */
  readonly described = new Hook<Client, Fields>();

  /** The memory held by ordinary clients' waiting input, queued commands and unread output. */
  heldBytes = 0;
  readonly heldBytesGrew = new Hook();

  /** Connections that are no clients, but count towards `maxclients`. */
  countOtherConnections = (): number => 0;

  longestBulk = 0;
  inputLimit = 0;
  outputLimits: OutputLimits = clientOutputBufferLimit.default;
  /** A replica that reconnects may be sent the whole backlog at once, so its hard limit is never less than that. */
  leastReplicaLimit = 0;

  acceptedCount = 0;
  refusedCount = 0;
  inputBytes = 0;
  outputBytes = 0;
  readCount = 0;
  writeCount = 0;
  inputLimitDrops = 0;
  outputLimitDrops = 0;

  private readonly kernel: Kernel;
  private lastId = 0;

  constructor(kernel: Kernel) {
    const { config } = kernel;
    this.kernel = kernel;
    config.watch(clientOutputBufferLimit, (limits) => (this.outputLimits = limits));
    config.watch(clientQueryBufferLimit, (bytes) => (this.inputLimit = Math.min(bytes, LARGEST_BUFFER)));
    config.watch(protoMaxBulkLen, (bytes) => {
      this.longestBulk = Math.min(bytes, LONGEST_BULK);
      for (const client of this.connected.values())
        if (!client.isReplaying) client.source.longestBulk = this.longestBulk;
    });
    kernel.everySecond.add(() => this.closeOverdue());
    kernel.statisticsReset.add(() => {
      this.acceptedCount = this.refusedCount = this.inputBytes = this.outputBytes = 0;
      this.readCount = this.writeCount = this.inputLimitDrops = this.outputLimitDrops = 0;
    });
  }

  /** How many more connections `maxclients` allows. */
  get room(): number {
    return this.kernel.config.get(maxclients) - this.connected.size - this.countOtherConnections();
  }

  /** Serves a new connection, or tells it why not. */
  accept(connection: Connection): Client {
    const client = this.create(connection);
    client.source.longestBulk = this.longestBulk;
    this.kernel.acl.logOut(client);
    const refusal = this.refusalOf(client);
    if (refusal === undefined) this.acceptedCount++;
    else {
      this.refusedCount++;
      client.output.writer.error(refusal);
      client.closeAfterReply();
    }
    return client;
  }

  /** A client that needs no login and has no limit on its requests. Without a connection it is not listed. */
  create(connection?: Connection): Client {
    const client = new Client(this.kernel, ++this.lastId, connection);
    if (connection !== undefined) this.connected.set(client.id, client);
    connection?.start(client.input);
    return client;
  }

  remove(client: Client): void {
    this.connected.delete(client.id);
  }

  /** Whether protected mode shuts this address out. */
  isProtectedFrom(ip: string | undefined): boolean {
    const { config, acl } = this.kernel;
    return !LOOPBACK.test(ip ?? '') && config.get(protectedMode) && acl.users.default.profile.acceptsAnyPassword;
  }

  private refusalOf({ isLocal, connection }: Client): string | undefined {
    if (this.room < 0) return TOO_MANY_CLIENTS;
    return !isLocal && this.isProtectedFrom(connection?.endpoints.remoteIp) ? PROTECTED_MODE : undefined;
  }

  private closeOverdue(): void {
    const { config, nowMs, log } = this.kernel;
    const timeoutMs = config.get(timeout) * 1000;
    for (const client of this.connected.values()) {
      if (client.output.unsentBytes > 0) client.output.enforceLimits(0);
      if (client.output.hasProgressed()) client.lastActiveMs = nowMs;
      const isIdle = client.state === ClientState.Ready || client.state === ClientState.Closing;
      if (
        timeoutMs > 0 &&
        isIdle &&
        client.kind === 'normal' &&
        !client.mayIdle &&
        nowMs - client.lastActiveMs > timeoutMs
      ) {
        log.verbose('Closing idle client');
        client.close();
      }
    }
  }
}
