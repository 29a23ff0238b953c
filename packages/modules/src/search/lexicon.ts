import { stemmer } from 'stemmer';
import { type DocumentTable, Postings } from './postings.ts';

const TERM_BYTES = 400;
/** Terms are filed by so many first characters, which a prefix must therefore have. */
export const SHORTEST_PREFIX = 2;
const STEMMABLE = /^[a-z]{3,40}$/;

function stemOf(word: string): string {
  return STEMMABLE.test(word) ? stemmer(word) : word;
}

export class Term extends Postings {
  readonly word: string;
  readonly lexicon: Lexicon;
  /** Its place among all the terms of the index. */
  id = 0;
  /** The latest removal that it has counted, since a document may have it many times. */
  removalSerial = 0;

  constructor(table: DocumentTable, lexicon: Lexicon, word: string) {
    super(table);
    this.lexicon = lexicon;
    this.word = word;
  }
}

/** The words, or the tags, of one field. Words are kept as they were written, and a query finds those of its stem. */
export class Lexicon {
  readonly terms = new Map<string, Term>();
  private readonly byStart = new Map<string, Set<Term>>();
  /** Only the terms that are not their own stems. */
  private readonly byStem = new Map<string, Term[]>();
  private readonly table: DocumentTable;
  private readonly isStemmed: boolean;

  constructor(table: DocumentTable, isStemmed: boolean) {
    this.table = table;
    this.isStemmed = isStemmed;
  }

  add(substring: string): Term {
    // A substring would keep its whole document alive.
    const word = Buffer.from(substring).toString();
    const term = new Term(this.table, this, word);
    const [start, stem] = [word.slice(0, SHORTEST_PREFIX), this.stemOf(word)];
    this.terms.set(word, term);
    this.byStart.set(start, (this.byStart.get(start) ?? new Set<Term>()).add(term));
    if (stem !== word) this.byStem.set(stem, [...(this.byStem.get(stem) ?? []), term]);
    this.table.bytes += TERM_BYTES + word.length;
    return term;
  }

  remove(term: Term): void {
    const { word } = term;
    const [start, stem] = [word.slice(0, SHORTEST_PREFIX), this.stemOf(word)];
    const relatives = this.byStem.get(stem)?.filter((other) => other !== term) ?? [];
    this.terms.delete(word);
    this.byStart.get(start)!.delete(term);
    if (this.byStart.get(start)!.size === 0) this.byStart.delete(start);
    if (relatives.length === 0) this.byStem.delete(stem);
    else this.byStem.set(stem, relatives);
    this.table.bytes -= TERM_BYTES + word.length;
  }

  /** The word itself, and the others of its stem. */
  formsOf(word: string): Term[] {
    const stem = this.stemOf(word);
    const bare = this.stemOf(stem) === stem ? this.terms.get(stem) : undefined;
    return [...(bare ? [bare] : []), ...(this.byStem.get(stem) ?? [])];
  }

  startingWith(prefix: string): Term[] {
    return [...(this.byStart.get(prefix.slice(0, SHORTEST_PREFIX)) ?? [])].filter(({ word }) =>
      word.startsWith(prefix),
    );
  }

  private stemOf(word: string): string {
    return this.isStemmed ? stemOf(word) : word;
  }
}
