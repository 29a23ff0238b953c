/**
 * Splits a client's bytes into a batch of requests, without copying them: the result is offsets into the input.
 * Nothing is reserved for a declared length, so a request costs memory only as its bytes arrive.
 */
import { bufferOn, parseInt64, Slice, splitArguments } from '@cinnabar/bytes';
import { RespWriter } from './writer.ts';

export const MOST_BATCHED_REQUESTS = 64;

/** The words of one argument in `spans`. The parser sets its hash to 0, which stands for "not known". */
export const enum Span {
  Start,
  Length,
  Hash,
  /** One more than is used, so that counting arguments is a shift. */
  Words = 4,
}

const LONGEST_LINE = 65536;
const LARGEST_DECLARED = 2 ** 31 - 1;
/** In place of a declared length that is not a number, or is too large. */
const INVALID = -2;
const MOST_UNAUTHENTICATED_ARGUMENTS = 10;
const LONGEST_UNAUTHENTICATED_BULK = 16384;
const USUAL_SPAN_WORDS = 1024 * Span.Words;
/** "$0\r\n\r\n" */
const SHORTEST_BULK = 6;

const ASTERISK = 0x2a;
const DOLLAR = 0x24;
const CR = 0x0d;
const LF = 0x0a;
const CRLF = 0x0a0d;
const ZERO = 0x30;
/** In place of an offset: the request is incomplete, or `error` is set. */
const STOPPED = -1;

/** What the parser knows of one client. */
export class RequestSource {
  longestBulk = LARGEST_DECLARED;
  /** Anyone can connect, so until a client logs in it may send only small requests. */
  isUnauthenticated = false;
  /** How long the unfinished request is at least. Parsing it any sooner would learn nothing. */
  neededBytes = 0;
  /** How far the unfinished request has been checked, so that a long one is not read again for each packet. */
  checkedBytes = 0;
  argumentsLeft = 0;
}

export class RequestParser {
  /** How many requests the batch holds. */
  count = 0;
  /** What `spans` and `frameStarts` point into: the input, or the RESP form of inline requests. */
  view: DataView = new Slice().view;
  spans = new Int32Array(USUAL_SPAN_WORDS);
  /** For each request, where its arguments start in `spans`; one more gives the end of the last. */
  readonly firstSpans = new Int32Array(MOST_BATCHED_REQUESTS + 1);
  readonly frameStarts = new Int32Array(MOST_BATCHED_REQUESTS);
  readonly frameEnds = new Int32Array(MOST_BATCHED_REQUESTS);
  /** For each request, where it starts in the input; one more gives where the next batch starts. */
  readonly inputStarts = new Int32Array(MOST_BATCHED_REQUESTS + 1);
  /** Why the input is malformed. Set only with an empty batch, so that the requests before the fault run first. */
  error: string | undefined;

  private source = new RequestSource();
  /** The value of the header that `readHeader` last passed: INVALID, -1 if negative, or a length. */
  private declared = 0;
  private stoppedAt = 0;
  private stoppedArgumentsLeft = 0;
  private neededEnd = 0;
  private readonly inlineFrames = new RespWriter();

  /** Replaces the batch with the requests from `start` on. After an empty batch, wait for more input. */
  parse(view: DataView, start: number, end: number, source: RequestSource): void {
    this.source = source;
    this.count = 0;
    this.error = undefined;
    this.inputStarts[0] = start;
    if (source.neededBytes > 0 && !this.hasArrived(view, start, end)) return;
    for (let at = start; this.count === 0 && at < end; at = this.inputStarts[0]) {
      if (view.getUint8(at) === ASTERISK) this.readFrames(view, at, end);
      else this.readInlineRequests(view, at, end);
      if (this.inputStarts[0] === at) break;
    }
    if (this.count > 0) this.error = undefined;
  }

  wordCountOf(request: number): number {
    return (this.firstSpans[request + 1]! - this.firstSpans[request]!) >> 2;
  }

