import { double, type Reply } from '../api/index.ts';
import { checkSearchable, type Query, rangeQuery } from './query.ts';
import {
  compareValues,
  firstInOrder,
  RESULT_BYTES,
  Request,
  type SearchCall,
  type Selection,
  type SortValue,
} from './request.ts';
import { type Field, readList } from './schema.ts';

class Search extends Request {
  private page: [offset: number, end: number] = [0, 10];
  /** Undefined for whole documents. */
  private selections: Selection[] | undefined;
  private hasContent = true;
  private showsScores = false;
  private showsSortKeys = false;
  private sortField: Field | undefined;
  private isDescending = false;
  private keys: string[] | undefined;
  private readonly filters: Query[] = [];

  readOption({ args }: SearchCall): void {
    const { schema } = this.index;
    if (args.accept('nocontent')) this.hasContent = false;
    else if (args.accept('nostopwords')) this.options.keepsStopWords = true;
    else if (args.accept('withscores')) this.showsScores = true;
    else if (args.accept('withsortkeys')) this.showsSortKeys = true;
    else if (args.accept('return')) this.selections = this.readSelections();
    else if (args.accept('limit')) this.page = this.readLimit();
    else if (args.accept('filter'))
      this.filters.push(rangeQuery(schema.mustFind(args.text()), args.text(), args.text()));
    else if (args.accept('inkeys'))
      this.keys = Array.from({ length: args.integer(0, args.remaining - 1) }, () => args.bytes().toString('latin1'));
    else if (args.accept('infields'))
      this.options.textFields = readList(args).map((name) => checkSearchable(schema.mustFind(name), 'TEXT'));
    else if (args.accept('sortby')) {
      this.sortField = schema.mustFind(args.text().replace(/^@/, ''));
      this.isDescending = !args.accept('asc') && args.accept('desc');
    } else this.readCommonOption();
  }

  run(): Reply {
    const { ids, scores } = this.find(this.filters, this.keys);
    const { sortField, isDescending, selections } = this;
    const [offset, end] = this.page;
    const values = sortField && end > 0 ? ids.map((id) => this.sortValueOf(id, sortField)) : undefined;
    const compare = (a: number, b: number): number =>
      values ? compareValues(values[a], values[b], isDescending) : scores[b]! - scores[a]!;
    const resultAt = (at: number): Record<string, Reply> => {
      const [id, value] = [ids[at]!, values?.[at]];
      this.call.reserve(RESULT_BYTES * (1 + (selections?.length ?? 0)));
      return {
        id: this.keyOf(id),
        ...(this.showsScores && { score: double(scores[at]! * this.index.schema.score) }),
        ...(this.showsSortKeys && {
          sortkey: value === undefined ? null : `${typeof value === 'number' ? '#' : '$'}${value}`,
        }),
        ...(this.hasContent && selections?.length !== 0 && { extra_attributes: this.contentOf(id) }),
      };
    };
    return this.reply(ids.length, firstInOrder(ids.length, end, compare).slice(offset).map(resultAt));
  }

  private sortValueOf(id: number, field: Field): SortValue {
    const { table, schema } = this.index;
    if (field.type === 'NUMERIC') return table.documents[id]!.numbers[schema.fields.indexOf(field)]?.[0];
    const [text] = this.read(id, [field]);
    return field.flags.includes('UNF') || field.flags.includes('CASESENSITIVE') ? text : text?.toLowerCase();
  }

  private contentOf(id: number): Reply {
    const { selections } = this;
    if (selections === undefined) return this.readWhole(id);
    const values = this.readExactly(
      id,
      selections.map(({ location }) => location),
    );
    return new Map(selections.flatMap(({ name }, i) => (values[i] === undefined ? [] : [[name, values[i]] as const])));
  }
}

export function search(call: SearchCall): Reply {
  const request = new Search(call);
  while (call.args.remaining > 0) request.readOption(call);
  return request.run();
}
