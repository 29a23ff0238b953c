import { Block, toLowerAscii } from '@cinnabar/bytes';
import { RequestParser, RequestSource, Span } from '@cinnabar/resp';
import type { DiskFile } from '../disk.ts';

const BLOCK_BYTES = 2 ** 18;
const LONGEST_ANNOTATION = 2 ** 16;
const LONGEST_COMMAND = 2 ** 31 - 1;
const ASTERISK = 0x2a;
const HASH_SIGN = 0x23;
const LF = 0x0a;
const CRLF = 0x0a0d;

/** Whole commands, good until the next piece is asked for, or one line that starts with `#`, without that. */
export type Piece =
  | { readonly offset: number; readonly view: DataView; readonly start: number; readonly end: number }
  | { readonly offset: number; readonly annotation: string };

/** Why a file does not end after a whole command or transaction. */
export interface Flaw {
  /** It is only cut short, as a crash leaves it. */
  readonly isTorn: boolean;
  readonly offset: number;
  readonly cause: string;
}

/** Whether the file starts with a snapshot, which commands may follow. */
export function startsWithRdb(file: DiskFile): boolean {
  const magic = Buffer.alloc(Math.min(file.size, 'VALKEY'.length));
  file.read(magic, 0);
  return /^(REDIS|VALKEY)/.test(magic.toString('latin1'));
}

/** Cuts a log of commands into pieces, more strictly than a client's input is read, and finds where it goes wrong. */
export class AofScanner {
  /** Set once `next` has given undefined, unless the file is sound. */
  flaw: Flaw | undefined;
  /** Where the last whole command outside a transaction ends. */
  wholeOffset: number;
  private readonly file: DiskFile;
  private readonly parser = new RequestParser();
  private readonly source = new RequestSource();
  private block = Block.EMPTY;
  private blockOffset: number;
  private at = 0;
  private end = 0;
  private isInTransaction = false;

  constructor(file: DiskFile, start: number) {
    this.file = file;
    this.blockOffset = this.wholeOffset = start;
  }

  get offset(): number {
    return this.blockOffset + this.at;
  }

  next(): Piece | undefined {
    while (this.flaw === undefined) {
      const piece = this.at < this.end ? this.readPiece() : undefined;
      if (piece !== undefined) return piece;
      if (this.flaw === undefined && !this.refill()) break;
    }
    if (this.flaw === undefined && this.wholeOffset < this.file.size) {
      const cause = this.offset < this.file.size ? 'the last command is cut short' : 'a MULTI has no EXEC';
      this.flaw = { isTorn: true, offset: this.wholeOffset, cause };
    }
    return undefined;
  }

  /** Undefined if it needs more bytes, or has found a flaw. */
  private readPiece(): Piece | undefined {
    const { parser, offset, at: start } = this;
    const { view } = this.block;
    const first = view.getUint8(start);
    if (first === HASH_SIGN) return this.readAnnotation();
    if (first !== ASTERISK) return this.damaged(`expected '*', got the byte ${first}`);
    parser.parse(view, start, this.end, this.source);
    if (parser.error !== undefined) return this.damaged(parser.error);
    if (parser.inputStarts[0] !== start) return this.damaged('a command has no words');
    for (let request = 0; request < parser.count && this.accept(request); request++) {
      this.at = parser.frameEnds[request]!;
      if (!this.isInTransaction) this.wholeOffset = this.offset;
    }
    return this.at === start ? undefined : { offset, view, start, end: this.at };
  }

  private accept(request: number): boolean {
    const { spans, view, firstSpans, frameStarts } = this.parser;
    const first = firstSpans[request]!;
    if (frameStarts[request] !== this.at) this.damaged('a command has no words');
    for (let span = first; span < firstSpans[request + 1]!; span += Span.Words) {
      if (view.getUint16(spans[span + Span.Start]! + spans[span + Span.Length]!, true) !== CRLF)
        this.damaged('a word is not as long as it says');
    }
    if (this.isWord(first, 'multi')) {
      if (this.isInTransaction) this.damaged('a MULTI is inside another');
      this.isInTransaction = true;
    } else if (this.isWord(first, 'exec')) {
      if (!this.isInTransaction) this.damaged('an EXEC has no MULTI');
      this.isInTransaction = false;
    }
    return this.flaw === undefined;
  }

  private isWord(span: number, word: string): boolean {
    const { spans, view } = this.parser;
    if (spans[span + Span.Length] !== word.length) return false;
    const start = spans[span + Span.Start]!;
    for (let i = 0; i < word.length; i++)
      if (toLowerAscii(view.getUint8(start + i)) !== word.charCodeAt(i)) return false;
    return true;
  }

  private readAnnotation(): Piece | undefined {
    const { offset } = this;
    const line = this.block.bytes.subarray(this.at, Math.min(this.end, this.at + LONGEST_ANNOTATION));
    const length = line.indexOf(LF) + 1;
    if (length === 0) return line.length < LONGEST_ANNOTATION ? undefined : this.damaged('an annotation has no end');
    const annotation = line.toString('latin1', 1, length).trimEnd();
    if (/^\d+$/.test(annotation)) return this.damaged("expected '*', got '#'");
    this.at += length;
    if (!this.isInTransaction) this.wholeOffset = this.offset;
    return { offset, annotation };
  }

  /** Returns false if the file does not hold what the unfinished piece needs. */
  private refill(): boolean {
    const { block: old, offset } = this;
    const kept = this.end - this.at;
    const left = this.file.size - offset;
    const needed = Math.max(this.source.neededBytes, kept + 1);
    if (needed > left) return false;
    if (needed > LONGEST_COMMAND) return this.damaged('a command is longer than 2 GB') ?? false;
    const length = Math.min(left, LONGEST_COMMAND, Math.max(needed, 2 * kept) + BLOCK_BYTES);
    if (length > old.capacity) this.block = new Block(Math.max(length, 2 * BLOCK_BYTES));
    old.bytes.copy(this.block.bytes, 0, this.at, this.end);
    this.file.read(this.block.bytes.subarray(kept, length), offset + kept);
    this.blockOffset = offset;
    this.at = 0;
    this.end = length;
    return true;
  }

  private damaged(cause: string): undefined {
    this.flaw ??= { isTorn: false, offset: this.offset, cause };
  }
}
