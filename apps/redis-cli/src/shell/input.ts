import { withoutByteOrderMark } from '@cinnabar/bytes';

/** Where the shell's lines come from. */
export interface Input {
  /** The next line, or undefined at the end. */
  read(prompt: string): Promise<string | undefined>;
  /** Resolves once there is something for `read`: on a terminal, at the first key. */
  whenReady(): Promise<unknown>;
}

async function* linesOfInput(): AsyncGenerator<string, undefined> {
  let partial = '';
  for await (const chunk of process.stdin.setEncoding('latin1') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    yield* lines;
  }
  if (partial !== '') yield partial;
}

/** Standard input when it is a pipe or a file. */
export class PipedInput implements Input {
  private readonly lines = linesOfInput();
  private next: Promise<IteratorResult<string, undefined>> | undefined;

  async read(): Promise<string | undefined> {
    const { value } = await this.whenReady();
    this.next = undefined;
    return value && withoutByteOrderMark(value);
  }

  whenReady(): Promise<IteratorResult<string, undefined>> {
    this.next ??= this.lines.next();
    return this.next;
  }
}
