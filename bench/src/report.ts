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

export function betterPeer({ better, rows }: Result): Row | undefined {
  const peers = rows.slice(1).filter((row) => row.value !== undefined && row.ratio === undefined);
  return peers.sort((a, b) => (better === 'lower' ? 1 : -1) * (a.value! - b.value!))[0];
}

export function geometricMean(ratios: number[]): number {
  return Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
}

/** The ratios of ours and of any extra servers, then our figure and the better peer's. */
export function formatLine(result: Result): string {
  const { name, unit, rows } = result;
  const { value, error } = rows[0]!;
  if (value === undefined) return `failed: ${error}  ${name}`;
  const ratios = rows.flatMap(({ ratio }) => (ratio === undefined ? [] : `${ratio.toFixed(2).padStart(6)}x`));
  const figures = [value, betterPeer(result)?.value ?? Number.NaN].map((each) => figure(each).padStart(11));
  return `${ratios.join('')}${figures.join('')} ${unit}  ${name}`;
}

export function formatRanking(results: Result[]): string {
  const ratioOf = ({ rows }: Result) => rows[0]!.ratio ?? 0;
  const mean = geometricMean(results.map(ratioOf).filter((ratio) => ratio > 0));
  const ranked = results.toSorted((a, b) => ratioOf(b) - ratioOf(a));
  return [...ranked.map(formatLine), `${mean.toFixed(2).padStart(6)}x geometric mean`].join('\n');
}
