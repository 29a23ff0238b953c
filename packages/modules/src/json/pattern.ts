/**
 * Regular expressions for `=~`, in time that is linear in the text. A RegExp backtracks, so one careless pattern could
 * stop the server for good. Here it only tests single characters and anchors, in an automaton that follows all the
 * ways through the pattern at once.
 */
import { CommandError } from '../api/index.ts';

const LONGEST_PATTERN = 1000;
const MOST_STATES = 4000;
const ANCHOR = /^(?:[$^]|\\[bB])$/;
const TOKEN = /\((?:\?:)?|[*+?]\??|\{\d+(?:,\d*)?\}\??|\[(?:\\.|[^\]\\])*\]|\\(?:[pPu]\{[^}]*\}|x..|u.{4}|.)|./gsu;
const QUANTIFIER = /^(?:[*+?]|\{\d)/;

interface State {
  /** Sticky. Without one, the state is only a fork. */
  readonly test?: RegExp;
  readonly isAnchor?: boolean;
  readonly next: State[];
}

/** Builds the states of a part of the pattern, given the state that follows it. */
type Part = (next: State) => State;

function boundsOf(quantifier: string): [least: number, most: number] {
  if (quantifier[0] !== '{') return [quantifier[0] === '+' ? 1 : 0, quantifier[0] === '?' ? 1 : Infinity];
  const [least, most = least] = quantifier.slice(1, quantifier.indexOf('}')).split(',');
  return [Number(least), most === '' ? Infinity : Number(most)];
}

export class Pattern {
  stateCount = 0;
  private readonly source: string;
  private readonly flags: string;
  private readonly tokens: string[];
  private readonly accepting: State = { next: [] };
  private readonly first: State;

  constructor(source: string) {
    const ignoresCase = source.startsWith('(?i)');
    this.source = source;
    this.flags = ignoresCase ? 'iuy' : 'uy';
    if (source.length > LONGEST_PATTERN) throw this.fault();
    this.tokens = source.slice(ignoresCase ? 4 : 0).match(TOKEN) ?? [];
    this.first = this.choices()(this.accepting);
    if (this.tokens.length > 0) throw this.fault();
  }

  isFoundIn(text: string): boolean {
    let waiting: State[] = [];
    for (let at = 0; at <= text.length; at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1) {
      const reached = new Set(waiting).add(this.first);
      waiting = [];
      for (const { test, isAnchor, next } of reached) {
        if (test !== undefined) test.lastIndex = at;
        if (test?.test(text) === false) continue;
        if (test !== undefined && !isAnchor) waiting.push(...next);
        else for (const state of next) reached.add(state);
      }
      if (reached.has(this.accepting)) return true;
    }
    return false;
  }

  private fault(): CommandError {
    return new CommandError(`ERR the pattern '${this.source.slice(0, 100)}' is malformed, unsupported or too large`);
  }

  private counted(state: State): State {
    if (++this.stateCount > MOST_STATES) throw this.fault();
    return state;
  }

  private choices(): Part {
    const sequences: Part[][] = [[]];
    while (this.tokens.length > 0 && this.tokens[0] !== ')') {
      const token = this.tokens.shift()!;
      if (token === '|') sequences.push([]);
      else sequences.at(-1)!.push(this.repeated(token[0] === '(' ? this.group() : this.atom(token)));
    }
    return (next) =>
      this.counted({ next: sequences.map((parts) => parts.reduceRight((rest, part) => part(rest), next)) });
  }

  private group(): Part {
    const part = this.choices();
    if (this.tokens.shift() !== ')') throw this.fault();
    return part;
  }

  private atom(token: string): Part {
    try {
      // Other dialects let any punctuation be escaped.
      const test = new RegExp(/^\\[^\w]$/.test(token) ? `\\u{${token.charCodeAt(1).toString(16)}}` : token, this.flags);
      return (next) => this.counted({ test, isAnchor: ANCHOR.test(token), next: [next] });
    } catch {
      throw this.fault();
    }
  }

  private repeated(part: Part): Part {
    if (!QUANTIFIER.test(this.tokens[0] ?? '')) return part;
    const [least, most] = boundsOf(this.tokens.shift()!);
    return (next) => {
      let first = this.counted({ next: [next] });
      if (most === Infinity) first.next.push(part(first));
      else for (let i = least; i < most; i++) first = this.counted({ next: [part(first), next] });
      for (let i = 0; i < least; i++) first = part(first);
      return first;
    };
  }
}
