/** Reads a JSONPath, which starts with `$`, or a legacy path, which is one with the `$` or the `$.` left out. */
import { CommandError } from '../api/index.ts';
import { Pattern } from './pattern.ts';
import { JsonParser } from './text.ts';
import type { Json } from './value.ts';

const LONGEST_PATH = 65536;
const DEEPEST_FILTER = 32;
const NAME = /[^.[\]]+/y;
const NAME_IN_FILTER = /[^\s.[\](),=!<>&|]+/y;
const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/sy;
const INTEGER = /-?\d+/y;
const COMPARISON = /[=!<>]=|=~|[<>]/y;

export type Selector =
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'index'; readonly index: number }
  | { readonly kind: 'slice'; readonly start?: number; readonly end?: number; readonly step: number }
  | { readonly kind: 'all' }
  | { readonly kind: 'filter'; readonly condition: Condition };

export interface Segment {
  /** It applies to everything below as well, as after `..`. */
  readonly descends: boolean;
  readonly selectors: readonly Selector[];
}

export type Operand =
  | { readonly from: '$' | '@'; readonly segments: readonly Segment[] }
  | { readonly from: 'literal'; readonly value: Json; readonly pattern?: Pattern };

export type Condition =
  | { readonly kind: 'or' | 'and'; readonly parts: readonly Condition[] }
  | { readonly kind: 'not'; readonly condition: Condition }
  | { readonly kind: 'exists'; readonly operand: Operand }
  | { readonly kind: 'compare'; readonly operator: string; readonly left: Operand; readonly right: Operand };

export interface Path {
  readonly text: string;
  /** A command gives one result for a legacy path, and otherwise a list of them. */
  readonly isLegacy: boolean;
  readonly segments: readonly Segment[];
}

class PathParser extends JsonParser {
  private filterDepth = 0;

  path(): Segment[] {
    this.at = 1;
    const segments = this.segments();
    if (this.at < this.text.length) throw this.fault('an unexpected character');
    return segments;
  }

  protected override fault(what: string): CommandError {
    return new CommandError(`ERR invalid JSONPath: ${what} at position ${this.at} of '${this.text.slice(0, 200)}'`);
  }

  private accept(symbol: string, skipsSpace = true): boolean {
    if (skipsSpace) this.skipSpace();
    const isThere = this.text.startsWith(symbol, this.at);
    if (isThere) this.at += symbol.length;
    return isThere;
  }

  private expect(symbol: string): void {
    if (!this.accept(symbol)) throw this.fault(`expected ${symbol}`);
  }

  private separated<Item>(separator: string, read: () => Item): Item[] {
    const items = [read()];
    while (this.accept(separator)) items.push(read());
    return items;
  }

  private segments(): Segment[] {
    const segments: Segment[] = [];
    while (this.text[this.at] === '.' || this.text[this.at] === '[') {
      const descends = this.accept('.', false) && this.accept('.', false);
      const isBracketed = this.accept('[', false);
      segments.push({
        descends,
        selectors: isBracketed ? this.separated(',', () => this.selector()) : [this.dotted()],
      });
      if (isBracketed) this.expect(']');
    }
    return segments;
  }

  private dotted(): Selector {
    const name = this.take(this.filterDepth > 0 ? NAME_IN_FILTER : NAME);
    if (name === undefined) throw this.fault('expected a name');
    return name === '*' ? { kind: 'all' } : { kind: 'name', name };
  }

  private selector(): Selector {
    if (this.accept('*')) return { kind: 'all' };
    if (this.accept('?')) return { kind: 'filter', condition: this.condition() };
    const name = this.quoted();
    if (name !== undefined) return { kind: 'name', name };
    const start = this.bound();
    if (this.accept(':'))
      return { kind: 'slice', start, end: this.bound(), step: (this.accept(':') ? this.bound() : 1) ?? 1 };
    if (start === undefined) throw this.fault('expected a selector');
    return { kind: 'index', index: start };
  }

  private bound(): number | undefined {
    this.skipSpace();
    const digits = this.take(INTEGER);
    return digits === undefined ? undefined : Number(digits);
  }

  /** In either kind of quotes. A backslash that starts no JSON escape stays, as patterns need. */
  private quoted(): string | undefined {
    const inner = this.take(QUOTED)?.slice(1, -1);
    const toJson = (part: string): string => {
      if (part === "\\'") return "'";
      return /^\\["\\/bfnrtu]/.test(part) ? part : JSON.stringify(part).slice(1, -1);
    };
    return inner === undefined ? undefined : this.unquote(`"${inner.replace(/\\.|[^\\]+/gs, toJson)}"`);
  }

  private condition(): Condition {
    if (++this.filterDepth > DEEPEST_FILTER) throw this.fault(`filters nested more than ${DEEPEST_FILTER} deep`);
    const parts = this.separated(
      '||',
      (): Condition => ({ kind: 'and', parts: this.separated('&&', () => this.term()) }),
    );
    this.filterDepth--;
    return { kind: 'or', parts };
  }

  private term(): Condition {
    const isNegated = this.accept('!');
    const isGroup = this.accept('(');
    const condition = isGroup ? this.condition() : this.comparison();
    if (isGroup) this.expect(')');
    return isNegated ? { kind: 'not', condition } : condition;
  }

  private comparison(): Condition {
    const left = this.operand();
    this.skipSpace();
    const operator = this.take(COMPARISON);
    if (operator === undefined) return { kind: 'exists', operand: left };
    const right = this.operand();
    if (operator !== '=~' || right.from !== 'literal' || typeof right.value !== 'string')
      return { kind: 'compare', operator, left, right };
    return { kind: 'compare', operator, left, right: { ...right, pattern: new Pattern(right.value) } };
  }

  private operand(): Operand {
    if (this.accept('@')) return { from: '@', segments: this.segments() };
    if (this.accept('$')) return { from: '$', segments: this.segments() };
    return { from: 'literal', value: this.quoted() ?? this.value(0) };
  }
}

export function parsePath(text: string): Path {
  if (text.length > LONGEST_PATH) throw new CommandError(`ERR a path cannot be longer than ${LONGEST_PATH} characters`);
  const isLegacy = !/^\$(?:$|[.[])/.test(text);
  const full = isLegacy ? `$${/^[.[]/.test(text) ? '' : '.'}${text}` : text;
  return { text, isLegacy, segments: text === '.' ? [] : new PathParser(full).path() };
}

const MOST_CACHED_PATHS = 512;
const LONGEST_CACHED_PATH = 128;

/** An application uses few paths, many times each. */
export class PathCache {
  private readonly paths = new Map<string, Path>();

  get(text: string): Path {
    let path = this.paths.get(text);
    if (path !== undefined) return path;
    path = parsePath(text);
    if (this.paths.size === MOST_CACHED_PATHS) this.paths.clear();
    if (text.length <= LONGEST_CACHED_PATH) this.paths.set(text, path);
    return path;
  }
}
