/**
 * The documents of an index, and sorted lists of them.
 *
 * A document that changes is given a new id, so lists only ever grow at their ends. A list drops its dead ids once they
 * are half of it. When half of all ids are dead, the living are renumbered, and each list catches up at its next use.
 */

const FREQUENCY_BITS = 6;
/** BM25 hardly tells higher frequencies apart. */
const MOST_FREQUENT = 63;
const FEWEST_IDS_TO_RENUMBER = 1024;
const DEAD = -1;

export interface IndexedDocument {
  /** One byte a character. */
  readonly key: string;
  id: number;
  /** The ids of its terms in order, with a GAP after each value. */
  readonly terms: Int32Array;
  /** By field. */
  readonly numbers: readonly (readonly number[] | undefined)[];
}

export const GAP = -1;

export class DocumentTable {
  readonly byKey = new Map<string, IndexedDocument>();
  /** These three are by id. A dead document's deadline has always passed, so a query makes one test for both. */
  documents: (IndexedDocument | undefined)[] = [];
  deadlines: number[] = [];
  lengths: number[] = [];
  totalLength = 0;
  /** Of the whole index. */
  bytes = 0;
  /** How often ids have been renumbered, and the new id for each of the last numbering. */
  epoch = 0;
  newIds = new Int32Array(0);

  get needsRenumbering(): boolean {
    return this.documents.length > 2 * this.byKey.size + FEWEST_IDS_TO_RENUMBER;
  }

  add(document: IndexedDocument, length: number, deadline: number): void {
    this.byKey.set(document.key, document);
    this.documents.push(document);
    this.deadlines.push(deadline);
    this.lengths.push(length);
    this.totalLength += length;
  }

  remove({ key, id }: IndexedDocument): void {
    this.byKey.delete(key);
    this.documents[id] = undefined;
    this.deadlines[id] = DEAD;
    this.totalLength -= this.lengths[id]!;
  }

  /** Every list must have caught up with the last renumbering. */
  renumber(): void {
    const { documents } = this;
    const isAlive = (_: unknown, id: number): boolean => documents[id] !== undefined;
    this.documents = documents.filter(isAlive);
    this.deadlines = this.deadlines.filter(isAlive);
    this.lengths = this.lengths.filter(isAlive);
    for (const [id, document] of this.documents.entries()) document!.id = id;
    this.newIds = Int32Array.from(documents, (document) => document?.id ?? DEAD);
    this.epoch++;
  }
}

export const idOf = (posting: number): number => posting >>> FREQUENCY_BITS;
export const frequencyOf = (posting: number): number => posting & MOST_FREQUENT;

/** Each posting is a document's id and how often it has the term, in 32 bits. */
export class Postings {
  liveCount = 0;
  private entries = new Int32Array(4);
  private length = 0;
  /** Saves a cache miss for every word that is indexed. */
  private lastId = DEAD;
  private epoch: number;
  private readonly table: DocumentTable;

  constructor(table: DocumentTable) {
    this.table = table;
    this.epoch = table.epoch;
    table.bytes += this.entries.byteLength;
  }

  /** Dead ones included. Good until the index changes. */
  get all(): Int32Array {
    this.catchUp();
    return this.entries.subarray(0, this.length);
  }

  /** `id` must be the highest so far. */
  add(id: number): void {
    this.catchUp();
    const { length } = this;
    if (id === this.lastId) {
      if (frequencyOf(this.entries[length - 1]!) < MOST_FREQUENT) this.entries[length - 1]!++;
      return;
    }
    this.lastId = id;
    if (length === this.entries.length) this.resize(length + (length >> 1) + 4);
    this.entries[this.length++] = (id << FREQUENCY_BITS) | 1;
    this.liveCount++;
  }

  /** One of its documents has been removed from the table. A list with none left is not used again. */
  noteRemoval(): void {
    if (--this.liveCount === 0) this.discard();
    else if (this.length > 2 * this.liveCount) this.sweep();
  }

  discard(): void {
    this.table.bytes -= this.entries.byteLength;
  }

  catchUp(): void {
    if (this.epoch !== this.table.epoch) this.sweep();
  }

  private sweep(): void {
    const { entries, table } = this;
    const isBehind = this.epoch !== table.epoch;
    let kept = 0;
    for (let i = 0; i < this.length; i++) {
      const id = isBehind ? table.newIds[idOf(entries[i]!)]! : idOf(entries[i]!);
      if (id !== DEAD && table.documents[id] !== undefined)
        entries[kept++] = (id << FREQUENCY_BITS) | frequencyOf(entries[i]!);
    }
    this.length = kept;
    this.lastId = DEAD;
    this.epoch = table.epoch;
    if (entries.length > 3 * kept + 16) this.resize(2 * kept);
  }

  private resize(capacity: number): void {
    const entries = new Int32Array(capacity);
    entries.set(this.entries.length <= capacity ? this.entries : this.entries.subarray(0, this.length));
    this.table.bytes += entries.byteLength - this.entries.byteLength;
    this.entries = entries;
  }
}
