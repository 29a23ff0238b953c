/** Keeps the table in docs/performance.md, and the chart that is drawn from it. */
import { readFileSync, writeFileSync } from 'node:fs';
import { drawChart } from './chart.ts';
import type { Result } from './compare.ts';
import { betterPeer, figure, formatTarget } from './report.ts';

const PAGE = 'docs/performance.md';
const CHART = 'docs/performance.svg';
/** The table follows this line and ends the page. */
const MARKER = '<!-- npm run bench -- --record -->';
const HEADER = [
  '| Workload | Cinnabar | Better peer | Ratio | Target | Met |',
  '| --- | ---: | ---: | ---: | ---: | --- |',
];
const QUICK_MARK = ' †';

const CHARTED = [
  'sorted-sets/ZRANK in 1M members',
  'sorted-sets/ZADD to 1M members',
  'pubsub/PUBLISH of 32 bytes to 100, pipeline 64',
  'persistence/SET pipeline 64, AOF everysec',
  'scripts/rate limiter, fixed window',
  'hashes/HSET, 1M fields',
  'streams/XADD, 1M entries',
  'strings/SET pipeline 64',
  'strings/GET pipeline 64',
  'strings/GET no pipeline',
  'bits/BITCOUNT 1 MB',
];

function cellsOf(result: Result, isQuick: boolean): string[] {
  const { name, unit, met, rows } = result;
  const [ours] = rows;
  const best = betterPeer(result);
  return [
    name + (isQuick ? QUICK_MARK : ''),
    `${figure(ours!.value!)} ${unit}`,
    best === undefined
      ? ''
      : `${figure(best.value!)} (${best.server}${rows.some(({ error }) => error) ? ' only' : ''})`,
    ours!.ratio === undefined || !Number.isFinite(ours!.ratio) ? '' : `${ours!.ratio.toFixed(2)}x`,
    formatTarget(result),
    met ? 'yes' : '**no**',
  ];
}

/** Puts a result in place of its workload's row. The table keeps the order of `names`, and drops what is not there. */
export function record(result: Result, isQuick: boolean, names: readonly string[]): void {
  const [prose, table = ''] = readFileSync(PAGE, 'utf8').split(MARKER);
  const lines = table.trim().split('\n').slice(HEADER.length);
  const all = [...lines.map((line) => line.slice(2, -2).split(' | ')), cellsOf(result, isQuick)];
  const byName = new Map(all.map((cells) => [cells[0]!.replace(QUICK_MARK, ''), cells]));
  const rows = names.flatMap((name) => (byName.has(name) ? `| ${byName.get(name)!.join(' | ')} |` : []));
  writeFileSync(PAGE, `${prose}${MARKER}\n\n${[...HEADER, ...rows].join('\n')}\n`);

  const bars = CHARTED.filter((name) => byName.has(name)).map((name) => ({
    label: name.slice(name.indexOf('/') + 1),
    ratio: Number.parseFloat(byName.get(name)![3]!),
  }));
  writeFileSync(CHART, drawChart(bars.sort((a, b) => b.ratio - a.ratio)));
}
