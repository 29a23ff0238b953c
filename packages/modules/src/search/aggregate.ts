/** FT.AGGREGATE: each matching document is a row, and each step makes new rows from the last step's. */
import { formatGeneral } from '@cinnabar/bytes';
import { type Arguments, CommandError, type Reply, type Room } from '../api/index.ts';
import { createReducer, type Reducer, type Value } from './reducers.ts';
import {
  compareValues,
  firstInOrder,
  RESULT_BYTES,
  Request,
  type SearchCall,
  type Selection,
  type SortValue,
} from './request.ts';
import { readList } from './schema.ts';
import { numberFrom } from './source.ts';

const SIGNIFICANT_DIGITS = 12;
const KEY = '__key';
const SCORE = '__score';

type Row = Map<string, Value>;

function readProperties(args: Arguments): string[] {
  return readList(args).map((word) => word.replace(/^@/, ''));
}

/** A list is compared and grouped as its text. */
function scalarIn(row: Row, property: string): SortValue {
  const value = row.get(property);
  return typeof value === 'object' ? JSON.stringify(value) : value;
}

function replyOf(value: Value): Reply {
  if (typeof value !== 'number') return typeof value === 'object' ? value.map(replyOf) : (value ?? null);
  return Number.isSafeInteger(value) ? String(value) : formatGeneral(value, SIGNIFICANT_DIGITS);
}

function group(
  rows: readonly Row[],
  properties: readonly string[],
  reducers: ReadonlyMap<string, Reducer>,
  room: Room,
): Row[] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const identity = JSON.stringify(properties.map((property) => scalarIn(row, property)?.toString()));
    room.reserve(RESULT_BYTES + 2 * identity.length);
    if (!groups.get(identity)?.push(row)) groups.set(identity, [row]);
  }
  return Array.from(groups.values(), (members) => {
    room.reserve(RESULT_BYTES * (1 + properties.length + reducers.size));
    const column = (property: string): SortValue[] => members.map((row) => scalarIn(row, property));
    const row: Row = new Map(properties.map((property) => [property, members[0]!.get(property)]));
    for (const [name, reducer] of reducers) row.set(name, reducer.reduce(column, members.length));
    return row;
  });
}

class Aggregation extends Request {
  private readonly selections: Selection[] = [];
  private readonly steps: ((rows: Row[]) => Row[])[] = [];
  /** The properties that the latest GROUPBY has left. */
  private grouped: string[] | undefined;
  private loadsAll = false;
  private addsScores = false;
  /** How many rows there were before any limit cut them. */
  private total = 0;

  readOption({ args }: SearchCall): void {
    if (args.accept('addscores')) this.addsScores = true;
    else if (args.accept('groupby')) this.readGrouping(args);
    else if (args.accept('sortby')) this.readSorting(args);
    else if (args.accept('limit')) {
      const page = this.readLimit();
      this.steps.push((rows) => rows.slice(...page));
    } else if (!args.accept('load')) this.readCommonOption();
    else if (this.grouped !== undefined) throw new CommandError('ERR LOAD cannot be applied after GROUPBY');
    else if (args.accept('*')) this.loadsAll = true;
    else for (const selection of this.readSelections()) this.selections.push(selection);
  }

  run(): Reply {
    const { ids, scores } = this.find();
    const documents = ids.map((id, i) => this.rowOf(id, scores[i]!));
    this.total = documents.length;
    const rows = this.steps.reduce((input, step) => step(input), documents);
    const results = rows.map((row) => {
      this.call.reserve(RESULT_BYTES * (1 + row.size));
      return { extra_attributes: new Map(Array.from(row, ([name, value]) => [name, replyOf(value)])) };
    });
    return this.reply(this.total, results);
  }

  private rowOf(id: number, score: number): Row {
    const { selections } = this;
    const { schema } = this.index;
    this.call.reserve(RESULT_BYTES * (1 + selections.length));
    const row: Row = new Map(this.addsScores ? [[SCORE, score * schema.score]] : []);
    if (this.loadsAll) for (const [name, value] of this.readWhole(id)) row.set(String(name), String(value));
    const texts =
      selections.length === 0
        ? []
        : this.read(
            id,
            selections.map(({ location }) => location),
          );
    for (const [i, { name, location }] of selections.entries()) {
      const text = location.identifier === KEY ? String(this.keyOf(id)) : texts[i];
      const number = text !== undefined && 'type' in location && location.type === 'NUMERIC' ? numberFrom(text) : NaN;
      if (text !== undefined) row.set(name, Number.isNaN(number) ? text : number);
    }
    return row;
  }

  /** A step uses this property. One of the schema is loaded without being asked for. */
  private need(name: string): void {
    const { grouped, selections } = this;
    if (
      grouped
        ? grouped.includes(name)
        : selections.some((selection) => selection.name === name) || (this.addsScores && name === SCORE)
    )
      return;
    const location = grouped ? undefined : this.index.schema.find(name);
    if (location !== undefined) selections.push({ name, location });
    else if (grouped || !this.loadsAll) throw new CommandError(`ERR Property \`${name}\` not loaded nor in schema`);
  }

  private readGrouping(args: Arguments): void {
    const properties = readProperties(args);
    const reducers = new Map<string, Reducer>();
    while (args.accept('reduce')) {
      const [name, words] = [args.keyword(), readProperties(args)];
      reducers.set(
        args.accept('as') ? args.text() : `__generated_alias${name}${words.join(',')}`.toLowerCase(),
        createReducer(name, words),
      );
    }
    for (const property of [...properties, ...[...reducers.values()].flatMap((reducer) => reducer.properties)])
      this.need(property);
    this.grouped = [...properties, ...reducers.keys()];
    this.steps.push((rows) => {
      const groups = group(rows, properties, reducers, this.call);
      this.total = groups.length;
      return groups;
    });
  }

  private readSorting(args: Arguments): void {
    const keys: { property: string; isDescending: boolean }[] = [];
    for (const word of readList(args)) {
      if (/^(asc|desc)$/i.test(word) && keys.length > 0) keys.at(-1)!.isDescending = /^d/i.test(word);
      else keys.push({ property: word.replace(/^@/, ''), isDescending: false });
    }
    for (const { property } of keys) this.need(property);
    const most = (args.accept('max') && args.integer(0)) || Infinity;
    this.steps.push((rows) => {
      const compare = (a: number, b: number): number =>
        keys.reduce(
          (order, { property, isDescending }) =>
            order || compareValues(scalarIn(rows[a]!, property), scalarIn(rows[b]!, property), isDescending),
          0,
        );
      return firstInOrder(rows.length, most, compare).map((at) => rows[at]!);
    });
  }
}

export function aggregate(call: SearchCall): Reply {
  const request = new Aggregation(call);
  while (call.args.remaining > 0) request.readOption(call);
  return request.run();
}
