import type { Reply, Word } from '@cinnabar/resp';
import type { Client } from '../clients/client.ts';
import type { Command } from '../command/command.ts';
import type { Flag } from '../command/declaration.ts';
import { Audience } from '../effects.ts';
import type { ReplyError } from '../errors.ts';
import type { Kernel } from '../kernel.ts';
import { Arguments } from './arguments.ts';
import type { CommandQueue, Request } from './command-queue.ts';

const DECLARABLE_FLAGS: readonly Flag[] = ['write', 'denyoom', 'stale', 'may_replicate'];

/** The keys that a batch of requests is about to use, as hashes. */
export class KeyHints {
  static readonly CAPACITY = 1024;

  count = 0;
  readonly keyHashes = new Int32Array(KeyHints.CAPACITY);
  /** For each key, the member of its value that will be wanted, or 0. */
  readonly memberHashes = new Int32Array(KeyHints.CAPACITY);
}

/** All that the kernel knows of a database. */
export interface SelectedDatabase {
  readonly index: number;
  prefetch(hints: KeyHints): void;
}

/** Who asked for a command: a client itself, its EXEC, or its script. */
export type Origin = 'client' | 'transaction' | 'script';

/** What a handler is given. It is a frame that is reused: a client has one, and one more for each level of nesting. */
export class Call<Db extends SelectedDatabase = SelectedDatabase> {
  readonly kernel: Kernel;
  readonly client: Client;
  /** The EXEC or script that is running this command. */
  readonly parent: Call | undefined;
  origin: Origin = 'client';
  /** Set by dispatch before any gate or handler sees the call. */
  command!: Command;
  args = new Arguments();
  reply: Reply;
  /** Why the latest command was rejected or failed. Whoever wants to know clears it first. */
  error: ReplyError | undefined;
  /** The handler has said what enters the effect stream, so the request itself does not. */
  hasStatedEffects = false;
  /** The gates, a bit each, that may not refuse this frame's commands: a script that has written must be able to finish. */
  waivedGates = 0;
  /** Who gets the effects of this frame's commands, which a script may narrow. */
  audience = Audience.All;
  /** Whether, in a cluster, this script's commands may use keys of several slots. */
  mayCrossSlots = false;
  /** What TIME has told this script, for which time stands still; 0 until it asks. */
  scriptMicros = 0;
  private child: Call | undefined;

  constructor(kernel: Kernel, client: Client, reply: Reply, parent?: Call) {
    this.kernel = kernel;
    this.client = client;
    this.reply = reply;
    this.parent = parent;
  }

  get db(): Db {
    return this.client.db as Db;
  }

  get canBlock(): boolean {
    return this.parent === undefined && !this.client.isReplaying;
  }

  /** What this call would run, for a gate that judges keys or channels: itself, or for EXEC the queued requests. */
  get requests(): Iterable<Request> {
    return this.queue ?? [this];
  }

  /** Whether the command has the flag, or for EXEC whether any of the queued ones has. */
  anyHas(flag: Flag): boolean {
    if (this.has(flag, this)) return true;
    const { queue } = this;
    if (queue !== undefined) for (const request of queue) if (this.has(flag, request)) return true;
    return false;
  }

  /** Whether the command has the flag, and for EXEC all of the queued ones have too. */
  allHave(flag: Flag): boolean {
    if (!this.has(flag, this)) return false;
    const { queue } = this;
    if (queue !== undefined) for (const request of queue) if (!this.has(flag, request)) return false;
    return true;
  }

  private has(flag: Flag, { command, args }: Request): boolean {
    const { flagsFor } = command;
    const declared =
      flagsFor !== undefined && DECLARABLE_FLAGS.includes(flag) ? flagsFor(this.kernel, args) : undefined;
    return declared === undefined ? command.has(flag) : declared.includes(flag);
  }

  private get queue(): CommandQueue | undefined {
    const { transaction } = this.client;
    return transaction !== undefined && this.command.name === 'exec' ? transaction : undefined;
  }

  /** Whether anything consumes effects, for a handler that would have to work to state them. */
  get isPropagating(): boolean {
    return this.kernel.effects.isActive;
  }

  /**
   * Puts a command in the effect stream in place of the request; call it once for each. Use it when the request is
   * not deterministic, or is not one that both Redis and Valkey execute. With no words, the call has no effects.
   */
  propagate(...words: Word[]): void {
    this.propagateAll(words);
  }

  /** Like `propagate`, for more words than a call can spread. */
  propagateAll(words: readonly Word[]): void {
    if (!this.isPropagating) return;
    this.hasStatedEffects = true;
    if (words.length > 0) this.kernel.effects.add(this.db.index, words, this.audience);
  }

  /** Puts the request in the effect stream even though it changed no key. */
  propagateRequest(): void {
    if (!this.isPropagating) return;
    this.hasStatedEffects = true;
    this.kernel.effects.addRequest(this.db.index, this.args, this.audience);
  }

  /** The frame for the commands that this one runs. Set its `args`, then pass it to `dispatcher.dispatchNested`. */
  nested(origin: Origin, reply: Reply): Call {
    this.child ??= new Call(this.kernel, this.client, reply, this);
    this.child.origin = origin;
    this.child.reply = reply;
    return this.child;
  }
}
