import { viewOf } from '@cinnabar/bytes';
import type { Client } from '@cinnabar/kernel';

/** What a connection has said of itself with REPLCONF, before it asks for data. */
export class Introduction {
  ip: string | undefined;
  port = 0;
  readonly capabilities = new Set<string>();
  /** It wants a snapshot and no stream, as `redis-cli --rdb` does. */
  isSnapshotOnly = false;
  /** It wants the functions and no keys. */
  omitsKeys = false;
  /** In a cluster it executes CLUSTER SETSLOT, as ours and Valkey's do. */
  takesSetSlot = false;
  /** It used SYNC, and will send no acknowledgements. */
  isOld = false;
}

export const enum ReplicaState {
  /** For a snapshot to start. */
  Waiting,
  Saving,
  SavingToSocket,
  /** It is being sent the file that was saved. */
  Transferring,
  /** It has been sent a snapshot of unstated length, and could not tell the stream from that until it has loaded it. */
  Loading,
  Streaming,
}

/** One replica, as its master sees it. */
export class Replica {
  readonly client: Client;
  readonly introduction: Introduction;
  state = ReplicaState.Waiting;
  ackedOffset = 0;
  /** How much of the stream is on its disk. */
  syncedOffset = 0;
  lastAckMs: number;
  /** The stream since its snapshot began. */
  private held: Buffer[] = [];
  private heldBytes = 0;

  constructor(client: Client, introduction: Introduction) {
    this.client = client;
    this.introduction = introduction;
    this.lastAckMs = client.kernel.nowMs;
  }

  get ip(): string {
    return this.introduction.ip ?? this.client.connection?.endpoints.remoteIp ?? '?';
  }

  get name(): string {
    return `${this.ip}:${this.introduction.port}`;
  }

  get isOnline(): boolean {
    return this.state >= ReplicaState.Loading;
  }

  get unsentBytes(): number {
    return this.heldBytes + this.client.output.unsentBytes;
  }

  get lagSeconds(): number {
    return Math.floor((this.client.kernel.nowMs - this.lastAckMs) / 1000);
  }

  /** Sends the next bytes of the stream at once, ahead of any reply, or keeps them until it can take them. */
  feed(bytes: Buffer): void {
    if (this.state === ReplicaState.Streaming) return this.send(bytes);
    if (this.state === ReplicaState.Waiting || this.introduction.isSnapshotOnly) return;
    this.held.push(Buffer.from(bytes));
    this.heldBytes += bytes.length;
    this.client.output.enforceLimits(this.heldBytes);
  }

  startStreaming(): void {
    const { held } = this;
    this.state = ReplicaState.Streaming;
    this.held = [];
    this.heldBytes = 0;
    for (const bytes of held) this.send(bytes);
  }

  sendText(text: string): void {
    this.send(Buffer.from(text, 'latin1'));
  }

  /** Resolves when the bytes have left, or never will. The output limits do not count them. */
  transfer(bytes: Buffer, timeoutMs: number): Promise<void> {
    const { client } = this;
    return new Promise((resolve) => {
      const cancel = client.kernel.after(timeoutMs, () => {
        client.kernel.log.warning(`Disconnecting timedout replica (full sync): ${this.name}`);
        client.close();
      });
      client.connection!.stream.write(bytes, () => {
        cancel();
        resolve();
      });
    });
  }

  private send(bytes: Buffer): void {
    const { output } = this.client;
    const sent = output.sendAhead(bytes);
    if (sent === bytes.length) return;
    output.writer.raw(viewOf(bytes), sent, bytes.length - sent);
    output.flush();
  }
}
