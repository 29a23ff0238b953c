import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { describeError } from './failure.ts';

const STDOUT = 1;
const STDERR = 2;
const MOST_HELD_BYTES = 2 ** 16;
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

/** Standard output and error. What is printed in one turn of the event loop goes out in one write. */
export class Output {
  /** FAKETTY is how tests of redis-cli ask for a terminal's formats. */
  readonly isTerminal = isatty(STDOUT) || process.env.FAKETTY !== undefined;
  readonly hasColour = process.env.TERM?.includes('xterm') ?? false;
  private held = '';

  write(bytes: string): void {
    if (this.held === '') setImmediate(() => this.flush());
    this.held += bytes;
    if (this.held.length > MOST_HELD_BYTES) this.flush();
  }

  line(bytes = ''): void {
    this.write(`${bytes}\n`);
  }

  /** A line on standard error. */
  warn(bytes: string): void {
    this.flush();
    writeFully(STDERR, Buffer.from(`${bytes}\n`, 'latin1'));
  }

  /** For a value that may be too long for a string. */
  writeBuffer(bytes: Buffer): void {
    try {
      this.flush();
      writeFully(STDOUT, bytes);
    } catch (error) {
      this.warn(`Error writing to standard output: ${describeError(error)}`);
      process.exit(1);
    }
  }

  flush(): void {
    const { held } = this;
    this.held = '';
    if (held !== '') this.writeBuffer(Buffer.from(held, 'latin1'));
  }
}
