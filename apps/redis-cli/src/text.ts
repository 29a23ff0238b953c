/** Strings in this program hold one byte a character, so that any key or value passes through unchanged. */
import { readFileSync } from 'node:fs';
import { encodeUtf8, splitArguments } from '@cinnabar/bytes';

/** The program's arguments. Node replaces bytes that are not UTF-8, but Linux still has them. */
export function programArguments(): string[] {
  const args = process.argv.slice(2);
  if (process.platform !== 'linux' || !args.some((arg) => arg.includes('\ufffd'))) return args.map(encodeUtf8);
  return readFileSync('/proc/self/cmdline', 'latin1')
    .split('\0')
    .slice(-args.length - 1, -1);
}

/** The one word that `text` quotes. */
export function unquote(text: string): string | undefined {
  const words = splitArguments(text);
  return words?.length === 1 ? words[0] : undefined;
}
