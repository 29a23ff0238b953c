/** The lines of a configuration file, as people really save them. All text here is byte strings. */
import { decodeUtf8, withoutByteOrderMark } from '@cinnabar/bytes';
import { ConfigError } from './errors.ts';

/** A quoted word, which is skipped, or else the start of a comment. */
const QUOTED_OR_COMMENT = /"(?:\\.|[^"\\])*"?|'(?:\\'|[^'])*'?|(#|\/\/)/gs;

export function splitLines(text: string, source: string): string[] {
  if (text.includes('\0')) {
    throw new ConfigError(`Fatal error, ${source} holds NUL bytes: if it is UTF-16, save it as UTF-8`);
  }
  const lines = withoutByteOrderMark(text).split(/\r\n?|\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

export function isBlankOrComment(line: string): boolean {
  return /^[ \t\v\f]*(#|\/\/|$)/.test(line);
}

/** For the end of a bad line's error: text pasted from a web page or a terminal may hold characters that do not show. */
export function invisibleHint(line: string): string {
  const [invisible] = /(?![ \t])[\p{Z}\p{Cc}\p{Cf}]/u.exec(decodeUtf8(line)) ?? [];
  const code = invisible?.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  return code === undefined ? '' : ` (the line holds the invisible character U+${code})`;
}

/** The line's first word, read without parsing the rest, which may be malformed. */
export function directiveName(line: string): string {
  return /^[ \t]*["']?([\w.-]*)/.exec(line)![1]!.toLowerCase();
}

/**
 * Where a trailing comment may start, the likelier place first: at the first unquoted `#` or `//` that follows a blank,
 * then at an earlier one that touches the value (`port 6379#default`). A path or other free text may hold either mark,
 * so there only the first kind counts.
 */
export function commentStarts(line: string, isFreeText: boolean): number[] {
  const touching: number[] = [];
  for (const { 1: mark, index } of line.matchAll(QUOTED_OR_COMMENT)) {
    if (!mark) continue;
    if (/[ \t]/.test(line.charAt(index - 1))) return [index, ...touching];
    if (!isFreeText && touching.length === 0) touching.push(index);
  }
  return touching;
}
