import { CommandError } from '../api/index.ts';
import type { Series } from './series.ts';

/** A missing label counts as the empty value. */
export interface LabelFilter {
  readonly label: string;
  readonly isNegated: boolean;
  readonly values: ReadonlySet<string>;
}

/** `label=value`, `label!=value`, either with a list in brackets, or either with no value. */
export function parseFilter(text: string): LabelFilter {
  const at = text.indexOf('=');
  const isNegated = text[at - 1] === '!';
  const label = text.slice(0, isNegated ? at - 1 : at);
  const rest = text.slice(at + 1);
  const isList = rest.startsWith('(');
  if (at < 0 || label === '' || isList !== rest.endsWith(')'))
    throw new CommandError('ERR TSDB: failed parsing labels');
  const values = isList ? rest.slice(1, -1).split(',') : [rest];
  return { label, isNegated, values: new Set(values.map((value) => value.replace(/^(["'])(.*)\1$/s, '$2'))) };
}

/** The series of every database, by label and value. */
export class LabelIndex {
  private readonly series = new Map<string, Set<Series>>();

  add(series: Series): void {
    for (const [label, value] of series.settings.labels) {
      const pair = pairOf(label, value);
      this.series.set(pair, (this.series.get(pair) ?? new Set<Series>()).add(series));
    }
  }

  remove(series: Series): void {
    for (const [label, value] of series.settings.labels) {
      const holders = this.series.get(pairOf(label, value));
      if (holders?.delete(series) && holders.size === 0) this.series.delete(pairOf(label, value));
    }
  }

  find(filters: readonly LabelFilter[]): Series[] {
    const sizeOf = (sets: Set<Series>[]): number => sets.reduce((sum, { size }) => sum + size, 0);
    const [fewest] = filters
      .filter(({ isNegated, values }) => !isNegated && !values.has(''))
      .map(({ label, values }) => [...values].flatMap((value) => this.series.get(pairOf(label, value)) ?? []))
      .sort((a, b) => sizeOf(a) - sizeOf(b));
    if (fewest === undefined) throw new CommandError('ERR TSDB: please provide at least one matcher');
    const passes = ({ settings: { labels } }: Series): boolean =>
      filters.every(({ label, isNegated, values }) => values.has(labels.get(label) ?? '') !== isNegated);
    return fewest.flatMap((holders) => [...holders].filter(passes));
  }
}

function pairOf(label: string, value: string): string {
  return `${label.length}:${label}${value}`;
}
