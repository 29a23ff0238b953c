import { LINK_BYTES, type MemoryGuard } from '../memory.ts';
import { isDigit, parseNumber } from '../numbers.ts';
import { upToNul } from '../values.ts';

/** Bounds the time and memory that compiling takes. */
const MAX_TOKENS = 1_000_000;
/** About what the parser makes of a token. */
const TREE_BYTES_PER_TOKEN = 100;

const KEYWORDS = new Map(
  'and break do else elseif end false for function if in local nil not or repeat return then true until while'
    .split(' ')
    .map((word) => [word, internalize(word)]),
);
const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

// Regular expressions run as machine code from the start, while this file is still being interpreted.
const NAME = /[A-Za-z_]\w*/y;
const NUMERAL = /[\d.]+(?:[eE][+-]?)?\w*/y;
const BLANKS = /[ \t\v\f]*/y;
const REST_OF_LINE = /[^\r\n]*/y;
const PLAIN_TEXT = /[^\\\r\n'"]*/y;
const LONG_BRACKET = /\[=*/y;
const DECIMAL_ESCAPE = /\d{1,3}/y;
const NEWLINES = /\r\n?|\n\r?/g;

/** V8's one shared copy of the string: it compares by address, and does not keep the source that it was cut from. */
export function internalize(text: string): string {
  return Object.keys({ [text]: 0 })[0]!;
}

/** Source that is not Lua, or is past a limit. */
export class CompileError {
  readonly line: number;
  readonly message: string;

  constructor(line: number, message: string) {
    this.line = line;
    this.message = message;
  }
}

export class Lexer {
  /** A keyword or symbol as itself, or else `<name>`, `<string>`, `<number>` or `<eof>`. */
  token = '';
  /** Of a name or a string. */
  text = '';
  number = 0;
  /** Where the current token ends. */
  line = 1;
  /** Where the token before it ends. */
  previousLine = 1;
  tokenCount = 0;

  readonly #source: string;
  readonly #memory: MemoryGuard;
  #at = 0;
  #start = 0;

  constructor(source: string, memory: MemoryGuard) {
    this.#source = source;
    this.#memory = memory;
    this.next();
  }

  next(): void {
    this.previousLine = this.line;
    if (++this.tokenCount > MAX_TOKENS) throw new CompileError(this.line, 'chunk has too many tokens');
    this.#memory.reserve(TREE_BYTES_PER_TOKEN);
    this.token = this.#scan();
  }

  /** Whether the current token, a name, is followed by `=`. */
  isBeforeAssignment(): boolean {
    const { text, line } = this;
    const at = this.#at;
    const start = this.#start;
    const following = this.#scan();
    this.text = text;
    this.line = line;
    this.#at = at;
    this.#start = start;
    return following === '=';
  }

  /** An error at the current token. */
  error(message: string): CompileError {
    const { token } = this;
    const opening = this.#source[this.#start]!;
    if (token === '<string>' && opening !== '[') return this.#errorNear(message, opening + this.text + opening);
    if (token.length > 2 && token[0] === '<' && token !== '<eof>') return this.#errorNear(message, this.#scanned());
    const byte = token.charCodeAt(0);
    if (byte === 0) return new CompileError(this.line, message);
    return this.#errorNear(message, byte < 0x20 || byte === 0x7f ? `char(${byte})` : token);
  }

  #errorNear(message: string, near: string): CompileError {
    return new CompileError(this.line, `${message} near '${upToNul(near)}'`);
  }

  #scanned(): string {
    return this.#source.slice(this.#start, this.#at);
  }

  /** Moves past what `pattern` matches here. */
  #skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    if (!pattern.test(this.#source)) return false;
    this.#at = pattern.lastIndex;
    return true;
  }

  #take(character: string): boolean {
    if (this.#source[this.#at] !== character) return false;
    this.#at++;
    return true;
  }

  #takeNewline(): boolean {
    if (this.#take('\n')) this.#take('\r');
    else if (this.#take('\r')) this.#take('\n');
    else return false;
    this.line++;
    return true;
  }

  /** In one piece, too large for V8 to inline: copies of it all over the parser took longer to optimise than they saved. */
  #scan(): string {
    const source = this.#source;
    for (;;) {
      while (source[this.#at] === ' ') this.#at++;
      const character = source[this.#at];
      if (character === undefined) return '<eof>';
      this.#start = this.#at;
      if (character >= 'A' && this.#skip(NAME)) {
        this.text = source.slice(this.#start, this.#at);
        return KEYWORDS.get(this.text) ?? '<name>';
      }
      this.#at++;
      switch (character) {
        case '(':
        case ')':
        case ',':
          return character;
        case '\n':
        case '\r':
        case '\t':
        case '\v':
        case '\f':
          this.#at--;
          this.#takeNewline();
          this.#skip(BLANKS);
          break;
        case '-':
          if (!this.#take('-')) return '-';
          this.#skipComment();
          break;
        case '=':
          return this.#take('=') ? '==' : '=';
        case '<':
          return this.#take('=') ? '<=' : '<';
        case '>':
          return this.#take('=') ? '>=' : '>';
        case '~':
          return this.#take('=') ? '~=' : '~';
        case '"':
        case "'":
          return this.#scanString(character);
        case '[':
          return this.#scanBracket();
        case '.':
          if (this.#take('.')) return this.#take('.') ? '...' : '..';
          return isDigit(source.charCodeAt(this.#at)) ? this.#scanNumber() : '.';
        default:
          return isDigit(character.charCodeAt(0)) ? this.#scanNumber() : character;
      }
    }
  }

  #skipComment(): void {
    const start = this.#at;
    if (this.#skip(LONG_BRACKET) && this.#take('[')) this.#readLong(this.#at - start - 2, 'comment');
    else this.#skip(REST_OF_LINE);
  }

  #scanNumber(): string {
    this.#at = this.#start;
    this.#skip(NUMERAL);
    const value = parseNumber(this.#scanned());
    if (value === undefined) throw this.#errorNear('malformed number', this.#scanned());
    this.number = value;
    return '<number>';
  }

  #scanBracket(): string {
    let level = 0;
    while (this.#take('=')) level++;
    if (this.#take('[')) {
      this.text = this.#readLong(level, 'string');
      return '<string>';
    }
    if (level > 0) throw this.#errorNear('invalid long string delimiter', this.#scanned());
    return '[';
  }

  #readLong(level: number, what: string): string {
    this.#takeNewline();
    const closing = `]${'='.repeat(level)}]`;
    const end = this.#source.indexOf(closing, this.#at);
    const lines = this.#source.slice(this.#at, end < 0 ? undefined : end).split(NEWLINES);
    this.line += lines.length - 1;
    if (end < 0) throw this.#errorNear(`unfinished long ${what}`, '<eof>');
    this.#at = end + closing.length;
    return lines.join('\n');
  }

  #scanString(quote: string): string {
    this.text = '';
    for (;;) {
      const start = this.#at;
      this.#skip(PLAIN_TEXT);
      this.text += this.#source.slice(start, this.#at);
      const character = this.#source[this.#at++];
      if (character === quote) return '<string>';
      if (character === undefined) throw this.#errorNear('unfinished string', '<eof>');
      if (character === '\n' || character === '\r') throw this.#errorNear('unfinished string', quote + this.text);
      this.#memory.reserve(2 * LINK_BYTES);
      this.text += character === '\\' ? this.#readEscape(quote) : character;
    }
  }

  #readEscape(quote: string): string {
    const start = this.#at;
    if (this.#takeNewline()) return '\n';
    if (this.#skip(DECIMAL_ESCAPE)) {
      const byte = Number(this.#source.slice(start, this.#at));
      if (byte > 0xff) throw this.#errorNear('escape sequence too large', quote + this.text);
      return String.fromCharCode(byte);
    }
    const character = this.#source[this.#at];
    if (character === undefined) return '';
    this.#at++;
    return ESCAPES[character] ?? character;
  }
}
