/** Writes the table of every command's ratios, from one whole run of the `commands` suite. */
import { readFileSync, writeFileSync } from 'node:fs';
import type { Result } from './compare.ts';
import { geometricMean } from './report.ts';

const PAGE = 'docs/performance-by-command.md';
/** The tables follow this line and end the page. */
const MARKER = "<!-- npm run bench -- '^commands/' --record -->";

const row = (cells: string[]) => `| ${cells.join(' | ')} |`;

export function recordCommands(results: Result[]): void {
  const measured = results.map(({ name, rows, met }) => {
    const [, call, size] = /\/(.*), (\w+)$/.exec(name)!;
    return { call: call!, size: size!, ratio: rows[0]!.ratio!, met };
  });
  const sizes = [...new Set(measured.map(({ size }) => size))];
  const header = (title: string) => [row([title, ...sizes]), row(['---', ...sizes.map(() => '---:')])];
  const bySize = sizes.map((size) => measured.filter((each) => each.size === size));
  const summary = [
    row(['Geometric mean', ...bySize.map((all) => `${geometricMean(all.map(({ ratio }) => ratio)).toFixed(2)}x`)]),
    row(['Calls under 0.8x', ...bySize.map((all) => `${all.filter(({ met }) => !met).length} of ${all.length}`)]),
  ];
  const worstFirst = new Set(measured.toSorted((a, b) => a.ratio - b.ratio).map(({ call }) => call));
  const calls = [...worstFirst].map((call) => {
    const cells = bySize.map((all) => all.find((each) => each.call === call));
    return row([
      `\`${call}\``,
      ...cells.map((cell) => cell?.ratio.toFixed(2).replace(/.+/, cell.met ? '$&' : '**$&**') ?? ''),
    ]);
  });
  const [prose] = readFileSync(PAGE, 'utf8').split(MARKER);
  writeFileSync(
    PAGE,
    `${[prose + MARKER, '', ...header(''), ...summary, '', ...header('Call'), ...calls].join('\n')}\n`,
  );
}
