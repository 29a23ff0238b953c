/** What FT.SEARCH and FT.AGGREGATE share: their common options, reading documents, ordering, and the reply's frame. */
import { type Arguments, type Call, CommandError, type Data, type Reply, status } from '../api/index.ts';
import { evaluate, type Hits } from './evaluate.ts';
import type { Follower, Indexes } from './indexes.ts';
import { parseQuery, type Query, type QueryOptions } from './query.ts';
import { type Location, readLanguage, readList, unsupported } from './schema.ts';
import type { SearchIndex } from './search-index.ts';
import { readBytes, readLocations, readWhole, textOf } from './source.ts';

/** A row or a result, besides its values, and as much again for each that is asked of it. */
export const RESULT_BYTES = 400;

export type SearchCall = Call<Indexes>;
export type SortValue = string | number | undefined;

export interface Selection {
  readonly name: string;
  readonly location: Location;
}

export function mustFindIndex({ state, args }: SearchCall): Follower {
  const name = args.text();
  const follower = state.byName.get(name);
  if (follower === undefined) throw new CommandError(`Unknown index name: no such index '${name}'`);
  return follower;
}

/** Numbers come before strings, and a missing value last in either direction. */
export function compareValues(a: SortValue, b: SortValue, isDescending: boolean): number {
  if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
  const order = typeof a !== typeof b ? (typeof a === 'number' ? -1 : 1) : a < b ? -1 : Number(a > b);
  return isDescending ? -order : order;
}

/** The first `wanted` of the numbers below `count`, in the order of `compare` and then in their own. */
export function firstInOrder(count: number, wanted: number, compare: (a: number, b: number) => number): number[] {
  let best: number[] = [];
  let worst = -1;
  for (let i = 0; i < count && wanted > 0; i++) {
    if ((worst >= 0 && compare(i, worst) >= 0) || best.push(i) < 2 * wanted) continue;
    best = best.sort(compare).slice(0, wanted);
    worst = best[wanted - 1]!;
  }
  return best.sort(compare).slice(0, wanted);
}

export class Request {
  readonly index: SearchIndex;
  readonly options: QueryOptions = { dialect: 1, isVerbatim: false, keepsStopWords: false, parameters: new Map() };
  protected readonly call: SearchCall;
  private readonly args: Arguments;
  private readonly text: string;
  private readonly isPartial: boolean;

  /** Reads the index's name and the query. */
  constructor(call: SearchCall) {
    const follower = mustFindIndex(call);
    this.call = call;
    this.args = call.args;
    this.index = follower.index;
    this.isPartial = follower.isScanning;
    this.text = call.args.text();
  }

  readCommonOption(): void {
    const { args, options } = this;
    if (args.accept('verbatim')) options.isVerbatim = true;
    else if (args.accept('language')) readLanguage(args);
    else if (args.accept('dialect')) {
      options.dialect = args.integer(1, 4);
      if (options.dialect > 2) throw unsupported(`DIALECT ${options.dialect}`);
    } else if (args.accept('scorer')) {
      const scorer = args.keyword();
      if (scorer !== 'BM25STD' && scorer !== 'BM25') throw unsupported(`the scorer ${scorer}`);
    } else if (args.accept('params')) {
      const words = readList(args);
      if (words.length % 2 !== 0) throw new CommandError('ERR Parameters must be specified in PARAM VALUE pairs');
      for (let i = 0; i < words.length; i += 2) options.parameters.set(words[i]!, words[i + 1]!);
    } else args.end();
  }

  readLimit(): [offset: number, end: number] {
    const offset = this.args.integer(0);
    return [offset, offset + this.args.integer(0)];
  }

  /** A count, then so many words of `identifier [AS name]`. */
  readSelections(): Selection[] {
    const words = readList(this.args).reverse();
    const selections: Selection[] = [];
    while (words.length > 0) {
      const identifier = words.pop()!.replace(/^@/, '');
      const isRenamed = words.length > 1 && words.at(-1)!.toUpperCase() === 'AS';
      selections.push({
        name: isRenamed ? words.splice(-2)[0]! : identifier,
        location: this.index.schema.locate(identifier),
      });
    }
    return selections;
  }

  /** `keys` are of one byte a character. */
  find(filters: readonly Query[] = [], keys?: readonly string[]): Hits {
    const { index, call } = this;
    const { byKey, deadlines } = index.table;
    const ids =
      keys && [...new Set(keys)].flatMap((key) => byKey.get(key)?.id ?? []).filter((id) => deadlines[id]! >= call.now);
    const query = parseQuery(this.text, index, this.options);
    return evaluate(
      index,
      filters.length === 0 ? query : { kind: 'and', parts: [query, ...filters] },
      call.now,
      ids?.sort((a, b) => a - b),
    );
  }

  keyOf(id: number): Buffer {
    return Buffer.from(this.index.table.documents[id]!.key, 'latin1');
  }

  /** What a document has at each location, as text. */
  read(id: number, locations: readonly Location[]): (string | undefined)[] {
    const found = readLocations(this.index.database, this.index.schema, this.keyOf(id), locations, this.call);
    return locations.map((location, i) => textOf(location, found?.[i] ?? [], this.call));
  }

  /** Like `read`, but a hash's values need not be text. */
  readExactly(id: number, locations: readonly Location[]): (Data | undefined)[] {
    const { database, schema } = this.index;
    return schema.isJson ? this.read(id, locations) : readBytes(database, this.keyOf(id), locations, this.call);
  }

  readWhole(id: number): Map<Reply, Reply> {
    return readWhole(this.index.database, this.index.schema, this.keyOf(id), this.call);
  }

  /** RESP2 runs the results' members together, with no names. */
  reply(total: number, results: readonly Record<string, Reply>[]): Reply {
    if (this.call.protocol === 2) return [total, ...results.flatMap((result) => Object.values(result))];
    return {
      attributes: [],
      format: status('STRING'),
      results: results.map((result) => ({ ...result, values: [] })),
      total_results: total,
      warning: this.isPartial ? ['The index is still being built, so results may be missing'] : [],
    };
  }
}
