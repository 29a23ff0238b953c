/**
 * Finds and scores the documents that a query matches. Each part gives a sorted list. The parts of an `and` run from
 * the rarest on, each only among the documents that are left, so a common word costs little beside a rare one.
 */
import type { Term } from './lexicon.ts';
import { frequencyOf, idOf, type Postings } from './postings.ts';
import type { Interval, Query } from './query.ts';
import type { Field } from './schema.ts';
import type { SearchIndex } from './search-index.ts';

/** BM25's usual constants. */
const K1 = 1.2;
const B = 0.75;
/** Another form of a word, or a longer word for a prefix, counts for less than the word itself. */
const INEXACT_WEIGHT = 0.5;

type QueryOf<Kind> = Query & { kind: Kind };

/** Documents in the order of their ids, with their scores. */
export class Hits {
  readonly ids: number[] = [];
  readonly scores: number[] = [];

  push(id: number, score: number): void {
    this.ids.push(id);
    this.scores.push(score);
  }

  filter(passes: (id: number) => boolean): Hits {
    const kept = new Hits();
    for (let i = 0; i < this.ids.length; i++) if (passes(this.ids[i]!)) kept.push(this.ids[i]!, this.scores[i]!);
    return kept;
  }
}

/** The first place from `start` on whose id is at least `id`, in time that is logarithmic in the distance. */
function seek(postings: Int32Array, start: number, id: number): number {
  let low = start;
  let step = 1;
  for (; low + step <= postings.length && idOf(postings[low + step - 1]!) < id; step *= 2) low += step;
  for (step >>= 1; step > 0; step >>= 1)
    if (low + step <= postings.length && idOf(postings[low + step - 1]!) < id) low += step;
  return low;
}

function contains({ min, max, excludesMin, excludesMax }: Interval, number: number): boolean {
  return (excludesMin ? number > min : number >= min) && (excludesMax ? number < max : number <= max);
}

function liveCountOf(lists: readonly Postings[]): number {
  return lists.reduce((sum, { liveCount }) => sum + liveCount, 0);
}

class Evaluation {
  private readonly index: SearchIndex;
  private readonly now: number;

  constructor(index: SearchIndex, now: number) {
    this.index = index;
    this.now = now;
  }

  /** The result is among `within`, if that is given, but has only this query's scores. */
  run(query: Query, within?: readonly number[]): Hits {
    switch (query.kind) {
      case 'all':
        return this.everything(within);
      case 'and':
        return this.intersect(query.parts, within);
      case 'or':
        return this.unite(query.parts, (part) => this.run(part, within));
      case 'optional':
        return this.unite([{ kind: 'all' } as const, query.part], (part) => this.run(part, within));
      case 'not': {
        const { ids } = this.run(query.part, within);
        let next = 0;
        return this.everything(within).filter((id) => {
          const isExcluded = ids[next] === id;
          if (isExcluded) next++;
          return !isExcluded;
        });
      }
      case 'term':
        return this.unite(query.fields, (field) => this.findTerm(query, field, within));
      case 'phrase':
        return this.unite(query.fields, (field) => this.findPhrase(query.words, field, within));
      case 'range':
        return this.findRange(query, within);
    }
  }

  private everything(within: readonly number[] | undefined): Hits {
    const { deadlines } = this.index.table;
    const hits = new Hits();
    if (within !== undefined) for (const id of within) hits.push(id, 0);
    else for (let id = 0; id < deadlines.length; id++) if (deadlines[id]! >= this.now) hits.push(id, 0);
    return hits;
  }

  /** At most about how many documents it matches. */
  private estimate(query: Query): number {
    if (query.kind === 'term') return liveCountOf(query.fields.flatMap((field) => this.termsOf(query, field)));
    if (query.kind === 'range')
      return liveCountOf(this.index.rangesOf(query.field).covering(query.interval.min, query.interval.max));
    if (query.kind === 'or') return query.parts.reduce((sum, part) => sum + this.estimate(part), 0);
    if (query.kind === 'and') return Math.min(...query.parts.map((part) => this.estimate(part)));
    return query.kind === 'phrase' ? this.index.table.byKey.size : Number.MAX_SAFE_INTEGER;
  }

  private intersect(parts: readonly Query[], within: readonly number[] | undefined): Hits {
    const ordered = parts.map((part) => ({ part, size: this.estimate(part) })).sort((a, b) => a.size - b.size);
    let hits = this.run(ordered[0]!.part, within);
    for (const { part } of ordered.slice(1)) {
      const { ids, scores } = hits;
      hits = this.run(part, ids);
      for (let i = 0, earlier = 0; i < hits.ids.length; i++) {
        while (ids[earlier] !== hits.ids[i]) earlier++;
        hits.scores[i]! += scores[earlier]!;
      }
    }
    return hits;
  }

