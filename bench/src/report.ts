import type { Result, Row } from './compare.ts';

export function figure(value: number): string {
  return value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

function formatRow({ server, value, perSecond, p99Ms, ratio, error }: Row, unit: string): string {
  const name = `  ${server.padEnd(12)}`;
  if (value === undefined) return `${name}failed: ${error}`;
  return [
    name,
    `${figure(value).padStart(11)} ${unit.padEnd(6)}`,
    perSecond === undefined ? '' : `${figure(perSecond).padStart(11)} ops/s`,
    p99Ms === undefined ? '' : `   p99 ${p99Ms.toFixed(2).padStart(7)} ms`,
    ratio === undefined ? '' : `${ratio.toFixed(2).padStart(8)}x`,
  ].join('');
}

export function formatTarget({ target, unit }: Result): string {
  return typeof target === 'number' ? `${figure(target)}x` : `${figure(target.limit)} ${unit}`;
}

export function formatResult(result: Result): string {
  const { name, unit, met, rows } = result;
  const title = `${name}   (target ${formatTarget(result)}: ${met ? 'met' : 'MISSED'})`;
  return [title, ...rows.map((row) => formatRow(row, unit))].join('\n');
}
