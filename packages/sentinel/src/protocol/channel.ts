import type { PlainReply } from '@cinnabar/resp';
import type { Context } from './context.ts';
import type { Address } from './names.ts';

export type ReplyHandler = (reply: PlainReply) => void;

interface Owner {
  opened(channel: Channel): void;
  /** A reply that no request was waiting for. */
  pushed(reply: PlainReply): void;
  lost(channel: Channel): void;
  /** Something has happened that rules may be waiting for. */
  wake(): void;
}

const FIRST_RETRY_MS = 10;
/** Bounds how long a server that has come back goes unnoticed. */
const LAST_RETRY_MS = 250;

/** A connection that is made again whenever it is lost. */
export class Channel {
  /** Each attempt has a new number. Undefined between attempts. */
  connection: number | undefined;
  isOpen = false;
  localIp = '';
  dialledMs = 0;
  private retryMs = FIRST_RETRY_MS;
  private waiting: (ReplyHandler | undefined)[] = [];

  constructor(
    private readonly context: Context,
    private readonly owner: Owner,
  ) {}

  get pendingCount(): number {
    return this.waiting.length;
  }

  keepOpen({ host, port }: Address, patienceMs: number): void {
    const { context } = this;
    if (this.isOpen) return;
    if (this.connection !== undefined) {
      if (context.isDue(this.dialledMs + patienceMs)) this.close();
      return;
    }
    if (!context.isDue(this.dialledMs + this.retryMs)) return;
    this.dialledMs = context.nowMs;
    this.retryMs = Math.min(2 * this.retryMs, LAST_RETRY_MS);
    this.owner.wake();
    const ip = context.names.refresh(host);
    if (ip === undefined) return;
    this.connection = ++context.lastConnection;
    context.channels.set(this.connection, this);
    context.act({ kind: 'connect', connection: this.connection, ip, port });
  }

  /** The other end works, so if it drops the connection, as every reconfiguration does, it is dialled at once. */
  trust(): void {
    this.retryMs = FIRST_RETRY_MS;
  }

  /** Only while it is open. `onReply` is never called if the connection is lost first. */
  send(words: readonly string[], onReply?: ReplyHandler): void {
    this.waiting.push(onReply);
    this.context.act({ kind: 'send', connection: this.connection!, words });
  }

  close(): void {
    if (this.connection === undefined) return;
    this.context.act({ kind: 'close', connection: this.connection });
    this.onClosed();
  }

  onOpened(localIp: string): void {
    this.isOpen = true;
    this.localIp = localIp;
    this.owner.opened(this);
    this.owner.wake();
  }

  onReply(reply: PlainReply): void {
    if (this.waiting.length === 0) return this.owner.pushed(reply);
    const handler = this.waiting.shift();
    if (handler === undefined) return;
    handler(reply);
    this.owner.wake();
  }

  onClosed(): void {
    this.context.channels.delete(this.connection!);
    this.connection = undefined;
    this.isOpen = false;
    this.waiting = [];
    this.owner.lost(this);
    this.owner.wake();
  }
}
