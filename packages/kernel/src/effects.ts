import { type BlockPool, copyBytes } from '@cinnabar/bytes';
import { RespWriter, type Word } from '@cinnabar/resp';
import type { Arguments } from './dispatch/arguments.ts';
import { LARGEST_BUFFER } from './parameters.ts';

/** For an effect that does not depend on the selected database, such as PUBLISH. */
export const ANY_DATABASE = -1;

const MOST_USUAL_BYTES = 2 ** 18;
const MULTI = '*1\r\n$5\r\nMULTI\r\n';
const EXEC = '*1\r\n$4\r\nEXEC\r\n';

/** Who an effect is for, as a set of bits. The numbers are those of `redis.set_repl`. */
export const enum Audience {
  Nobody,
  Log,
  Replicas,
  All,
}

/** Where in the writer an effect stands that is not for everyone. */
interface NarrowEffect {
  start: number;
  end: number;
  readonly audience: Audience;
}

export interface EffectConsumer {
  /** It feeds replicas, which pass published messages to their subscribers. Any other consumer is a log. */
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
  /** One buffer holds what is pending. Past this much, it must still have room for the longest single effect. */
  mostPendingBytes = 2 ** 30;
  /** Told whether so much is pending that `isFull` is worth asking. */
  onSwell: ((isSwollen: boolean) => void) | undefined;
  private consumers: EffectConsumer[] = [];
  private carriesMessages = false;
  private narrowEffects: NarrowEffect[] = [];
  private readonly writer: RespWriter;
  private readonly pool: BlockPool;
  private selectedDatabase = ANY_DATABASE;
  private unitStart = 0;
  private unitEffects = 0;
  /** What has been flushed, less whatever was written only for the log. */
  private basePosition = 0;
  /** The next turn's effects are likely to be as long as the last's, and growing into that would copy them again. */
  private usualBytes = 0;
  /** See `borrow`. */
  private input: DataView | undefined;
  /** Requests that are adjacent in `input`, and have their place in the writer but have not been copied there. */
  private runStart = 0;
  private runBytes = 0;
  private runAt = 0;

  /** `onFirstEffect` must arrange for `flush` to be called. */
  constructor(pool: BlockPool, onFirstEffect: () => void) {
    this.pool = pool;
    this.writer = new RespWriter((writer, bytes) => {
      onFirstEffect();
      const roomy = Math.min(writer.length * 2, LARGEST_BUFFER);
      const capacity = Math.max(roomy, writer.length + bytes, this.usualBytes);
      this.onSwell?.(capacity > this.mostPendingBytes / 2);
      pool.give(writer.moveTo(pool.take(capacity)));
    });
  }

  /** How much is waiting for the next flush. */
  get pendingBytes(): number {
    return this.writer.length;
  }

  /** How long the stream has become, as replicas see it. */
  get position(): number {
    return this.basePosition + this.writer.length;
  }

  /** Hands over what it can, and says whether the open unit alone leaves no room for another write. */
  isFull(): boolean {
    if (this.pendingBytes > this.mostPendingBytes) this.flush();
    return this.pendingBytes > this.mostPendingBytes;
  }