  /** Lets go of what an unusually large batch left behind. */
  release(): void {
    if (this.spans.length > USUAL_SPAN_WORDS) this.spans = new Int32Array(USUAL_SPAN_WORDS);
    this.view = this.inlineFrames.block.view;
  }

  /** Goes on checking the unfinished request at `start`, and says whether it is whole now. */
  private hasArrived(view: DataView, start: number, end: number): boolean {
    const { source } = this;
    if (end - start < source.neededBytes) return false;
    if (this.readArguments(view, start + source.checkedBytes, end, source.argumentsLeft, 0) === STOPPED) {
      this.noteProgress(start);
      return false;
    }
    source.neededBytes = 0;
    return true;
  }

  private noteProgress(requestStart: number): void {
    this.source.checkedBytes = this.stoppedAt - requestStart;
    this.source.argumentsLeft = this.stoppedArgumentsLeft;
    this.source.neededBytes = this.neededEnd - requestStart;
  }

  private readFrames(view: DataView, start: number, end: number): void {
    this.view = view;
    let at = start;
    while (at < end && this.count < MOST_BATCHED_REQUESTS && view.getUint8(at) === ASTERISK) {
      at = this.readFrame(view, at, end);
      if (at === STOPPED) return;
      this.inputStarts[this.count] = at;
    }
  }

  /** Adds the request at `start` to the batch, unless it is empty, and returns where it ends. */
  private readFrame(view: DataView, start: number, end: number): number {
    const first = this.readHeader(view, start, end, ASTERISK);
    if (first === STOPPED) return STOPPED;
    const { declared, count } = this;
    if (declared === INVALID) return this.fail('invalid multibulk length');
    if (declared <= 0) return first;
    if (declared > MOST_UNAUTHENTICATED_ARGUMENTS && this.source.isUnauthenticated) {
      return this.fail('unauthenticated multibulk length');
    }
    const firstSpan = this.firstSpans[count]!;
    const next = this.readArguments(view, first, end, declared, firstSpan);
    if (next === STOPPED) {
      if (count === 0) this.noteProgress(start);
      return STOPPED;
    }
    this.frameStarts[count] = start;
    this.frameEnds[count] = next;
    this.firstSpans[count + 1] = firstSpan + declared * Span.Words;
    this.count = count + 1;
    return next;
  }

  private readArguments(view: DataView, start: number, end: number, count: number, firstSpan: number): number {
    if (firstSpan + count * Span.Words > this.spans.length) {
      this.growSpans(firstSpan, Math.min(count, Math.ceil((end - start) / SHORTEST_BULK)));
    }
    const { spans } = this;
    // The `| 0`s spare V8 from checking for overflow and from boxing: offsets are far below 2^31.
    let at = start | 0;
    for (let left = count | 0, span = firstSpan | 0; left > 0; left = (left - 1) | 0, span = (span + Span.Words) | 0) {
      const body = this.readHeader(view, at, end, DOLLAR);
      if (body === STOPPED) return this.stop(at, left, end + 1);
      const length = this.declared;
      if (length >>> 0 > LONGEST_UNAUTHENTICATED_BULK) {
        if (length < 0 || length > this.source.longestBulk) return this.fail('invalid bulk length');
        if (this.source.isUnauthenticated) return this.fail('unauthenticated bulk length');
      }
      if (length > ((end - body - 2) | 0)) return this.stop(at, left, body + length + 2);
      at = (body + length + 2) | 0;
      if (view.getUint16((at - 2) | 0, true) !== CRLF) return this.fail('invalid CRLF in request');
      spans[(span + Span.Hash) | 0] = 0;
      spans[(span + Span.Length) | 0] = length;
      spans[span + Span.Start] = body;
    }
    return at;
  }

