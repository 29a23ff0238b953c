/** --latency, --latency-history, --latency-dist and --intrinsic-latency. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { formatFixed } from '@cinnabar/bytes';
import type { Context } from '../connect.ts';
import type { Format } from '../format.ts';
import { poll } from './poll.ts';

const SAMPLE_PAUSE_MS = 10;

class Samples {
  readonly since = performance.now();
  private least = Number.POSITIVE_INFINITY;
  private most = 0;
  private total = 0;
  private count = 0;

  add(ms: number): void {
    this.least = Math.min(this.least, ms);
    this.most = Math.max(this.most, ms);
    this.total += ms;
    this.count++;
  }

  describe(format: Format): string {
    const { count } = this;
    const [min, max, avg] = [Math.floor(this.least), Math.ceil(this.most), formatFixed(this.total / count, 2)];
    if (format === 'standard') return `\x1b[0G\x1b[2Kmin: ${min}, max: ${max}, avg: ${avg} (${count} samples)`;
    if (format.endsWith('json')) return `{"min": ${min}, "max": ${max}, "avg": ${avg}, "count": ${count}}\n`;
    return `${[min, max, avg, count].join(format === 'csv' ? ',' : ' ')}\n`;
  }
}

export async function showLatency(context: Context): Promise<void> {
  const { options, output } = context;
  const isHistory = options.mode === 'latency-history';
  const periodMs = options.intervalMs || (isHistory ? 15_000 : 1000);
  let samples = new Samples();
  for await (const { tookMs } of poll(context, 'PING', SAMPLE_PAUSE_MS)) {
    samples.add(tookMs);
    const elapsedMs = performance.now() - samples.since;
    if (isHistory || options.format === 'standard') output.write(samples.describe(options.format));
    else if (elapsedMs > periodMs) return output.write(samples.describe(options.format));
    if (!isHistory || elapsedMs <= periodMs) continue;
    output.line(` -- ${formatFixed(elapsedMs / 1000, 2)} seconds range`);
    samples = new Samples();
  }
}

/** Each column of the spectrum has a symbol, and all but the last have a greatest latency in milliseconds. */
const SYMBOLS = [...'.-*#123456789ABCDEFGHIJKLMNOPQ?'];
const LIMITS_MS = [
  ...[0.01, 0.125, 0.25, 0.5, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 30, 40, 50, 100, 200, 300, 400, 500],
  ...[1, 2, 4, 8, 16, 30, 60].map((seconds) => seconds * 1000),
];
const COLOURS = [0, 233, 234, 235, 237, 239, 241, 243, 245, 247, 144, 143, 142, 184, 226, 214, 208, 202, 196];
const GREYS = [0, 233, 234, 235, 237, 239, 241, 243, 245, 247, 249, 251, 253];
const ROWS_PER_LEGEND = 20;

function legend(palette: readonly number[]): string {
  return `---------------------------------------------
. - * #          .01 .125 .25 .5 milliseconds
1,2,3,...,9      from 1 to 9     milliseconds
A,B,C,D,E        10,20,30,40,50  milliseconds
F,G,H,I,J        .1,.2,.3,.4,.5       seconds
K,L,M,N,O,P,Q,?  1,2,4,8,16,30,60,>60 seconds
From 0 to 100%: ${palette.map((colour) => `\x1b[48;5;${colour}m `).join('')}\x1b[0m
---------------------------------------------`;
}

export async function showLatencySpectrum(context: Context): Promise<void> {
  const { options, output } = context;
  const palette = options.isMonochrome ? GREYS : COLOURS;
  const counts = SYMBOLS.map(() => 0);
  let since = performance.now();
  let rows = 0;
  for await (const { tookMs } of poll(context, 'PING', SAMPLE_PAUSE_MS)) {
    counts[LIMITS_MS.filter((limit) => limit < tookMs).length]!++;
    if (performance.now() - since <= (options.intervalMs || 1000)) continue;
    if (rows++ % ROWS_PER_LEGEND === 0) output.line(legend(palette));
    const total = counts.reduce((sum, count) => sum + count);
    const colourOf = (count: number) => palette[Math.ceil((count / total) * (palette.length - 1))];
    output.line(
      `\x1b[38;5;0m${counts.map((count, i) => `\x1b[48;5;${colourOf(count)}m${SYMBOLS[i]}`).join('')}\x1b[0m`,
    );
    counts.fill(0);
    since = performance.now();
  }
}

/** How long the loop runs before it lets output and Ctrl-C through. */
const BURST_MS = 100;

/** Reads the clock in a loop. A long gap between two readings is time for which the process did not run. */
export async function showIntrinsicLatency({ options, output }: Context): Promise<void> {
  const start = performance.now();
  let end = start + Number(options.modeArgument) * 1000;
  process.once('SIGINT', () => (end = 0));
  let runs = 0;
  let worstUs = 0;
  for (let now = start; now < end; await nextTurn()) {
    now = performance.now();
    for (const burstEnd = Math.min(now + BURST_MS, end); now < burstEnd; runs++) {
      const before = now;
      now = performance.now();
      const gapUs = Math.floor((now - before) * 1000);
      if (gapUs <= worstUs) continue;
      worstUs = gapUs;
      output.line(`Max latency so far: ${gapUs} microseconds.`);
      now = performance.now();
    }
  }
  const meanUs = ((performance.now() - start) * 1000) / runs;
  const mean = `${formatFixed(meanUs, 4)} microseconds / ${formatFixed(meanUs * 1000, 2)} nanoseconds`;
  output.line(`\n${runs} total runs (avg latency: ${mean} per run).`);
  output.line(`Worst run took ${formatFixed(worstUs / meanUs, 0)}x longer than the average latency.`);
}
