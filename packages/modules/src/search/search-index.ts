import { encodeUtf8 } from '@cinnabar/bytes';
import { CommandError, type Data, type DatabaseView, type Room } from '../api/index.ts';
import { Lexicon, type Term } from './lexicon.ts';
import { NumberRanges } from './number-ranges.ts';
import { DocumentTable, GAP, type IndexedDocument } from './postings.ts';
import type { Field, Schema } from './schema.ts';
import { type FieldValues, readLocations, valuesFor } from './source.ts';
import type { Tokenizer } from './words.ts';

const DOCUMENT_BYTES = 350;
const NUMBER_BYTES = 32;
/** What indexing takes if every word is new. */
const BYTES_A_CHARACTER = 64;
const TERMS_A_STEP = 64;

export function normalTag({ flags }: Field, tag: string): string {
  return flags.includes('CASESENSITIVE') ? tag.trim() : tag.trim().toLowerCase();
}

function bytesOf({ key, terms, numbers }: IndexedDocument): number {
  return numbers.reduce(
    (sum, each) => sum + NUMBER_BYTES * (each?.length ?? 0),
    DOCUMENT_BYTES + key.length + terms.byteLength,
  );
}

/** An inverted index of the keys that a schema covers. */
export class SearchIndex {
  readonly schema: Schema;
  readonly database: DatabaseView;
  readonly tokenizer: Tokenizer;
  readonly table = new DocumentTable();
  /** By id. */
  private readonly terms: (Term | undefined)[] = [];
  failureCount = 0;
  private readonly vacantTermIds: number[] = [];
  private readonly lexicons = new Map<Field, Lexicon>();
  private readonly ranges = new Map<Field, NumberRanges>();
  /** As bytes, like keys. */
  private readonly prefixes: string[];
  private readonly room: Room;
  private removalSerial = 0;

  constructor(schema: Schema, database: DatabaseView, tokenizer: Tokenizer, room: Room) {
    this.schema = schema;
    this.database = database;
    this.tokenizer = tokenizer;
    this.room = room;
    this.prefixes = schema.prefixes.map(encodeUtf8);
  }

  get termCount(): number {
    return this.terms.length - this.vacantTermIds.length;
  }

  covers(name: string): boolean {
    return this.prefixes.some((prefix) => name.startsWith(prefix));
  }

  lexiconOf(field: Field): Lexicon {
    if (!this.lexicons.has(field))
      this.lexicons.set(field, new Lexicon(this.table, field.type === 'TEXT' && !field.flags.includes('NOSTEM')));
    return this.lexicons.get(field)!;
  }

  rangesOf(field: Field): NumberRanges {
    if (!this.ranges.has(field))
      this.ranges.set(field, new NumberRanges(this.table, this.schema.fields.indexOf(field)));
    return this.ranges.get(field)!;
  }

  /** Makes the index agree with what the key now holds. `name` is the key, of one byte a character. */
  update(key: Data, name: string): void {
    const old = this.table.byKey.get(name);
    if (old !== undefined) this.remove(old);
    const values = this.readValues(key);
    if (values === 'unfit') this.failureCount++;
    else if (values !== undefined) this.add(name, values, this.database.deadlineOf(key));
  }

  updateDeadline(key: Data, name: string): void {
    const document = this.table.byKey.get(name);
    if (document !== undefined) this.table.deadlines[document.id] = this.database.deadlineOf(key);
  }

  /** Has every list follow a renumbering. */
  *catchUp(): Generator<void> {
    for (const ranges of this.ranges.values())
      for (const postings of ranges.covering(-Infinity, Infinity)) postings.catchUp();
    for (let id = 0; id < this.terms.length; id++) {
      this.terms[id]?.catchUp();
      if (id % TERMS_A_STEP === 0) yield;
    }
  }

  /** Undefined if the key holds no document of the schema's kind. */
  private readValues(key: Data): FieldValues[] | 'unfit' | undefined {
    const { schema, room } = this;
    try {
      const found = readLocations(this.database, schema, key, schema.fields, room);
      const values = found?.map((each, i) => valuesFor(schema.fields[i]!, each));
      if (values === undefined) return undefined;
      if (values.includes(undefined)) return 'unfit';
      let length = 0;
      for (const each of values) for (const value of each!) length += typeof value === 'string' ? value.length : 1;
      room.reserve(length * BYTES_A_CHARACTER);
      return values as FieldValues[];
    } catch (error) {
      // The heap is full, or a path cannot be followed in this document.
      if (error instanceof CommandError) return 'unfit';
      throw error;
    }
  }

  private add(key: string, values: readonly FieldValues[], deadline: number): void {
    const { table, schema } = this;
    const id = table.documents.length;
    const termIds: number[] = [];
    let length = 0;
    for (const [i, field] of schema.fields.entries()) {
      if (field.type === 'NUMERIC' || field.flags.includes('NOINDEX')) continue;
      for (const value of values[i] as string[]) {
        const count = this.addTerms(id, field, value, termIds);
        if (field.type === 'TEXT') length += count;
        termIds.push(GAP);
      }
    }
    const numbers = schema.fields.map(({ type }, i) => (type === 'NUMERIC' ? (values[i] as number[]) : undefined));
    const document = { key, id, terms: new Int32Array(termIds), numbers };
    table.add(document, length, deadline);
    table.bytes += bytesOf(document);
    for (const [i, each] of numbers.entries()) if (each) this.rangesOf(schema.fields[i]!).add(id, each);
  }

  /** Returns how many. */
  private addTerms(id: number, field: Field, value: string, termIds: number[]): number {
    const lexicon = this.lexiconOf(field);
    const isText = field.type === 'TEXT';
    const { length } = termIds;
    const words = isText
      ? this.tokenizer.wordsOf(value)
      : (field.separator ? value.split(field.separator) : [value]).map((tag) => normalTag(field, tag));
    for (const word of words) {
      let term = lexicon.terms.get(word);
      if (term === undefined) {
        if (word === '' || (isText && this.schema.stopWords.has(word))) continue;
        term = lexicon.add(word);
        term.id = this.vacantTermIds.pop() ?? this.terms.length;
        this.terms[term.id] = term;
      }
      term.add(id);
      termIds.push(term.id);
    }
    return termIds.length - length;
  }

  private remove(document: IndexedDocument): void {
    const serial = ++this.removalSerial;
    this.table.remove(document);
    this.table.bytes -= bytesOf(document);
    for (const id of document.terms) {
      const term = id === GAP ? undefined : this.terms[id];
      if (term === undefined || term.removalSerial === serial) continue;
      term.removalSerial = serial;
      term.noteRemoval();
      if (term.liveCount > 0) continue;
      term.lexicon.remove(term);
      this.terms[id] = undefined;
      this.vacantTermIds.push(id);
    }
    for (const [i, each] of document.numbers.entries()) if (each) this.rangesOf(this.schema.fields[i]!).remove(each);
  }
}
