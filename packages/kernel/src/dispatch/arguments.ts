import {
  bufferOn,
  copyBytes,
  type Int64,
  NameTable,
  parseDouble,
  parseInt64,
  Slice,
  toLowerAscii,
  viewOf,
} from '@cinnabar/bytes';
import { RequestParser, RequestSource, RespWriter, Span, type Word } from '@cinnabar/resp';
import { NOT_A_FLOAT, NOT_AN_INTEGER, ReplyError, SYNTAX_ERROR } from '../errors.ts';

/** The first arguments each have a slice that is reused; the rest get a new one each time they are asked for. */
const REUSED_SLICES = 32;
const LONGEST_EXCERPT = 128;
/** Data may be 512 MB, but a word that becomes a string, such as a name or a script, must leave V8 room to quote it. */
const LONGEST_TEXT = 64 * 2 ** 20;
const TOO_LONG_FOR_TEXT = new ReplyError('ERR argument is too long');
const NO_SPANS = new Int32Array(0);
const NO_BYTES = new Slice().view;

/** The options that a command knows, in lower case, for `args.lookUp`. */
export function keywords<const Name extends string>(...names: Name[]): NameTable<Name> {
  return new NameTable(names.map((name) => [name, name]));
}

/**
 * The words of one request, read in place from its RESP frame. Word 0 is the command's name. Like the slices that it
 * gives out, it is good only until the command ends; `clone` it to keep it.
 */
export class Arguments {
  count = 0;
  view = NO_BYTES;
  frameStart = 0;
  frameEnd = 0;
  private spans: Int32Array = NO_SPANS;
  private firstSpan = 0;
  private readonly reused: Slice[] = [];

  /** For a command that comes from code rather than from a socket. */
  static of(words: readonly Word[]): Arguments {
    const frame = new RespWriter();
    frame.command(words);
    const parser = new RequestParser();
    parser.parse(frame.block.view, 0, frame.length, new RequestSource());
    return new Arguments().select(parser, 0);
  }

  /** Points at a request of the parser's batch. */
  select(batch: RequestParser, request: number): this {
    this.readFrom(batch.view, batch.spans);
    this.frameStart = batch.frameStarts[request]!;
    this.frameEnd = batch.frameEnds[request]!;
    this.firstSpan = batch.firstSpans[request]!;
    this.count = batch.wordCountOf(request);
    return this;
  }

  /** Points at a request that `copyTo` has stored. */
  pointAt(
    view: DataView,
    frameStart: number,
    frameEnd: number,
    spans: Int32Array,
    firstSpan: number,
    count: number,
  ): void {
    this.readFrom(view, spans);
    this.frameStart = frameStart;
    this.frameEnd = frameEnd;
    this.firstSpan = firstSpan;
    this.count = count;
  }

  /** Stores the frame in `view` from `at` on, and its spans in `spans` from `firstSpan` on. */
  copyTo(view: DataView, at: number, spans: Int32Array, firstSpan: number): void {
    const { frameStart, spans: ownSpans } = this;
    copyBytes(this.view, frameStart, view, at, this.frameEnd - frameStart);
    for (let i = 0; i < this.count; i++) {
      const from = this.spanAt(i);
      const to = firstSpan + i * Span.Words;
      spans[to + Span.Start] = ownSpans[from + Span.Start]! - frameStart + at;
      spans[to + Span.Length] = ownSpans[from + Span.Length]!;
      spans[to + Span.Hash] = ownSpans[from + Span.Hash]!;
    }
  }

  at(index: number): Slice {
    const { spans } = this;
    const span = this.spanAt(index);
    const slice = index < this.reused.length ? this.reused[index]! : this.newSlice(index);
    slice.view = this.view;
    slice.start = spans[span + Span.Start]!;
    slice.length = spans[span + Span.Length]!;
    slice.knownHash = spans[span + Span.Hash]!;
    return slice;
  }

  /** One byte a character. */
  text(index: number): string {
    const slice = this.at(index);
    if (slice.length > LONGEST_TEXT) throw TOO_LONG_FOR_TEXT;
    return slice.toString();
  }

