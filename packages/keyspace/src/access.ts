/**
 * Each entry's 24-bit access stamp, as in Redis: the second of its last use or, under an LFU policy, the minute of its
 * last use (16 bits) and a counter that grows with the logarithm of its uses (8 bits).
 */
import type { Client, Kernel } from '@cinnabar/kernel';
import type { Arena, Pointer } from '@cinnabar/structures';
import { setStamp, stampOf } from './entry.ts';
import { lfuDecayTime, lfuLogFactor, maxmemoryPolicy } from './eviction/parameters.ts';

const SECONDS_MASK = 0xffffff;
const MINUTES_MASK = 0xffff;
export const HIGHEST_FREQUENCY = 255;
/** A new key starts above zero, or it would be evicted before it had a chance to be used. */
const FIRST_FREQUENCY = 5;

export class Access {
  countsFrequency = false;
  private readonly kernel: Kernel;
  private readonly arena: Arena;
  /** CLIENT NO-TOUCH. */
  private readonly tracelessClients = new Set<Client>();
  /** Every use just stores the time. */
  private isPlain = true;
  private seconds = 0;
  private minutes = 0;
  private logFactor = 0;
  private decayMinutes = 0;

  constructor(kernel: Kernel, arena: Arena) {
    const { config } = kernel;
    this.kernel = kernel;
    this.arena = arena;
    this.readClock();
    kernel.everyTick.add(() => this.readClock());
    kernel.clients.released.add((client) => this.setTraceless(client, false));
    kernel.clients.described.add((client, fields) => {
      if (this.tracelessClients.has(client)) fields.flags += 'T';
    });
    config.watchAll([maxmemoryPolicy, lfuLogFactor, lfuDecayTime], () => {
      this.countsFrequency = config.get(maxmemoryPolicy).endsWith('lfu');
      this.logFactor = config.get(lfuLogFactor);
      this.decayMinutes = config.get(lfuDecayTime);
      this.updateIsPlain();
    });
  }

  setTraceless(client: Client, isTraceless: boolean): void {
    if (isTraceless) this.tracelessClients.add(client);
    else this.tracelessClients.delete(client);
    this.updateIsPlain();
  }

  initialize(entry: Pointer): void {
    if (this.countsFrequency) this.setFrequency(entry, FIRST_FREQUENCY);
    else setStamp(this.arena, entry, this.seconds);
  }

  /** Notes a use, unless the client has asked to leave no trace. */
  touch(entry: Pointer): void {
    if (this.isPlain) setStamp(this.arena, entry, this.seconds);
    else if (!this.tracelessClients.has(this.kernel.dispatcher.currentClient!)) this.use(entry);
  }

  use(entry: Pointer): void {
    if (!this.countsFrequency) return setStamp(this.arena, entry, this.seconds);
    const frequency = this.frequency(entry);
    const odds = Math.max(0, frequency - FIRST_FREQUENCY) * this.logFactor + 1;
    this.setFrequency(entry, Math.random() * odds < 1 ? Math.min(frequency + 1, HIGHEST_FREQUENCY) : frequency);
  }

  idleSeconds(entry: Pointer): number {
    return (this.seconds - stampOf(this.arena, entry)) & SECONDS_MASK;
  }

  setIdleSeconds(entry: Pointer, seconds: number): void {
    if (!this.countsFrequency)
      setStamp(this.arena, entry, (this.seconds - Math.min(seconds, SECONDS_MASK)) & SECONDS_MASK);
  }

  /** The counter, less what it has decayed since the last use. */
  frequency(entry: Pointer): number {
    const stamp = stampOf(this.arena, entry);
    const idleMinutes = (this.minutes - (stamp >> 8)) & MINUTES_MASK;
    const decay = this.decayMinutes === 0 ? 0 : (idleMinutes / this.decayMinutes) | 0;
    return Math.max(0, (stamp & HIGHEST_FREQUENCY) - decay);
  }

  setFrequency(entry: Pointer, frequency: number): void {
    if (this.countsFrequency) setStamp(this.arena, entry, (this.minutes << 8) | frequency);
  }

  private updateIsPlain(): void {
    this.isPlain = !this.countsFrequency && this.tracelessClients.size === 0;
  }

  private readClock(): void {
    this.seconds = (this.kernel.nowMs / 1000) & SECONDS_MASK;
    this.minutes = (this.kernel.nowMs / 60_000) & MINUTES_MASK;
  }
}
