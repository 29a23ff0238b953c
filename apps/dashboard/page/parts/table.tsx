import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount } from '../format.ts';
import { Button } from './controls.tsx';

export interface Column<Row> {
  readonly title: string;
  /** `wide` takes the spare room, and `bar` draws each number's share of the greatest. */
  readonly kind?: 'number' | 'bar' | 'wide' | 'code' | 'actions';
  /** What it is sorted by, and unless there is a `cell`, what it shows. */
  value?(row: Row): string | number;
  format?(value: number): string;
  cell?(row: Row): ComponentChildren;
}

const ROWS_AT_FIRST = 200;

function contentOf<Row>({ cell, value, format = formatCount }: Column<Row>, row: Row): ComponentChildren {
  if (cell !== undefined) return cell(row);
  const content = value!(row);
  return typeof content === 'number' ? format(content) : content;
}

export function Table<Row>(props: {
  rows: readonly Row[];
  columns: readonly (Column<NoInfer<Row>> | false)[];
  sortedBy?: string;
}) {
  const columns = props.columns.filter((column) => column !== false);
  const [order, setOrder] = useState({ title: props.sortedBy, isReversed: false });
  const [limit, setLimit] = useState(ROWS_AT_FIRST);
  const sortKey = columns.find(({ title }) => title === order.title)?.value;
  const compare = (a: Row, b: Row) => {
    const [x, y] = [sortKey!(a), sortKey!(b)];
    return (typeof x === 'number' ? Number(y) - x : x.localeCompare(String(y))) * (order.isReversed ? -1 : 1);
  };
  const rows = (sortKey ? props.rows.toSorted(compare) : props.rows).slice(0, limit);
  const greatest = columns.map(({ kind, value }) =>
    kind === 'bar' ? Math.max(...rows.map((row) => Number(value!(row)))) : 0,
  );
  const heading = ({ title, value }: Column<Row>) => {
    if (value === undefined) return title;
    const isSorted = title === order.title;
    return (
      <button
        type="button"
        aria-pressed={isSorted}
        onClick={() => setOrder({ title, isReversed: isSorted && !order.isReversed })}
      >
        {title}
        {isSorted && (order.isReversed ? ' ↑' : ' ↓')}
      </button>
    );
  };
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} class={column.kind}>
                {heading(column)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, rowAt) => (
            <tr key={rowAt}>
              {columns.map((column, at) => (
                <td key={column.title} class={column.kind}>
                  {contentOf(column, row)}
                  {column.kind === 'bar' && (
                    <progress max={greatest[at] || 1} value={column.value!(row)} aria-hidden="true" />
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {props.rows.length > limit && (
        <footer>
          <Button onClick={() => setLimit(2 * limit)}>Show more of {formatCount(props.rows.length)}</Button>
        </footer>
      )}
    </div>
  );
}

export function Facts({ of }: { of: readonly (readonly [string, string])[] }) {
  return (
    <dl class="facts">
      {of.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