  /** The words from `first` on, as text. */
  texts(first: number): string[] {
    return Array.from({ length: this.count - first }, (_, i) => this.text(first + i));
  }

  /** The words from `first` on. */
  slices(first: number): Slice[] {
    return Array.from({ length: this.count - first }, (_, i) => this.at(first + i));
  }

  /** The start of a word, for quoting in an error. As in Redis, it ends at a zero byte. */
  excerpt(index: number): string {
    const { view, start, length } = this.at(index);
    return bufferOn(view, start, Math.min(length, LONGEST_EXCERPT)).toString('latin1').split('\0', 1)[0]!;
  }

  /** Whether the word is there and is `keyword`, which is in lower case, in any letter case. */
  is(index: number, keyword: string): boolean {
    if (index >= this.count) return false;
    const { view, start, length } = this.at(index);
    if (length !== keyword.length) return false;
    for (let i = 0; i < length; i++) if (toLowerAscii(view.getUint8(start + i)) !== keyword.charCodeAt(i)) return false;
    return true;
  }

  /** What the word names in `table`, in any letter case. */
  lookUp<Value>(index: number, table: NameTable<Value>): Value | undefined {
    const span = this.spanAt(index);
    return table.find(this.view, this.spans[span + Span.Start]!, this.spans[span + Span.Length]!);
  }

  /** A word that must be ON or OFF. */
  isOn(index: number): boolean {
    if (this.is(index, 'on')) return true;
    if (this.is(index, 'off')) return false;
    throw SYNTAX_ERROR;
  }

  int64(index: number, error = NOT_AN_INTEGER): Int64 {
    const value = parseInt64(this.at(index));
    if (value === undefined) throw error;
    return value;
  }

  /** Any 64-bit integer, rounded if it is beyond 2^53: for counts and positions, where that cannot matter. */
  integer(index: number, error = NOT_AN_INTEGER): number {
    const value = this.int64(index, error);
    return typeof value === 'number' ? value : Number(value);
  }

  /** Like `integer`, within inclusive bounds. `error` replaces both of Redis's usual errors. */
  integerIn(index: number, min: Int64, max: Int64, error?: ReplyError): number {
    const value = this.int64(index, error);
    // A bigint bound is beyond every number, and comparing with one is slow.
    if (typeof value === 'number') {
      if ((typeof min === 'bigint' || value >= min) && (typeof max === 'bigint' || value <= max)) return value;
    } else if (value >= min && value <= max) return Number(value);
    throw error ?? new ReplyError(`ERR value is out of range, value must between ${min} and ${max}`);
  }

  double(index: number, error = NOT_A_FLOAT): number {
    const value = parseDouble(this.at(index));
    if (Number.isNaN(value)) throw error;
    return value;
  }

  clone(): Arguments {
    return new Arguments().copyFrom(this);
  }

  /** Copies the request out of the read buffer. Slices that were given out before are not updated. */
  keep(): void {
    this.copyFrom(this);
  }

  /** Replaces the command's name, in a copy of the request. */
  rename(name: string): void {
    this.copyFrom(Arguments.of([name, ...this.slices(1)]));
  }

  /** Lets go of the request's memory. */
  release(): void {
    this.view = NO_BYTES;
    this.spans = NO_SPANS;
    for (const slice of this.reused) slice.view = NO_BYTES;
  }

  private copyFrom(source: Arguments): this {
    const view = viewOf(Buffer.allocUnsafe(source.frameEnd - source.frameStart));
    const spans = new Int32Array(source.count * Span.Words);
    source.copyTo(view, 0, spans, 0);
    this.pointAt(view, 0, view.byteLength, spans, 0, source.count);
    return this;
  }

  /** Storing an object costs more than comparing it, and these seldom change. */
  private readFrom(view: DataView, spans: Int32Array): void {
    if (this.view !== view) this.view = view;
    if (this.spans !== spans) this.spans = spans;
  }

  private spanAt(index: number): number {
    return (this.firstSpan + index * Span.Words) | 0;
  }

  private newSlice(index: number): Slice {
    if (index >= REUSED_SLICES) return new Slice();
    while (this.reused.length <= index) this.reused.push(new Slice());
    return this.reused[index]!;
  }
}
