import { Block, type BlockPool, copyBytes } from '@cinnabar/bytes';
import { Span } from '@cinnabar/resp';
import type { Command } from '../command/command.ts';
import { Arguments } from './arguments.ts';

/** Each request's spans follow a header of the same size as one. */
const enum Header {
  WordCount,
  FrameStart,
  FrameEnd,
  Words = 4,
}

const USUAL_SPAN_WORDS = 512;

export interface Request {
  readonly command: Command;
  readonly args: Arguments;
}

/**
 * The requests that wait for EXEC: their frames end to end in one block, and their spans in one array. So queueing
 * allocates nothing, and running them parses and hashes nothing again.
 */
export class CommandQueue {
  length = 0;
  bytes = 0;
  /** A request was refused, so EXEC will run none. */
  isSpoiled = false;
  private readonly pool: BlockPool;
  private commands: Command[] = [];
  private block = Block.EMPTY;
  private spans = new Int32Array(USUAL_SPAN_WORDS);
  private spansEnd = 0;

  constructor(pool: BlockPool) {
    this.pool = pool;
  }

  add(command: Command, args: Arguments): void {
    const { bytes: start, spansEnd: header } = this;
    const end = start + args.frameEnd - args.frameStart;
    const spansEnd = header + Header.Words + args.count * Span.Words;
    if (end > this.block.capacity) this.growBlock(end);
    if (spansEnd > this.spans.length) this.growSpans(spansEnd);
    const { spans } = this;
    spans[header + Header.WordCount] = args.count;
    spans[header + Header.FrameStart] = start;
    spans[header + Header.FrameEnd] = end;
    args.copyTo(this.block.view, start, spans, header + Header.Words);
    this.commands[this.length++] = command;
    this.bytes = end;
    this.spansEnd = spansEnd;
  }

  commandAt(index: number): Command {
    return this.commands[index]!;
  }

  /** Points `args` at a request and returns the place of the next. The first one's place is 0. */
  read(place: number, args: Arguments): number {
    const { spans } = this;
    const count = spans[place + Header.WordCount]!;
    const frameStart = spans[place + Header.FrameStart]!;
    args.pointAt(this.block.view, frameStart, spans[place + Header.FrameEnd]!, spans, place + Header.Words, count);
    return place + Header.Words + count * Span.Words;
  }

  /** Each request's `args` are good until the next. */
  *[Symbol.iterator](): IterableIterator<Request> {
    const args = new Arguments();
    for (let index = 0, place = 0; index < this.length; index++) {
      place = this.read(place, args);
      yield { command: this.commandAt(index), args };
    }
  }

  /** Empties the queue for another use, and lets go of what it grew. */
  clear(): void {
    this.pool.give(this.block);
    this.block = Block.EMPTY;
    if (this.spans.length > USUAL_SPAN_WORDS * 32) {
      this.spans = new Int32Array(USUAL_SPAN_WORDS);
      this.commands = [];
    }
    this.length = this.bytes = this.spansEnd = 0;
    this.isSpoiled = false;
  }

  private growBlock(bytes: number): void {
    const block = this.pool.take(Math.max(bytes, Math.min(this.bytes * 2, 2 ** 31 - 1)));
    copyBytes(this.block.view, 0, block.view, 0, this.bytes);
    this.pool.give(this.block);
    this.block = block;
  }

  private growSpans(words: number): void {
    const spans = new Int32Array(Math.max(words, this.spans.length * 2));
    spans.set(this.spans);
    this.spans = spans;
  }
}
