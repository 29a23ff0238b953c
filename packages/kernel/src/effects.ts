import type { BlockPool } from '@cinnabar/bytes';
import { RespWriter, type Word } from '@cinnabar/resp';
import type { Arguments } from './dispatch/arguments.ts';

/** For an effect that does not depend on the selected database, such as PUBLISH. */
export const ANY_DATABASE = -1;

const MULTI = '*1\r\n$5\r\nMULTI\r\n';
const EXEC = '*1\r\n$4\r\nEXEC\r\n';

export interface EffectConsumer {
  /** It also gets published messages, which replicas pass to their subscribers but a log has no use for. */
  readonly wantsMessages?: boolean;
  /** Whole units, in order, before any reply that depends on them is sent. The bytes are good until this returns. */
  consume(effects: Buffer): void;
}

/**
 * What has happened to the data, as commands that would do it again: the one stream that the AOF and replicas
 * consume. The effects of one atomic unit, such as an EXEC or a script, are wrapped in MULTI and EXEC.
 */
export class EffectStream {
  /** Whether anything consumes the stream. If not, nothing is written to it. */
  isActive = false;
  /** How many changes have been made to the data. A write that leaves it alone has no effect. */
  changeCount = 0;
  private consumers: EffectConsumer[] = [];
  private carriesMessages = false;
  /** Where each message in the writer starts and ends. */
  private messageBounds: number[] = [];
  private readonly writer: RespWriter;
  private readonly pool: BlockPool;
  private selectedDatabase = ANY_DATABASE;
  private unitStart = 0;
  private unitEffects = 0;

  /** `onFirstEffect` must arrange for `flush` to be called. */
  constructor(pool: BlockPool, onFirstEffect: () => void) {
    this.pool = pool;
    this.writer = new RespWriter((writer, bytes) => {
      onFirstEffect();
      pool.give(writer.moveTo(pool.take(Math.max(writer.length * 2, writer.length + bytes))));
    });
  }

  /** How much is waiting for the next flush. */
  get pendingBytes(): number {
    return this.writer.length;
  }

  /**
   * The consumer gets the units that start from now on; with `isFirst`, before the others do. Returns a function that
   * flushes to it and removes it.
   */
  subscribe(consumer: EffectConsumer, { isFirst = false } = {}): () => void {
    this.restart();
    this.setConsumers(isFirst ? [consumer, ...this.consumers] : [...this.consumers, consumer]);
    return () => {
      this.flush();
      this.setConsumers(this.consumers.filter((other) => other !== consumer));
    };
  }

  /** Marks a point from which the stream can be read on its own, as a new file or a new replica needs. */
  restart(): void {
    this.flush();
    this.selectedDatabase = ANY_DATABASE;
  }

  add(database: number, words: readonly Word[]): void {
    if (!this.isActive) return;
    this.beginEffect(database);
    this.writer.command(words);
  }

  addRequest(database: number, args: Arguments): void {
    if (!this.isActive) return;
    this.beginEffect(database);
    this.writer.raw(args.view, args.frameStart, args.frameEnd - args.frameStart);
  }

  /** Adds a PUBLISH, for the consumers that want messages. */
  addMessage(args: Arguments): void {
    if (!this.carriesMessages) return;
    const start = this.writer.length;
    this.addRequest(ANY_DATABASE, args);
    this.messageBounds.push(start, this.writer.length);
  }

  endUnit(): void {
    if (this.unitEffects === 0) return;
    if (this.unitEffects > 1) {
      this.writer.insertText(this.unitStart, MULTI);
      this.writer.rawText(EXEC);
      const bounds = this.messageBounds;
      for (let i = bounds.length - 2; i >= 0 && bounds[i]! >= this.unitStart; i -= 2) {
        bounds[i]! += MULTI.length;
        bounds[i + 1]! += MULTI.length;
      }
    }
    this.unitEffects = 0;
    this.unitStart = this.writer.length;
  }

  /** Hands over the units that have ended. One that is still open, as when a script is suspended, stays. */
  flush(): void {
    const { writer, unitStart } = this;
    if (unitStart === 0) return;
    const openBytes = writer.length - unitStart;
    const block = writer.detach();
    this.unitStart = 0;
    if (openBytes > 0) writer.raw(block.view, unitStart, openBytes);
    const effects = block.bytes.subarray(0, unitStart);
    const bounds = this.takeMessageBounds(unitStart);
    for (const consumer of this.consumers) {
      const wanted = bounds.length === 0 || consumer.wantsMessages ? effects : without(effects, bounds);
      if (wanted.length > 0) consumer.consume(wanted);
    }
    this.pool.give(block);
  }

  private setConsumers(consumers: EffectConsumer[]): void {
    this.consumers = consumers;
    this.isActive = consumers.length > 0;
    this.carriesMessages = consumers.some((consumer) => consumer.wantsMessages);
  }

  /** Returns the bounds up to `end`, and makes the rest count from there. */
  private takeMessageBounds(end: number): readonly number[] {
    const bounds = this.messageBounds;
    if (bounds.length === 0) return bounds;
    let count = bounds.length;
    while (count > 0 && bounds[count - 2]! >= end) count -= 2;
    this.messageBounds = bounds.splice(count).map((bound) => bound - end);
    return bounds;
  }

  private beginEffect(database: number): void {
    this.unitEffects++;
    if (database === this.selectedDatabase || database === ANY_DATABASE) return;
    this.selectedDatabase = database;
    this.writer.command(['SELECT', database]);
  }
}

/** `bytes` less the ranges that `bounds` gives in pairs. */
function without(bytes: Buffer, bounds: readonly number[]): Buffer {
  const kept: Buffer[] = [];
  for (let i = 0; i <= bounds.length; i += 2) kept.push(bytes.subarray(bounds[i - 1], bounds[i]));
  return Buffer.concat(kept);
}
