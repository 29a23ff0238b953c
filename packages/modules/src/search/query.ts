/**
 * Reads a query. In dialect 2, `|` binds more loosely than a space, and `-` and `@field:` apply to one operand. In
 * dialect 1, `|` binds more tightly, and the other two apply to all the plain words that follow.
 */
import { CommandError } from '../api/index.ts';
import { SHORTEST_PREFIX } from './lexicon.ts';
import { type Field, unsupported } from './schema.ts';
import { normalTag, type SearchIndex } from './search-index.ts';
import { numberFrom } from './source.ts';
import { unescaped } from './words.ts';

const LONGEST_QUERY = 65536;
const DEEPEST_QUERY = 64;
const MOST_OPERANDS = 1024;

const WORD = /(?:\\.|[\w\x80-\uffff])+/sy;
const QUOTED = /"(?:\\.|[^"\\])*"/sy;
const TAG = /(?:\\.|[^\\|}*])+/sy;
const BOUND = /[^\s,()[\]|]+/y;
const COMPARISON = /[=!<>]=|[<>]/y;
/** Punctuation that means nothing here separates words, as it does in documents. */
const FILLER = /[\s!#&'+,./;<>?^`]*/y;
const SPACE = /\s*/y;
const UNSUPPORTED: readonly [RegExp, string][] = [
  [/%/y, 'fuzzy matching'],
  [/=>/y, "'=>' (attributes and vector search)"],
  [/\*[\w\x80-\uffff]/y, 'suffix and infix matching'],
  [/w'/y, 'wildcard matching'],
  [/ismissing\(/iy, 'ismissing'],
];

export interface Interval {
  readonly min: number;
  readonly max: number;
  readonly excludesMin: boolean;
  readonly excludesMax: boolean;
}

export type Query =
  | { readonly kind: 'all' }
  | { readonly kind: 'and' | 'or'; readonly parts: readonly Query[] }
  | { readonly kind: 'not' | 'optional'; readonly part: Query }
  | {
      readonly kind: 'term';
      readonly fields: readonly Field[];
      readonly word: string;
      readonly match: 'exact' | 'stem' | 'prefix';
    }
  | { readonly kind: 'phrase'; readonly fields: readonly Field[]; readonly words: readonly string[] }
  | { readonly kind: 'range'; readonly field: Field; readonly interval: Interval };

export interface QueryOptions {
  dialect: number;
  isVerbatim: boolean;
  keepsStopWords: boolean;
  readonly parameters: Map<string, string>;
  /** Where a word with no `@field:` is sought, if not in every text field. */
  textFields?: readonly Field[];
}

/** A stop word is undefined, and drops out. */
function combine(kind: 'and' | 'or', candidates: readonly (Query | undefined)[]): Query | undefined {
  const parts = candidates.filter((part) => part !== undefined);
  return parts.length < 2 ? parts[0] : { kind, parts };
}

/** A bound that starts with `(` is left out. */
export function rangeQuery(field: Field, lower: string, upper: string): Query {
  const [min, max] = [lower, upper].map((text) => numberFrom(text.replace(/^\(/, ''))) as [number, number];
  if (Number.isNaN(min) || Number.isNaN(max))
    throw new CommandError(`ERR Expecting numbers, not '${lower}' and '${upper}'`);
  const interval = { min, max, excludesMin: lower[0] === '(', excludesMax: upper[0] === '(' };
  return { kind: 'range', field: checkSearchable(field, 'NUMERIC'), interval };
}

export function checkSearchable(field: Field, type: Field['type']): Field {
  if (field.type !== type) throw new CommandError(`ERR The field '${field.name}' is not of the type ${type}`);
  if (field.flags.includes('NOINDEX')) throw new CommandError(`ERR The field '${field.name}' is not indexed`);
  return field;
}

class QueryParser {
  private readonly text: string;
  private readonly index: SearchIndex;
  private readonly options: QueryOptions;
  private at = 0;
  private depth = 0;
  private operandCount = 0;

  constructor(text: string, index: SearchIndex, options: QueryOptions) {
    this.text = text;
    this.index = index;
    this.options = options;
  }

  whole(): Query {
    const { schema } = this.index;
    const fields = this.options.textFields ?? schema.fields.filter(({ type }) => type === 'TEXT');
    const query = this.text.trim() === '' ? undefined : this.expression(fields);
    if (this.at < this.text.trimEnd().length) throw this.fault();
    return query ?? { kind: 'or', parts: [] };
  }

  private fault(): CommandError {
    return new CommandError(`Syntax error at offset ${this.at} near ${this.text.slice(this.at, this.at + 20)}`);
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const text = pattern.exec(this.text)?.[0];
    this.at += text?.length ?? 0;
    return text;
  }

  private accept(symbol: string, skipped = SPACE): boolean {
    this.take(skipped);
    const isThere = this.text.startsWith(symbol, this.at);
    if (isThere) this.at += symbol.length;
    return isThere;
  }

  private expect(symbol: string): void {
    if (!this.accept(symbol)) throw this.fault();
  }

  private mustTake(pattern: RegExp): string {
    const text = this.take(pattern);
    if (text === undefined) throw this.fault();
    return text;
  }

  private counted<Result>(operand: Result): Result {
    if (++this.operandCount <= MOST_OPERANDS) return operand;
    throw new CommandError(`ERR A query cannot have more than ${MOST_OPERANDS} terms`);
  }

  private parameter(name: string): string {
    const value = this.options.parameters.get(name);
    if (value === undefined) throw new CommandError(`No such parameter \`${name}\``);
    return value;
  }

  private alternatives(read: () => Query | undefined): Query | undefined {
    const parts = [read()];
    while (this.accept('|', FILLER)) parts.push(read());
    return combine('or', parts);
  }

  /** Goes on while the next character is one that `next` matches. */
  private sequence(read: () => Query | undefined, next = /[^|)]/): Query | undefined {
    const parts = [read()];
    for (this.take(FILLER); next.test(this.text[this.at] ?? ''); this.take(FILLER)) parts.push(read());
    return combine('and', parts);
  }

  private expression(fields: readonly Field[]): Query | undefined {
    const operand = () => this.operand(fields);
    return this.options.dialect === 1
      ? this.sequence(() => this.alternatives(operand))
      : this.alternatives(() => this.sequence(operand));
  }

  /** What a `-` or an `@field:` applies to. */
  private scope(fields: readonly Field[]): Query | undefined {
    if (this.options.dialect > 1 || this.text[this.at] === '(') return this.operand(fields);
    const operand = () => this.operand(fields);
    return this.text[this.at] === '@' ? operand() : this.sequence(() => this.wordAlternatives(operand), /[^|()@~-]/);
  }

  /** Like `alternatives`, but it leaves a `|` that another field follows. */
  private wordAlternatives(read: () => Query | undefined): Query | undefined {
    const parts = [read()];
    while (this.take(/\s*\|(?!\s*[(@-])/y) !== undefined) parts.push(read());
    return combine('or', parts);
  }

  private operand(fields: readonly Field[]): Query | undefined {
    if (++this.depth > DEEPEST_QUERY)
      throw new CommandError(`ERR A query cannot be nested more than ${DEEPEST_QUERY} deep`);
    this.take(FILLER);
    for (const [pattern, feature] of UNSUPPORTED) if (this.take(pattern)) throw unsupported(feature);
    const query = this.counted(this.compound(fields));
    this.depth--;
    return query;
  }

  private compound(fields: readonly Field[]): Query | undefined {
    if (this.accept('*')) return { kind: 'all' };
    if (this.accept('@')) return this.onFields();
    if (this.accept('(')) {
      const query = this.expression(fields);
      this.expect(')');
      return query;
    }
    const kind = this.accept('-') ? 'not' : this.accept('~') ? 'optional' : undefined;
    if (kind === undefined) return this.words(fields);
    const part = kind === 'not' ? this.scope(fields) : this.operand(fields);
    return part && { kind, part };
  }

  private words(fields: readonly Field[]): Query | undefined {
    const { tokenizer, schema } = this.index;
    const quoted = this.take(QUOTED);
    const text = quoted ?? (this.accept('$') ? this.parameter(this.mustTake(WORD)) : this.mustTake(WORD));
    const all = tokenizer.wordsOf(text).map((word, i) => (i === 0 ? word : this.counted(word)));
    const prefix = quoted === undefined && this.take(/\*/y) ? this.term(fields, all.pop() ?? '', 'prefix') : undefined;
    const words = all.filter((word) => this.options.keepsStopWords || !schema.stopWords.has(word));
    if (quoted !== undefined && words.length > 1) return { kind: 'phrase', fields, words };
    const match = quoted !== undefined || this.options.isVerbatim ? 'exact' : 'stem';
    return combine('and', [...words.map((word) => this.term(fields, word, match)), prefix]);
  }

  private term(fields: readonly Field[], word: string, match: 'exact' | 'stem' | 'prefix'): Query {
    if (match !== 'prefix' || word.length >= SHORTEST_PREFIX) return { kind: 'term', fields, word, match };
    throw new CommandError(`ERR A prefix needs at least ${SHORTEST_PREFIX} characters`);
  }

  private onFields(): Query | undefined {
    const fields: Field[] = [];
    do fields.push(this.index.schema.mustFind(unescaped(this.mustTake(WORD))));
    while (this.accept('|'));
    const field = fields[0]!;
    const operator = fields.length === 1 ? this.take(COMPARISON) : undefined;
    if (operator !== undefined) return this.comparison(field, operator);
    this.expect(':');
    if (fields.length === 1 && this.accept('[')) return this.range(field);
    if (fields.length > 1 || !this.accept('{')) return this.scope(fields.map((each) => checkSearchable(each, 'TEXT')));
    const tags = this.alternatives(() => this.counted(this.tag(checkSearchable(field, 'TAG'))));
    this.expect('}');
    return tags;
  }

  private tag(field: Field): Query {
    const isParameter = this.accept('$');
    const written = isParameter ? this.mustTake(WORD) : (this.take(QUOTED)?.slice(1, -1) ?? this.mustTake(TAG));
    const tag = normalTag(field, isParameter ? this.parameter(written) : unescaped(written));
    return this.term([field], tag, this.accept('*') ? 'prefix' : 'exact');
  }

  private bound(): string {
    const exclusion = this.accept('(', /[\s,]*/y) ? '(' : '';
    return exclusion + this.mustTake(BOUND).replace(/\$(\w+)/, (_, name: string) => this.parameter(name));
  }

  private range(field: Field): Query {
    const lower = this.bound();
    if (this.accept(']')) return rangeQuery(field, lower, lower);
    const range = rangeQuery(field, lower, this.bound());
    this.expect(']');
    return range;
  }

  private comparison(field: Field, operator: string): Query {
    const bound = (operator.length === 1 ? '(' : '') + this.bound();
    const range = rangeQuery(field, operator[0] === '<' ? '-inf' : bound, operator[0] === '>' ? '+inf' : bound);
    return operator === '!=' ? { kind: 'not', part: range } : range;
  }
}

export function parseQuery(text: string, index: SearchIndex, options: QueryOptions): Query {
  if (text.length > LONGEST_QUERY)
    throw new CommandError(`ERR A query cannot be longer than ${LONGEST_QUERY} characters`);
  return new QueryParser(text, index, options).whole();
}
