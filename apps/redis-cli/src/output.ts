import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { describeError } from './failure.ts';

const STDOUT = 1;
const STDERR = 2;
const MOST_HELD_BYTES = 2 ** 16;
const LONGEST_LOOP_COPY = 64;
/** Room for a length and the longest escape, which is JSON's \u0000. */
const ESCAPE_ROW_BYTES = 8;
const ESCAPED_PIECE_BYTES = 1024;
const SPACE = 0x20;
const ZERO = 0x30;
/** What a shell reports for a program that SIGPIPE ended. */
const CLOSED_PIPE_STATUS = 141;

/** Blocks until all is written, so that a slow reader holds back the server's replies instead of filling memory. */
export function writeFully(descriptor: number, bytes: Buffer): void {
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(descriptor, bytes, at);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EPIPE') process.exit(CLOSED_PIPE_STATUS);
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** What each byte is printed as inside quotes. It is worked out when the byte is first met. */
export class Escapes {
  /** A row for each byte: the length of its text, or 0 if that is not known yet, and then the text. */
  readonly rows = Buffer.alloc(256 * ESCAPE_ROW_BYTES);
  private readonly textFor: (character: string) => string;

  constructor(textFor: (character: string) => string) {
    this.textFor = textFor;
  }

  /** Fills the byte's row, and returns the length. */
  learn(byte: number): number {
    const row = byte * ESCAPE_ROW_BYTES;
    this.rows[row] = this.rows.write(this.textFor(String.fromCharCode(byte)), row + 1, 'latin1');
    return this.rows[row]!;
  }
}

/** Standard output and error. What is printed in one turn of the event loop goes out in one write. */
export class Output {
  /** FAKETTY is how tests of redis-cli ask for a terminal's formats. */
  readonly isTerminal = isatty(STDOUT) || process.env.FAKETTY !== undefined;
  readonly hasColour = process.env.TERM?.includes('xterm') ?? false;
  private readonly held = Buffer.allocUnsafe(MOST_HELD_BYTES);
  private length = 0;
  private isFlushDue = false;

  write(bytes: string): void {
    const { length } = bytes;
    if (length > LONGEST_LOOP_COPY) return this.writeBytes(Buffer.from(bytes, 'latin1'));
    const { held } = this;
    const at = this.reserve(length);
    for (let i = 0; i < length; i++) held[at + i] = bytes.charCodeAt(i);
    this.length = at + length;
  }

  line(bytes = ''): void {
    this.write(`${bytes}\n`);
  }

  /** A whole number, after enough spaces to fill `width`, in which it must fit. */
  writeCount(count: number, width: number): void {
    const start = this.reserve(width);
    this.length = start + width;
    for (let at = start + width - 1, rest = count; at >= start; at--, rest = (rest / 10) | 0) {
      this.held[at] = rest > 0 ? ZERO + (rest % 10) : SPACE;
    }
  }

  writeBytes(bytes: Buffer, start = 0, end = bytes.length): void {
    const length = end - start;
    if (length > MOST_HELD_BYTES) {
      this.flush();
      return this.send(bytes.subarray(start, end));
    }
    const { held } = this;
    const at = this.reserve(length);
    if (length > LONGEST_LOOP_COPY) bytes.copy(held, at, start, end);
    else for (let i = 0; i < length; i++) held[at + i] = bytes[start + i]!;
    this.length = at + length;
  }

  writeEscaped(bytes: Buffer, start: number, end: number, escapes: Escapes): void {
    const { held } = this;
    const { rows } = escapes;
    for (let from = start; from < end; ) {
      const pieceEnd = Math.min(end, from + ESCAPED_PIECE_BYTES);
      let at = this.reserve((pieceEnd - from) * ESCAPE_ROW_BYTES);
      for (; from < pieceEnd; from++) {
        const row = bytes[from]! * ESCAPE_ROW_BYTES;
        const length = rows[row] || escapes.learn(bytes[from]!);
        for (let i = 1; i <= length; i++) held[at++] = rows[row + i]!;
      }
      this.length = at;
    }
  }

  /** A line on standard error. */
  warn(bytes: string): void {
    this.flush();
    writeFully(STDERR, Buffer.from(`${bytes}\n`, 'latin1'));
  }

  flush(): void {
    const { length } = this;
    this.length = 0;
    if (length > 0) this.send(this.held.subarray(0, length));
  }

  /** Returns where to write. */
  private reserve(bytes: number): number {
    if (this.length + bytes > MOST_HELD_BYTES) this.flush();
    if (!this.isFlushDue) this.flushLater();
    return this.length;
  }

  private flushLater(): void {
    this.isFlushDue = true;
    setImmediate(() => {
      this.isFlushDue = false;
      this.flush();
    });
  }

  private send(bytes: Buffer): void {
    try {
      writeFully(STDOUT, bytes);
    } catch (error) {
      this.warn(`Error writing to standard output: ${describeError(error)}`);
      process.exit(1);
    }
  }
}