  /** Merges by halves, so that many short lists cost little more than their total length. */
  private unite<Item>(items: readonly Item[], find: (item: Item) => Hits): Hits {
    if (items.length < 2) return items.length === 0 ? new Hits() : find(items[0]!);
    const half = items.length >> 1;
    const [a, b] = [this.unite(items.slice(0, half), find), this.unite(items.slice(half), find)];
    if (a.ids.length === 0 || b.ids.length === 0) return a.ids.length === 0 ? b : a;
    const hits = new Hits();
    for (let i = 0, j = 0; i < a.ids.length || j < b.ids.length; ) {
      const order = j === b.ids.length ? -1 : i === a.ids.length ? 1 : a.ids[i]! - b.ids[j]!;
      const id = order <= 0 ? a.ids[i]! : b.ids[j]!;
      hits.push(id, (order <= 0 ? a.scores[i++]! : 0) + (order >= 0 ? b.scores[j++]! : 0));
    }
    return hits;
  }

  private termsOf({ word, match }: QueryOf<'term'>, field: Field): Term[] {
    const lexicon = this.index.lexiconOf(field);
    if (match !== 'exact') return match === 'stem' ? lexicon.formsOf(word) : lexicon.startingWith(word);
    return lexicon.terms.has(word) ? [lexicon.terms.get(word)!] : [];
  }

  private findTerm(query: QueryOf<'term'>, field: Field, within: readonly number[] | undefined): Hits {
    const terms = this.termsOf(query, field);
    const total = this.index.table.byKey.size;
    const holders = Math.min(total, liveCountOf(terms));
    const weight = field.type === 'TEXT' ? field.weight * Math.log(1 + (total - holders + 0.5) / (holders + 0.5)) : 0;
    return this.unite(terms, (term) =>
      this.read(term, term.word === query.word ? weight : weight * INEXACT_WEIGHT, within),
    );
  }

  /** `weight` is all of a BM25 score that does not depend on the document. */
  private read(list: Postings, weight: number, within: readonly number[] | undefined): Hits {
    const { deadlines, lengths, totalLength, byKey } = this.index.table;
    const postings = list.all;
    const perWord = (K1 * B * byKey.size) / (totalLength || 1);
    const hits = new Hits();
    const add = (posting: number): void => {
      const frequency = frequencyOf(posting);
      hits.push(
        idOf(posting),
        (weight * frequency * (K1 + 1)) / (frequency + K1 * (1 - B) + perWord * lengths[idOf(posting)]!),
      );
    };
    if (within === undefined) {
      for (let at = 0; at < postings.length; at++) if (deadlines[idOf(postings[at]!)]! >= this.now) add(postings[at]!);
      return hits;
    }
    for (let i = 0, at = 0; i < within.length; i++) {
      at = seek(postings, at, within[i]!);
      if (at === postings.length) break;
      if (idOf(postings[at]!) === within[i]) add(postings[at]!);
    }
    return hits;
  }

  private findPhrase(words: readonly string[], field: Field, within: readonly number[] | undefined): Hits {
    const { documents } = this.index.table;
    const wanted = words.map((word) => this.index.lexiconOf(field).terms.get(word)?.id);
    const parts = words.map((word): Query => ({ kind: 'term', fields: [field], word, match: 'exact' }));
    return this.intersect(parts, within).filter((id) => {
      const { terms } = documents[id]!;
      for (let at = terms.indexOf(wanted[0]!); at >= 0; at = terms.indexOf(wanted[0]!, at + 1)) {
        if (wanted.every((term, i) => terms[at + i] === term)) return true;
      }
      return false;
    });
  }

  private findRange(query: QueryOf<'range'>, within: readonly number[] | undefined): Hits {
    const { index } = this;
    const { field, interval } = query;
    const fieldIndex = index.schema.fields.indexOf(field);
    const candidates = within
      ? this.everything(within)
      : this.unite(index.rangesOf(field).covering(interval.min, interval.max), (list) => this.read(list, 0, undefined));
    return candidates.filter(
      (id) => index.table.documents[id]!.numbers[fieldIndex]?.some((number) => contains(interval, number)) === true,
    );
  }
}

export function evaluate(index: SearchIndex, query: Query, now: number, within?: readonly number[]): Hits {
  return new Evaluation(index, now).run(query, within);
}
