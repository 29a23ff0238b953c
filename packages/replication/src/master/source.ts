import { Arguments, Audience, type Client, type EffectConsumer, Hook, type Kernel, Pause } from '@cinnabar/kernel';
import { type History, randomId } from '../history.ts';
import { replBacklogTtl, replPingReplicaPeriod } from '../parameters.ts';
import type { Replicas } from './replicas.ts';

/** A master's end of the history: its own effects, with pings and requests for acknowledgement among them. */
export class Source implements EffectConsumer {
  readonly wantsMessages = true;
  /** Effects have been sent on, and the replies that depend on them are about to follow. */
  readonly sent = new Hook();
  private readonly kernel: Kernel;
  private readonly history: History;
  private readonly replicas: Replicas;
  private unsubscribe: (() => void) | undefined;
  /** The history's offset less the effect stream's position. */
  private skew = 0;
  private isAskingForAcks = false;
  private lastPingMs = 0;
  private lastAttendedMs = 0;

  constructor(kernel: Kernel, history: History, replicas: Replicas) {
    this.kernel = kernel;
    this.history = history;
    this.replicas = replicas;
    kernel.everySecond.add(() => this.tend());
  }

  get isOpen(): boolean {
    return this.unsubscribe !== undefined;
  }

  /** Where the history will be once the effects so far are sent. */
  get offset(): number {
    return this.isOpen ? this.kernel.effects.position + this.skew : this.history.offset;
  }

  /** A replica that has got this far has all of the client's writes. */
  offsetOf(client: Client): number {
    return Math.max(0, Math.min(client.lastEffectPosition + this.skew, this.offset));
  }

  /** A server that has never had a replica does not pay for a stream. */
  open(): void {
    const { kernel, history } = this;
    if (this.isOpen) return;
    this.unsubscribe = kernel.effects.subscribe(this);
    // Writes have gone uncounted, so the old position says nothing about the data.
    if (history.backlog === undefined) history.restartAt({ id: randomId(), offset: history.offset });
    this.skew = history.offset - kernel.effects.position;
    this.lastAttendedMs = this.lastPingMs = kernel.nowMs;
  }

  close(): void {
    this.unsubscribe?.();
    this.unsubscribe = undefined;
  }

  consume(effects: Buffer): void {
    this.history.append(effects);
    this.sent.emit();
  }

  /** Has every replica say how far it is. One request at the end of the turn serves all who want to know. */
  askForAcks(): void {
    const { turn } = this.kernel;
    if (this.isAskingForAcks || this.replicas.all.size === 0) return;
    this.isAskingForAcks = true;
    const stopListening = turn.ending.add(() => {
      stopListening();
      this.isAskingForAcks = false;
      this.say('REPLCONF', 'GETACK', '*');
    });
    turn.requestEnd();
  }

  private say(...words: string[]): void {
    this.kernel.effects.addMessage(Arguments.of(words), Audience.Replicas);
    if (this.kernel.dispatcher.suspension === undefined) this.kernel.effects.endUnit();
  }

  private tend(): void {
    const { config, nowMs, log } = this.kernel;
    if (!this.isOpen) return;
    if (this.replicas.all.size === 0) {
      const ttlSeconds = config.get(replBacklogTtl);
      if (ttlSeconds === 0 || nowMs - this.lastAttendedMs <= ttlSeconds * 1000) return;
      log.notice(`Replication backlog freed after ${ttlSeconds} seconds without connected replicas.`);
      this.close();
      return this.history.stopCounting();
    }
    this.lastAttendedMs = nowMs;
    // A failover needs the offset to stand still.
    if (
      nowMs - this.lastPingMs < config.get(replPingReplicaPeriod) * 1000 ||
      this.kernel.get(Pause).isOnFor('failover')
    )
      return;
    this.lastPingMs = nowMs;
    this.say('ping');
  }
}
