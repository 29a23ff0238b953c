import { createInterface, type Interface } from 'node:readline';
import { Writable } from 'node:stream';
import { type Progress, TopologyError } from '@cinnabar/topology';
import { createLogUpdate } from 'log-update';
import picocolors from 'picocolors';

const REDRAW_MS = 50;
const BAR_WIDTH = 30;

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

/** Such as `1 key` or `3,000 keys`. */
export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Lines that stay, and under them, on a terminal only, a status that is redrawn in place. */
export class Terminal {
  readonly isLive = process.stdout.isTTY === true && process.env.TERM !== 'dumb';
  readonly colors = picocolors.createColors(this.isLive && picocolors.isColorSupported);
  private readonly draw = createLogUpdate(process.stdout, { showCursor: true });
  private status: string | undefined;
  private drawnAtMs = 0;
  private input: { reader: Interface; lines: AsyncIterator<string> } | undefined;

  readonly report = (progress: Progress): void => {
    const { bold, yellow } = this.colors;
    if (progress.type === 'progress') this.showProgress(progress);
    else
      this.line(progress.type === 'step' ? bold(`>>> ${progress.message}`) : yellow(`[WARNING] ${progress.message}`));
  };

  line(text = ''): void {
    const { status } = this;
    this.clearStatus();
    process.stdout.write(`${text}\n`);
    if (status !== undefined) this.showStatus(status);
  }

  ok(message: string): void {
    this.clearStatus();
    this.line(this.colors.green(`[OK] ${message}`));
  }

  problem(message: string): void {
    this.line(this.colors.red(`[ERR] ${message}`));
  }

  /** Why the command stopped, on standard error. */
  fail(message: string): void {
    this.clearStatus();
    for (const line of message.split('\n')) process.stderr.write(`${line.startsWith(' ') ? '' : '[ERR] '}${line}\n`);
  }

  json(value: unknown): void {
    this.line(JSON.stringify(value, null, 2));
  }

  showStatus(text: string): void {
    if (!this.isLive) return;
    this.status = text;
    this.draw(text);
  }

  clearStatus(): void {
    if (this.status !== undefined) this.draw.clear();
    this.status = undefined;
  }

  /** The answer may be typed or piped in. Undefined at the end of the input. */
  async ask(question: string): Promise<string | undefined> {
    this.clearStatus();
    process.stdout.write(question);
    const answer = await this.readLine();
    if (answer === undefined || !process.stdin.isTTY) this.line();
    return answer;
  }

  /** Keeps off standard output, which may be JSON. */
  async askSecret(question: string): Promise<string | undefined> {
    if (!process.stdin.isTTY) return this.readLine();
    process.stderr.write(question);
    // In terminal mode readline does the echoing, and here it echoes to nowhere.
    const output = new Writable({ write: (_chunk, _encoding, done) => done() });
    const reader = createInterface({ input: process.stdin, output, terminal: true });
    const { value } = await reader[Symbol.asyncIterator]().next();
    reader.close();
    process.stderr.write('\n');
    if (value === undefined) throw new TopologyError('No password was given');
    return value;
  }

  close(): void {
    this.clearStatus();
    this.input?.reader.close();
  }

  private async readLine(): Promise<string | undefined> {
    if (this.input === undefined) {
      const reader = createInterface({ input: process.stdin, terminal: false });
      this.input = { reader, lines: reader[Symbol.asyncIterator]() };
    }
    return (await this.input.lines.next()).value;
  }

  private showProgress({ unit, done, total, keysMoved }: Extract<Progress, { type: 'progress' }>): void {
    if (performance.now() - this.drawnAtMs < REDRAW_MS) return;
    this.drawnAtMs = performance.now();
    const { cyan, dim } = this.colors;
    const filled = total === 0 ? BAR_WIDTH : Math.floor((BAR_WIDTH * done) / total);
    const keys = unit === 'slots' ? dim(`, ${countOf(keysMoved, 'key')}`) : '';
    const bar = cyan('━'.repeat(filled)) + dim('─'.repeat(BAR_WIDTH - filled));
    this.showStatus(`    ${bar} ${formatCount(done)} of ${formatCount(total)} ${unit}${keys}`);
  }
}
