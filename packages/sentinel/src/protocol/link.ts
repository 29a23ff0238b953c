import { type PlainReply, ServerError } from '@cinnabar/resp';
import { Channel } from './channel.ts';
import type { Context } from './context.ts';
import type { Group } from './group.ts';
import type { Address } from './names.ts';

export const HELLO_CHANNEL = '__sentinel__:hello';

/** The last is a master that has stood down, which can still be made a replica. */
const SIGNS_OF_LIFE = new Set(['PONG', 'LOADING', 'MASTERDOWN', 'READONLY']);
/** Routine requests stop at this many without a reply, for each master that the link serves. */
const MOST_PENDING = 100;
const SHORTEST_DIAL_MS = 1000;
const LONGEST_DIAL_MS = 5000;

interface Manner {
  /** The name under which the other end knows a command. */
  rename(command: string): string;
  credentials(): readonly [user: string, password: string];
  /** Given for a server, whose hello messages need a second connection. */
  hear?(hello: string): void;
}

/** The connections to one process, and whether it answers PING. */
export class Link {
  readonly groups = new Set<Group>();
  readonly commands: Channel;
  /** Since the first PING that has had no good reply, or since the connection was lost. */
  silentSinceMs: number | undefined;
  lastReplyMs: number;
  lastGoodReplyMs: number;
  /** The first word of the last reply to PING on this connection. */
  lastAnswer = '';
  private readonly hellos: Channel | undefined;
  private isSubscribed = false;
  private lastHelloMs = 0;
  private isPinging = false;
  private lastPingMs = 0;

  constructor(
    private readonly context: Context,
    readonly address: Address,
    private readonly manner: Manner,
  ) {
    this.commands = new Channel(context, this);
    this.hellos = manner.hear && new Channel(context, this);
    this.silentSinceMs = this.lastReplyMs = this.lastGoodReplyMs = context.nowMs;
  }

  get isConnected(): boolean {
    return this.commands.isOpen && (this.hellos === undefined || this.isSubscribed);
  }

  get hasRoom(): boolean {
    return this.commands.isOpen && this.commands.pendingCount < MOST_PENDING * this.groups.size;
  }

  send([command, ...rest]: readonly string[], onReply?: (reply: PlainReply) => void, channel = this.commands): void {
    channel.send([this.manner.rename(command!), ...rest], onReply);
  }

  tend(pingPeriodMs: number, downAfterMs: number): void {
    const { context, commands, hellos, silentSinceMs } = this;
    const dialMs = Math.min(Math.max(downAfterMs / 2, SHORTEST_DIAL_MS), LONGEST_DIAL_MS);
    if (silentSinceMs !== undefined)
      this.replaceAt(commands, Math.max(silentSinceMs, this.lastReplyMs) + downAfterMs / 2);
    if (hellos !== undefined) this.replaceAt(hellos, this.lastHelloMs + 3 * context.timing['publish-period']);
    // First, so that this sentinel is likely to be listening when the others answer its first hello.
    hellos?.keepOpen(this.address, dialMs);
    commands.keepOpen(this.address, dialMs);
    if (commands.isOpen && !this.isPinging && context.isDue(this.lastPingMs + pingPeriodMs)) this.ping();
  }

  /** They are made again, if the link is still tended. */
  disconnect(): void {
    this.commands.close();
    this.hellos?.close();
  }

  opened(channel: Channel): void {
    const [user, password] = this.manner.credentials();
    const name = `sentinel-${this.context.id.slice(0, 8)}-${channel === this.commands ? 'cmd' : 'pubsub'}`;
    if (password !== '') this.send(user === '' ? ['AUTH', password] : ['AUTH', user, password], undefined, channel);
    this.send(['CLIENT', 'SETNAME', name], undefined, channel);
    if (channel === this.commands) return this.ping();
    const onReply = (reply: PlainReply): void => {
      if (reply instanceof ServerError) return channel.close();
      this.isSubscribed = true;
      channel.trust();
    };
    this.send(['SUBSCRIBE', HELLO_CHANNEL], onReply, channel);
  }

  pushed(reply: PlainReply): void {
    this.lastHelloMs = this.context.nowMs;
    if (Array.isArray(reply) && reply[0] === 'message' && typeof reply[2] === 'string') this.manner.hear?.(reply[2]);
  }

  lost(channel: Channel): void {
    if (channel !== this.commands) {
      this.isSubscribed = false;
      return;
    }
    this.isPinging = false;
    this.lastAnswer = '';
    this.silentSinceMs ??= this.context.nowMs;
  }

  wake(): void {
    for (const group of this.groups) group.wake();
  }

  /** A connection that has gone quiet may be dead at the other end, where a new one would work. */
  private replaceAt(channel: Channel, atMs: number): void {
    const { context } = this;
    const matureMs = channel.dialledMs + context.timing['min-link-reconnect-period'];
    if (channel.isOpen && context.isDue(Math.max(atMs, matureMs))) channel.close();
  }

  private ping(): void {
    const { context } = this;
    this.isPinging = true;
    this.lastPingMs = context.nowMs;
    this.silentSinceMs ??= context.nowMs;
    this.send(['PING'], (reply) => {
      this.isPinging = false;
      this.lastReplyMs = context.nowMs;
      this.lastAnswer = reply instanceof ServerError ? reply.message.split(' ', 1)[0]! : String(reply);
      if (!SIGNS_OF_LIFE.has(this.lastAnswer)) return;
      this.silentSinceMs = undefined;
      this.lastGoodReplyMs = context.nowMs;
      this.commands.trust();
    });
  }
}
