/** Strings in this program hold one byte a character, so that any key or value passes through unchanged. */
import { readFileSync } from 'node:fs';
import { splitArguments } from '@cinnabar/bytes';

export function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** For what Node takes as Unicode, such as a path. */
export function toUnicode(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

/** The program's arguments. Node replaces bytes that are not UTF-8, but Linux still has them. */
export function programArguments(): string[] {
  const args = process.argv.slice(2);
  if (process.platform !== 'linux' || !args.some((arg) => arg.includes('\ufffd'))) return args.map(toBytes);
  return readFileSync('/proc/self/cmdline', 'latin1')
    .split('\0')
    .slice(-args.length - 1, -1);
}

/** The one word that `text` quotes. */
export function unquote(text: string): string | undefined {
  const words = splitArguments(text);
  return words?.length === 1 ? words[0] : undefined;
}

export function withoutByteOrderMark(bytes: string): string {
  return bytes.replace(/^\xef\xbb\xbf/, '');
}