  get isUnitOpen(): boolean {
    return this.unitEffects > 0;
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

  add(database: number, words: readonly Word[], audience = Audience.All): void {
    if (!this.isActive || audience === Audience.Nobody) return;
    const start = this.beginEffect(database);
    this.writer.command(words);
    if (audience !== Audience.All) this.narrow(start, audience);
  }

  addRequest(database: number, args: Arguments, audience = Audience.All): void {
    if (!this.isActive || audience === Audience.Nobody) return;
    const start = this.beginEffect(database);
    const { view, frameStart } = args;
    const bytes = args.frameEnd - frameStart;
    if (view !== this.input) this.writer.raw(view, frameStart, bytes);
    else {
      if (frameStart !== this.runStart + this.runBytes || start !== this.runAt + this.runBytes) {
        this.copyRun();
        this.runStart = frameStart;
        this.runAt = start;
      }
      this.writer.leave(bytes);
      this.runBytes += bytes;
    }
    if (audience !== Audience.All) this.narrow(start, audience);
  }

  /** The caller will leave `input` as it is until it calls this again, so a pipeline of writes is copied in one piece. */
  borrow(input: DataView | undefined): void {
    this.copyRun();
    this.input = input;
  }

  /** Adds a PUBLISH, for the consumers that want messages. */
  addMessage(args: Arguments, audience: Audience): void {
    if (this.carriesMessages) this.addRequest(ANY_DATABASE, args, audience & Audience.Replicas);
  }

  endUnit(): void {
    if (this.unitEffects === 0) return;
    if (this.unitEffects > 1) {
      this.copyRun();
      this.writer.insertText(this.unitStart, MULTI);
      this.writer.rawText(EXEC);
      this.shiftNarrowEffects(this.unitStart, MULTI.length);
    }
    this.unitEffects = 0;
    this.unitStart = this.writer.length;
  }

  /** Hands over the units that have ended. One that is still open, as when a script is suspended, stays. */
  flush(): void {
    const { writer, unitStart } = this;
    if (unitStart === 0) return;
    this.copyRun();
    const openBytes = writer.length - unitStart;
    const block = writer.detach();
    this.unitStart = 0;
    this.basePosition += unitStart;
    this.usualBytes = Math.min(unitStart, MOST_USUAL_BYTES);
    if (openBytes > 0) writer.raw(block.view, unitStart, openBytes);
    const effects = block.bytes.subarray(0, unitStart);
    const narrow = this.takeNarrowEffects(unitStart);
    for (const consumer of this.consumers) {
      const wanted = narrow.length === 0 ? effects : partFor(consumer, effects, narrow);
      if (wanted.length > 0) consumer.consume(wanted);
    }
    this.pool.give(block);
  }

  private copyRun(): void {
    if (this.runBytes === 0) return;
    copyBytes(this.input!, this.runStart, this.writer.block.view, this.runAt, this.runBytes);
    this.runBytes = 0;
  }

  private setConsumers(consumers: EffectConsumer[]): void {
    this.consumers = consumers;
    this.isActive = consumers.length > 0;
    this.carriesMessages = consumers.some((consumer) => consumer.wantsMessages);
  }

  /** Returns those that stand before `end`, and makes the rest count from there. */
  private takeNarrowEffects(end: number): readonly NarrowEffect[] {
    const all = this.narrowEffects;
    if (all.length === 0) return all;
    this.narrowEffects = all.splice(all.findLastIndex(({ start }) => start < end) + 1);
    this.shiftNarrowEffects(end, -end);
    return all;
  }

  private shiftNarrowEffects(from: number, bytes: number): void {
    const all = this.narrowEffects;
    for (let i = all.length - 1; i >= 0 && all[i]!.start >= from; i--) {
      all[i]!.start += bytes;
      all[i]!.end += bytes;
    }
  }

  private narrow(start: number, audience: Audience): void {
    const end = this.writer.length;
    this.narrowEffects.push({ start, end, audience });
    if (audience === Audience.Log) this.basePosition -= end - start;
  }

  /** Returns where the effect will start. */
  private beginEffect(database: number): number {
    this.unitEffects++;
    if (database !== this.selectedDatabase && database !== ANY_DATABASE) {
      this.selectedDatabase = database;
      this.writer.command(['SELECT', database]);
    }
    return this.writer.length;
  }
}

function partFor({ wantsMessages }: EffectConsumer, effects: Buffer, narrow: readonly NarrowEffect[]): Buffer {
  const omitted = narrow.filter(({ audience }) => audience !== (wantsMessages ? Audience.Replicas : Audience.Log));
  if (omitted.length === 0) return effects;
  const before = omitted.map(({ start }, i) => effects.subarray(omitted[i - 1]?.end ?? 0, start));
  return Buffer.concat([...before, effects.subarray(omitted.at(-1)!.end)]);
}
