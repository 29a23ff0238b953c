import { useMemo, useState } from 'preact/hooks';
import type { Reading, Sample } from '../../src/watch/history.ts';
import { formatCompact, formatSize, sum } from '../format.ts';
import { useCurrent, useLoad } from '../hooks.ts';
import { Chart } from '../parts/chart.tsx';
import { Segments } from '../parts/controls.tsx';
import { Empty, WhenLoaded } from '../parts/states.tsx';
import { colourAt } from '../theme.ts';

interface Measure {
  readonly title: string;
  readonly format: (value: number) => string;
  /** The figure of several nodes together. */
  of(readings: Reading[]): number | null;
}

interface Shown {
  readonly node: string | undefined;
  readonly isSplit: boolean;
  readonly measures: readonly Measure[];
}

const LINES: [boolean, string][] = [
  [false, 'Total'],
  [true, 'By node'],
];
const MINUTE_MS = 60_000;
const SPANS: [number, string][] = [
  [5 * MINUTE_MS, '5 min'],
  [15 * MINUTE_MS, '15 min'],
  [180 * MINUTE_MS, '3 h'],
  [1440 * MINUTE_MS, '24 h'],
];

const total = (name: keyof Reading) => (readings: Reading[]) => sum(readings.map((reading) => reading[name]));

function hitRate(readings: Reading[]): number | null {
  const hits = total('hits')(readings);
  const lookups = hits + total('misses')(readings);
  return lookups === 0 ? null : (100 * hits) / lookups;
}

const MEASURES: readonly Measure[] = [
  { title: 'Operations a second', format: formatCompact, of: total('operations') },
  { title: 'Memory', format: formatSize, of: total('memory') },
  { title: 'Hit rate', format: (rate) => `${formatCompact(rate)}%`, of: hitRate },
  { title: 'Clients', format: formatCompact, of: total('clients') },
  { title: 'Evictions a second', format: formatCompact, of: total('evictions') },
  { title: 'Replication lag', format: formatSize, of: (readings) => Math.max(...readings.map(({ lag }) => lag)) },
];

/** An empty sample breaks the line where the dashboard was not running. */
function withGaps(samples: readonly Sample[], longestStepMs: number): Sample[] {
  return samples.flatMap((sample, at) =>
    sample.time - (samples[at - 1] ?? sample).time > longestStepMs
      ? [{ time: sample.time - 1, nodes: {} }, sample]
      : sample,
  );
}

function Grid({ samples, node, isSplit, measures }: Shown & { samples: Sample[] }) {
  const addresses = node ? [node] : [...new Set(samples.flatMap(({ nodes }) => Object.keys(nodes)))].sort();
  const groups = isSplit ? addresses.map((address) => [address]) : [addresses];
  const times = samples.map(({ time }) => time);
  const figure = (measure: Measure, { nodes }: Sample, group: string[]) => {
    const readings = group.flatMap((address) => nodes[address] ?? []);
    return readings.length === 0 ? null : measure.of(readings);
  };
  return (
    <>
      {isSplit && (
        <div class="row legend">
          {addresses.map((address, at) => (
            <span key={address}>
              <i class="dot" style={{ background: colourAt(at) }} /> {address}
            </span>
          ))}
        </div>
      )}
      <div class="charts">
        {measures.map((measure, measureAt) => {
          const latest = figure(measure, samples.at(-1)!, addresses);
          const lines = groups.map((group, at) => ({
            label: isSplit ? group[0]! : (node ?? 'All nodes'),
            colour: colourAt(isSplit ? at : measureAt),
            values: samples.map((sample) => figure(measure, sample, group)),
          }));
          return (
            <section key={measure.title} class="card">
              <div class="row">
                <h2>{measure.title}</h2>
                <b>{latest === null ? '–' : measure.format(latest)}</b>
              </div>
              <Chart
                times={times}
                lines={lines}
                height={measures.length > 2 ? 210 : 150}
                format={measure.format}
                scale={measure.format === formatSize ? 'size' : 'count'}
              />
            </section>
          );
        })}
      </div>
    </>
  );
}

function History({ spanMs, node, isSplit, measures }: Shown & { spanMs: number }) {
  const { call } = useCurrent();
  const isFine = spanMs <= 15 * MINUTE_MS;
  const kept = useMemo(() => ({ samples: [] as Sample[] }), [spanMs]);
  const loadNewer = async () => {
    const before = kept.samples;
    const newer = await call('readHistory', { tier: isFine ? 'seconds' : 'minutes', after: before.at(-1)?.time ?? 0 });
    const all = [...before, ...newer];
    kept.samples = all.filter(({ time }) => time > all.at(-1)!.time - spanMs);
    return withGaps(kept.samples, isFine ? 15_000 : 2 * MINUTE_MS);
  };
  const history = useLoad(loadNewer, spanMs, isFine ? 1000 : 15_000);
  const { data = [] } = history;
  const grid = useMemo(
    () => data.length > 1 && <Grid samples={data} node={node} isSplit={isSplit} measures={measures} />,
    [data, node, isSplit],
  );
  const empty = (
    <Empty icon="monitor" title="Collecting the first samples">
      <p>There is a point for each {isFine ? 'second' : 'minute'} in which a node answered.</p>
    </Empty>
  );
  return <WhenLoaded from={history}>{() => grid || empty}</WhenLoaded>;
}

export function RecentLoad() {
  return <History spanMs={5 * MINUTE_MS} node={undefined} isSplit={false} measures={MEASURES.slice(0, 2)} />;
}

export function Charts({ node }: { node: string | undefined }) {
  const { site } = useCurrent();
  const [spanMs, setSpanMs] = useState(5 * MINUTE_MS);
  const [isSplit, setIsSplit] = useState(false);
  return (
    <>
      <div class="row">
        <Segments label="Time span" value={spanMs} options={SPANS} onChange={setSpanMs} />
        {node === undefined && site.nodes.length > 1 && (
          <Segments label="Lines" value={isSplit} options={LINES} onChange={setIsSplit} />
        )}
      </div>
      <History spanMs={spanMs} node={node} isSplit={isSplit} measures={MEASURES} />
    </>
  );
}
