import { CommandError } from '../api/index.ts';
import { compareValues, type SortValue } from './request.ts';
import { unsupported } from './schema.ts';
import { numberFrom } from './source.ts';

export type Value = SortValue | readonly SortValue[];

/** Gives a property's value in each row of a group. */
type Column = (property: string) => SortValue[];

export interface Reducer {
  readonly properties: readonly string[];
  reduce(column: Column, rowCount: number): Value;
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);
const distinct = (values: readonly SortValue[]): SortValue[] =>
  [...new Set(values)].filter((value) => value !== undefined);

function numbersAmong(values: readonly SortValue[]): number[] {
  return values
    .map((value) => (typeof value === 'string' ? numberFrom(value) : (value ?? NaN)))
    .filter((number) => !Number.isNaN(number));
}

function deviation(numbers: readonly number[]): number {
  const mean = sum(numbers) / numbers.length;
  return numbers.length < 2 ? 0 : Math.sqrt(sum(numbers.map((number) => (number - mean) ** 2)) / (numbers.length - 1));
}

function reducerOfOne(name: string): ((values: SortValue[]) => Value) | undefined {
  const numeric = (reduce: (numbers: number[]) => number) => (values: SortValue[]) => reduce(numbersAmong(values));
  switch (name) {
    case 'COUNT_DISTINCT':
    case 'COUNT_DISTINCTISH':
      return (values) => distinct(values).length;
    case 'TOLIST':
      return distinct;
    case 'SUM':
      return numeric(sum);
    case 'AVG':
      return numeric((numbers) => sum(numbers) / numbers.length);
    case 'MIN':
      return numeric((numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity));
    case 'MAX':
      return numeric((numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity));
    case 'STDDEV':
      return numeric(deviation);
  }
}

function quantile(property: string, share: number): Reducer {
  return {
    properties: [property],
    reduce(column) {
      const sorted = Float64Array.from(numbersAmong(column(property))).sort();
      return sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? NaN;
    },
  };
}

function firstValue(property: string, by: string | undefined, isDescending: boolean): Reducer {
  return {
    properties: by === undefined ? [property] : [property, by],
    reduce(column) {
      const keys = by === undefined ? [] : column(by);
      return column(property)[
        keys.reduce((best: number, key, i) => (compareValues(key, keys[best], isDescending) < 0 ? i : best), 0)
      ];
    },
  };
}

/** `words` are the reducer's arguments, with no `@`. */
export function createReducer(name: string, words: readonly string[]): Reducer {
  const [property = '', second = '', by, direction = 'ASC'] = words;
  const reduceOne = reducerOfOne(name);
  const check = (isWellFormed: boolean): void => {
    if (!isWellFormed) throw new CommandError(`ERR Bad arguments for ${name}`);
  };
  if (name === 'COUNT') {
    check(words.length === 0);
    return { properties: [], reduce: (_column, rowCount) => rowCount };
  }
  if (name === 'QUANTILE') {
    check(words.length === 2 && numberFrom(second) >= 0 && numberFrom(second) <= 1);
    return quantile(property, numberFrom(second));
  }
  if (name === 'FIRST_VALUE') {
    check(
      words.length === 1 ||
        (/^by$/i.test(second) && by !== undefined && /^(asc|desc)$/i.test(direction) && words.length <= 4),
    );
    return firstValue(property, by, direction.toUpperCase() === 'DESC');
  }
  if (reduceOne === undefined) throw unsupported(`the reducer ${name}`);
  check(words.length === 1);
  return { properties: [property], reduce: (column) => reduceOne(column(property)) };
}
