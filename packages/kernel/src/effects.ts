import type { BlockPool } from '@cinnabar/bytes';
import { RespWriter, type Word } from '@cinnabar/resp';
import type { Arguments } from './dispatch/arguments.ts';

/** For an effect that does not depend on the selected database, such as PUBLISH. */
export const ANY_DATABASE = -1;

const MULTI = '*1\r\n$5\r\nMULTI\r\n';
const EXEC = '*1\r\n$4\r\nEXEC\r\n';

export interface EffectConsumer {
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

  /** The consumer gets the units that start from now on. Returns a function that flushes to it and removes it. */
  subscribe(consumer: EffectConsumer): () => void {
    this.restart();
    this.consumers = [...this.consumers, consumer];
    this.isActive = true;
    return () => {
      this.flush();
      this.consumers = this.consumers.filter((other) => other !== consumer);
      this.isActive = this.consumers.length > 0;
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

  endUnit(): void {
    if (this.unitEffects === 0) return;
    if (this.unitEffects > 1) {
      this.writer.insertText(this.unitStart, MULTI);
      this.writer.rawText(EXEC);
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
    for (const consumer of this.consumers) consumer.consume(block.bytes.subarray(0, unitStart));
    this.pool.give(block);
  }

  private beginEffect(database: number): void {
    this.unitEffects++;
    if (database === this.selectedDatabase || database === ANY_DATABASE) return;
    this.selectedDatabase = database;
    this.writer.command(['SELECT', database]);
  }
}
