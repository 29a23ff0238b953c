import { readSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { isatty } from 'node:tty';
import { encodeUtf8 } from '@cinnabar/bytes';

/** A byte at a time, to leave the rest of the input for -x, --pipe or the shell. */
function readFirstLine(): string {
  const byte = Buffer.alloc(1);
  let line = '';
  while (readSync(0, byte) === 1 && byte[0] !== 0x0a) line += byte.toString('latin1');
  return line.replace(/\r$/, '');
}

export async function askPassword(): Promise<string> {
  if (!isatty(0)) return readFirstLine();
  // With no output, the editor shows nothing of what is typed.
  const editor = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write('Please input password: ');
  const password = await new Promise<string | undefined>((resolve) => {
    editor.once('line', resolve).once('close', () => resolve(undefined));
  });
  editor.close();
  process.stderr.write('\n');
  return password === undefined ? process.exit(1) : encodeUtf8(password);
}
