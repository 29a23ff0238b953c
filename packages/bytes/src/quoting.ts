/** The quoting of inline commands, redis.conf, redis-cli and MONITOR. Strings here hold one byte a character. */

const ESCAPED_BYTES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', a: '\x07' };
const ESCAPES = new Map(Object.entries(ESCAPED_BYTES).map(([letter, byte]) => [byte, letter]));
ESCAPES.set('"', '"').set('\\', '\\');

const NEEDING_ESCAPE = /[^ -~]|["\\]/g;
const SPACE = /[ \t-\r]*/y;
/** Bare text, then optionally a quoted part, which must end the word. */
const WORD =
  /([^ \t\r\n"']*)(?:(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\'|\\(?!'))*)')(?=[ \t-\r]|$)|(?!["']|[^ \t\r\n]))/sy;

function unescapeDoubleQuoted(text: string): string {
  return text.replace(/\\(?:x([\da-fA-F]{2})|(.))/gs, (_escape, hex: string | undefined, letter: string) =>
    hex === undefined ? (ESCAPED_BYTES[letter] ?? letter) : String.fromCharCode(Number.parseInt(hex, 16)),
  );
}

/** The words of `line`, or undefined if a quote is left open or is not followed by a space. */
export function splitArguments(line: string): string[] | undefined {
  const words: string[] = [];
  for (let at = 0; ; at = WORD.lastIndex) {
    SPACE.lastIndex = at;
    SPACE.test(line);
    if (SPACE.lastIndex === line.length) return words;
    WORD.lastIndex = SPACE.lastIndex;
    const match = WORD.exec(line);
    if (match === null) return undefined;
    const [, bare, doubleQuoted, singleQuoted] = match;
    if (doubleQuoted !== undefined) words.push(bare + unescapeDoubleQuoted(doubleQuoted));
    else words.push(bare + (singleQuoted?.replaceAll("\\'", "'") ?? ''));
  }
}

/** `text` as one double-quoted word of printable ASCII, which `splitArguments` reads back. */
export function quote(text: string): string {
  // Most text needs no escape, and a search costs far less than a replacement that finds nothing.
  if (text.search(NEEDING_ESCAPE) < 0) return `"${text}"`;
  const escaped = text.replace(
    NEEDING_ESCAPE,
    (byte) => `\\${ESCAPES.get(byte) ?? `x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`}`,
  );
  return `"${escaped}"`;
}

/** Leaves a word bare if it is printable ASCII with no quote or backslash. */
export function quoteIfNeeded(word: string): string {
  return /^[!#-&(-[\]-~]+$/.test(word) ? word : quote(word);
}
