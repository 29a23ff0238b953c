/**
 * Lua's patterns: each is compiled once to a list of steps, which a backtracking matcher runs.
 *
 * Lua finds a fault in a pattern only when matching gets that far, so a fault is a step too.
 */
import { ScriptError } from '../errors.ts';
import { isDigit } from '../numbers.ts';
import { type LuaValue, upToNul } from '../values.ts';

const MAX_CAPTURES = 32;
/** Each `?`, `*`, `+` or `-` that is being tried takes a JavaScript call. */
const MAX_BACKTRACK_DEPTH = 2000;
/** Each step can have a set of 256 bytes. */
const MAX_PATTERN_LENGTH = 1_000_000;

const enum Kind {
  One,
  Optional,
  Longest,
  Shortest,
  /** Records the position in `marks`. */
  Mark,
  Balanced,
  Frontier,
  BackReference,
  AtEnd,
  Done,
  Fault,
}

const QUANTIFIERS: Readonly<Record<string, Kind>> = {
  '?': Kind.Optional,
  '*': Kind.Longest,
  '+': Kind.Longest,
  '-': Kind.Shortest,
};

const CLASSES: Readonly<Record<string, (byte: number) => boolean>> = {
  a: within(/[a-z]/i),
  c: within(/[^ -~\x80-\xff]/),
  d: within(/\d/),
  l: within(/[a-z]/),
  p: within(/[!-/:-@[-`{-~]/),
  s: within(/[\t-\r ]/),
  u: within(/[A-Z]/),
  w: within(/[a-z\d]/i),
  x: within(/[\da-f]/i),
  z: (byte) => byte === 0,
};

function within(characters: RegExp): (byte: number) => boolean {
  return (byte) => characters.test(String.fromCharCode(byte));
}

/** 1 for each byte that belongs. */
type ByteSet = Uint8Array;

const NO_BYTES: ByteSet = new Uint8Array(256);

interface Step {
  readonly kind: Kind;
  readonly set: ByteSet;
  /** A mark's or a capture's number. */
  readonly index: number;
  /** The two brackets of `%b`, or the message of a fault. */
  readonly text: string;
}

/** The sets of single characters and of classes such as `%d`, which all patterns share. */
export class ByteSets {
  readonly #sets = new Map<string, ByteSet>();

  /** `item` is one character, or `%` and one. */
  get(item: string): ByteSet {
    let set = this.#sets.get(item);
    if (set === undefined) {
      set = Uint8Array.from(NO_BYTES, (_, byte) => (belongs(byte, item) ? 1 : 0));
      this.#sets.set(item, set);
    }
    return set;
  }

  /** `inside` is what stands between the brackets. */
  bracketed(inside: string): ByteSet {
    const set = new Uint8Array(256);
    const isNegated = inside[0] === '^';
    for (let at = isNegated ? 1 : 0; at < inside.length; at++) {
      if (inside[at] === '%') {
        const members = this.get(`%${inside[++at] ?? ']'}`);
        for (let byte = 0; byte < 256; byte++) set[byte]! |= members[byte]!;
      } else if (inside[at + 1] === '-' && at + 2 < inside.length) {
        set.fill(1, inside.charCodeAt(at), inside.charCodeAt(at + 2) + 1);
        at += 2;
      } else set[inside.charCodeAt(at)] = 1;
    }
    return isNegated ? set.map((member) => member ^ 1) : set;
  }
}

function belongs(byte: number, item: string): boolean {
  if (item.length === 1) return item === '.' || byte === item.charCodeAt(0);
  const letter = item[1]!;
  const test = CLASSES[letter.toLowerCase()];
  return test === undefined ? byte === letter.charCodeAt(0) : test(byte) === letter >= 'a';
}

export class Pattern {
  /** The bounds of the last match. */
  start = 0;
  end = 0;

  readonly #steps: Step[] = [];
  readonly #captures: ('open' | 'text' | 'position')[] = [];
  /** Where each capture starts and ends. */
  readonly #marks = new Int32Array(MAX_CAPTURES * 2);
  readonly #isAnchored: boolean;
  readonly #sets: ByteSets;

  constructor(source: string, sets: ByteSets) {
    if (source.length > MAX_PATTERN_LENGTH) throw new ScriptError('pattern too complex');
    const text = upToNul(source);
    this.#sets = sets;
    this.#isAnchored = text[0] === '^';
    let at: number | string = this.#isAnchored ? 1 : 0;
    while (typeof at === 'number' && at < text.length) at = this.#compileItem(text, at);
    this.#add(typeof at === 'string' ? Kind.Fault : Kind.Done, NO_BYTES, 0, `${at}`);
  }

  get isAnchored(): boolean {
    return this.#isAnchored;
  }

  get captureCount(): number {
    return this.#captures.length;
  }

  /** Looks for the first match that starts at or after `from`. */
  search(subject: string, from: number): boolean {
    const { length } = subject;
    const { kind, set } = this.#steps[this.#steps[0]!.kind === Kind.Mark ? 1 : 0]!;
    const canSkip = kind === Kind.One && !this.#isAnchored;
    for (let start = from; start <= length; start++) {
      if (canSkip) while (start < length && set[subject.charCodeAt(start)] === 0) start++;
      const end = this.#match(subject, start, 0, 0);
      if (end >= 0) {
        this.start = start;
        this.end = end;
        return true;
      }
      if (this.#isAnchored) break;
    }
    return false;
  }

  /** Of the last match. A pattern with no captures has the whole match as its first. */
  capture(subject: string, index: number): string | number {
    const kind = this.#captures[index];
    if (kind === 'text') return subject.slice(this.#marks[index * 2]!, this.#marks[index * 2 + 1]!);
    if (kind === 'position') return this.#marks[index * 2]! + 1;
    if (kind === undefined && index === 0) return subject.slice(this.start, this.end);
    throw new ScriptError(kind === 'open' ? 'unfinished capture' : 'invalid capture index');
  }

  /** Adds the captures of the last match to `values`. */
  capturesAfter(subject: string, values: LuaValue[]): LuaValue[] {
    for (let index = 0; index < this.#captures.length; index++) values.push(this.capture(subject, index));
    return values;
  }

  #add(kind: Kind, set = NO_BYTES, index = 0, text = ''): void {
    this.#steps.push({ kind, set, index, text });
  }

  /** Gives where the next item starts, or what is wrong with this one. */
  #compileItem(text: string, at: number): number | string {
    const character = text[at];
    if (character === '(' || character === ')') return this.#compileCapture(text, at);
    if (character === '$' && at === text.length - 1) {
      this.#add(Kind.AtEnd);
      return at + 1;
    }
    const escaped = character === '%' ? text[at + 1] : undefined;
    if (escaped === 'b') {
      if (at + 4 > text.length) return 'unbalanced pattern';
      this.#add(Kind.Balanced, NO_BYTES, 0, text.slice(at + 2, at + 4));
      return at + 4;
    }
    if (escaped !== undefined && isDigit(escaped.charCodeAt(0))) {
      const index = Number(escaped) - 1;
      if ((this.#captures[index] ?? 'open') === 'open') return 'invalid capture index';
      // Nothing matches a position.
      this.#add(this.#captures[index] === 'text' ? Kind.BackReference : Kind.One, NO_BYTES, index);
      return at + 2;
    }
    if (escaped === 'f' && text[at + 2] !== '[') return "missing '[' after '%f' in pattern";

    const start = escaped === 'f' ? at + 2 : at;
    const end = endOfClass(text, start);
    if (typeof end === 'string') return end;
    const set =
      text[start] === '['
        ? this.#sets.bracketed(text.slice(start + 1, end - 1))
        : this.#sets.get(text.slice(start, end));
    const quantifier = escaped === 'f' ? undefined : QUANTIFIERS[text[end] ?? ''];
    if (quantifier === undefined || text[end] === '+') this.#add(escaped === 'f' ? Kind.Frontier : Kind.One, set);
    if (quantifier === undefined) return end;
    this.#add(quantifier, set);
    return end + 1;
  }

  #compileCapture(text: string, at: number): number | string {
    const captures = this.#captures;
    if (text[at] === ')') {
      const index = captures.lastIndexOf('open');
      if (index < 0) return 'invalid pattern capture';
      captures[index] = 'text';
      this.#add(Kind.Mark, NO_BYTES, index * 2 + 1);
      return at + 1;
    }
    if (captures.length === MAX_CAPTURES) return 'too many captures';
    const isPosition = text[at + 1] === ')';
    this.#add(Kind.Mark, NO_BYTES, captures.length * 2);
    captures.push(isPosition ? 'position' : 'open');
    return at + (isPosition ? 2 : 1);
  }

  /** Where a match of the steps from `firstStep` on ends, or -1. */
  #match(subject: string, start: number, firstStep: number, depth: number): number {
    if (depth > MAX_BACKTRACK_DEPTH) throw new ScriptError('pattern too complex');
    const { length } = subject;
    let at = start;
    for (let next = firstStep + 1; ; next++) {
      const step = this.#steps[next - 1]!;
      const { set } = step;
      switch (step.kind) {
        case Kind.One:
          if (at >= length || set[subject.charCodeAt(at++)] === 0) return -1;
          break;
        case Kind.Optional:
        case Kind.Longest: {
          const limit = step.kind === Kind.Longest ? length : Math.min(at + 1, length);
          let reach = at;
          while (reach < limit && set[subject.charCodeAt(reach)] === 1) reach++;
          for (; reach > at; reach--) {
            const end = this.#match(subject, reach, next, depth + 1);
            if (end >= 0) return end;
          }
          break;
        }
        case Kind.Shortest:
          for (; at < length && set[subject.charCodeAt(at)] === 1; at++) {
            const end = this.#match(subject, at, next, depth + 1);
            if (end >= 0) return end;
          }
          break;
        case Kind.Mark:
          this.#marks[step.index] = at;
          break;
        case Kind.Done:
          return at;
        case Kind.AtEnd:
          return at === length ? at : -1;
        default:
          at = this.#matchRare(subject, at, step);
          if (at < 0) return -1;
      }
    }
  }

  #matchRare(subject: string, at: number, { kind, set, index, text }: Step): number {
    if (kind === Kind.Fault) throw new ScriptError(text);
    if (kind === Kind.Frontier) {
      // Lua sees a NUL before the start and after the end.
      return set[subject.charCodeAt(at - 1) || 0] === 0 && set[subject.charCodeAt(at) || 0] === 1 ? at : -1;
    }
    if (kind === Kind.BackReference) {
      const captured = this.capture(subject, index) as string;
      return subject.startsWith(captured, at) ? at + captured.length : -1;
    }
    if (subject[at] !== text[0]) return -1;
    for (let end = at + 1, open = 1; end < subject.length; end++) {
      if (subject[end] !== text[1]) open += subject[end] === text[0] ? 1 : 0;
      else if (--open === 0) return end + 1;
    }
    return -1;
  }
}

/** Where the character class at `start` ends, or what is wrong with it. */
function endOfClass(text: string, start: number): number | string {
  if (text[start] === '%') return start + 1 < text.length ? start + 2 : "malformed pattern (ends with '%')";
  if (text[start] !== '[') return start + 1;
  let at = text[start + 1] === '^' ? start + 2 : start + 1;
  do {
    if (at >= text.length) return "malformed pattern (missing ']')";
    at += text[at] === '%' ? 2 : 1;
  } while (text[at] !== ']');
  return at + 1;
}