  /** Reads the number after `marker` at `at` into `declared`, and returns where the next line starts. */
  private readHeader(view: DataView, at: number, end: number, marker: number): number {
    if (((at + 5) | 0) <= end) {
      // Nearly every header has one or two digits, and one load fetches them with the marker and the CR.
      const word = view.getInt32(at, true);
      const first = ((word >> 8) & 0xff) - ZERO;
      if ((word & 0xffff00ff) === ((CRLF << 16) | marker) && first >>> 0 <= 9) {
        this.declared = first;
        return (at + 4) | 0;
      }
      const second = ((word >> 16) & 0xff) - ZERO;
      const hasTwoDigits = (word & 0xff0000ff) === ((CR << 24) | marker) && (first - 1) >>> 0 <= 8 && second >>> 0 <= 9;
      if (hasTwoDigits && view.getUint8((at + 4) | 0) === LF) {
        this.declared = first * 10 + second;
        return (at + 5) | 0;
      }
    }
    return this.readAnyHeader(view, at, end, marker) | 0;
  }

  private readAnyHeader(view: DataView, at: number, end: number, marker: number): number {
    if (at === end) return STOPPED;
    if (view.getUint8(at) !== marker) return this.fail(`expected '$', got '${String.fromCharCode(view.getUint8(at))}'`);
    const searchEnd = Math.min(end, at + LONGEST_LINE + 1);
    let lineEnd = at + 1;
    while (lineEnd < searchEnd && view.getUint8(lineEnd) !== CR) lineEnd++;
    if (lineEnd - at > LONGEST_LINE) return this.fail(`too big ${marker === DOLLAR ? 'bulk' : 'mbulk'} count string`);
    if (lineEnd + 2 > end) return STOPPED;
    const value = parseInt64(new Slice().set(view, at + 1, lineEnd - at - 1));
    const isValid = value !== undefined && value <= LARGEST_DECLARED && view.getUint8(lineEnd + 1) === LF;
    this.declared = isValid ? Math.max(Number(value), -1) | 0 : INVALID;
    return lineEnd + 2;
  }

  /** Rewrites lines of words as RESP, so that everything downstream sees one form. */
  private readInlineRequests(view: DataView, start: number, end: number): void {
    const input = bufferOn(view, 0, end);
    const frames = this.inlineFrames;
    frames.length = 0;
    for (let at = start; at < end && frames.length < LONGEST_LINE && this.count < MOST_BATCHED_REQUESTS; ) {
      if (input[at] === ASTERISK) break;
      const lineEnd = input.indexOf(LF, at);
      if ((lineEnd === -1 ? end : lineEnd) - at > LONGEST_LINE) this.fail('too big inline request');
      if (lineEnd === -1 || this.error !== undefined) break;
      const words = splitArguments(input.toString('latin1', at, lineEnd));
      if (words === undefined) this.fail('unbalanced quotes in request');
      if (words === undefined || !this.addInlineRequest(words)) break;
      at = lineEnd + 1;
      this.inputStarts[this.count] = at;
    }
    this.view = frames.block.view;
  }

  private addInlineRequest(words: string[]): boolean {
    const frames = this.inlineFrames;
    const frameStart = frames.length;
    frames.command(words);
    return this.readFrame(frames.block.view, frameStart, frames.length) !== STOPPED;
  }

  private growSpans(firstSpan: number, count: number): void {
    const needed = firstSpan + count * Span.Words;
    if (needed <= this.spans.length) return;
    const spans = new Int32Array(Math.max(needed, this.spans.length * 2));
    spans.set(this.spans.subarray(0, firstSpan));
    this.spans = spans;
  }

  private stop(at: number, argumentsLeft: number, neededEnd: number): number {
    this.stoppedAt = at;
    this.stoppedArgumentsLeft = argumentsLeft;
    this.neededEnd = neededEnd;
    return STOPPED;
  }

  private fail(cause: string): number {
    this.error = cause;
    return STOPPED;
  }
}
