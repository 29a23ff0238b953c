import { createInterface, type Interface } from 'node:readline';
import { encodeUtf8 } from '@cinnabar/bytes';
import { HISTORY_LINES, History, holdsSecret } from './dotfiles.ts';
import type { Input } from './input.ts';

const ERASE_TO_END = '\x1b[K';

interface Assistant {
  hint(line: string): string;
  complete(line: string): [string[], string];
  interrupt(): void;
}

/** Node's line editor, with a history on disk and a hint after the cursor. */
export class Terminal implements Input {
  private readonly editor: Interface;
  /** Lines that were typed or pasted while a command ran. Undefined is the end of the input. */
  private readonly typedAhead: (string | undefined)[] = [];
  private deliver: ((line: string | undefined) => void) | undefined;
  private onKey: ((value: unknown) => void) | undefined;
  private showsHint = false;

  constructor(assistant: Assistant) {
    const { stdin, stdout } = process;
    const history = new History();
    this.editor = createInterface({
      input: stdin,
      output: stdout,
      history: history.load(),
      historySize: HISTORY_LINES,
      completer: (line: string) => assistant.complete(line),
    });
    this.editor.on('history', (lines) => holdsSecret(lines[0] ?? '') && lines.shift());
    this.editor.on('line', (line) => {
      if (line.trim() !== '' && !holdsSecret(line)) history.add(line);
      this.accept(encodeUtf8(line));
    });
    this.editor.on('close', () => {
      stdout.write('\n');
      this.accept(undefined);
    });
    this.editor.on('SIGINT', () => assistant.interrupt());
    stdin.prependListener('keypress', (_text, key: { ctrl?: boolean; name?: string }) => {
      // Whoever waits for a key shows a notice meanwhile, and a pasted line would be echoed over it.
      if (this.showsHint || this.onKey !== undefined) stdout.write(ERASE_TO_END);
      if (!(key.ctrl && key.name === 'c')) this.onKey?.(undefined);
      this.showsHint = false;
      this.onKey = undefined;
    });
    // The editor completes a line only after this turn.
    stdin.on('keypress', () => setImmediate(() => this.showHint(assistant)));
  }

  /** Empties the line that is being typed. Returns whether there was one. */
  discardLine(): boolean {
    if (this.deliver === undefined || this.editor.line === '') return false;
    this.editor.write('', { ctrl: true, name: 'e' });
    this.editor.write('', { ctrl: true, name: 'u' });
    return true;
  }

  async read(prompt: string): Promise<string | undefined> {
    if (this.typedAhead.length > 0) return this.typedAhead.shift();
    this.editor.setPrompt(prompt);
    this.editor.prompt(true);
    return new Promise((resolve) => (this.deliver = resolve));
  }

  async whenReady(): Promise<unknown> {
    return this.typedAhead.length > 0 || new Promise((resolve) => (this.onKey = resolve));
  }

  private accept(line: string | undefined): void {
    if (this.deliver === undefined) this.typedAhead.push(line);
    else this.deliver(line);
    this.deliver = undefined;
  }

  private showHint(assistant: Assistant): void {
    const { line, cursor, terminal } = this.editor;
    if (this.deliver === undefined || this.showsHint || cursor < line.length || !terminal) return;
    const room = process.stdout.columns - this.editor.getCursorPos().cols - 1;
    const hint = `${line.endsWith(' ') ? '' : ' '}${assistant.hint(line)}`.slice(0, Math.max(room, 0)).trimEnd();
    this.showsHint = hint !== '';
    if (this.showsHint) process.stdout.write(`\x1b[90m${hint}\x1b[0m\x1b[${hint.length}D`);
  }
}
