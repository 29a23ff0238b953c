import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { formatTime } from '../format.ts';

export interface Line {
  readonly label: string;
  readonly colour: string;
  readonly values: (number | null)[];
}

interface Props {
  readonly times: number[];
  readonly lines: readonly Line[];
  readonly height: number;
  /** Counts and sizes are drawn from zero, and sizes with ticks on powers of two. */
  readonly scale: 'count' | 'size' | 'fitted';
  format(value: number): string;
}

const AXIS: uPlot.Axis = {
  stroke: '#868b96',
  font: '11px Inter, system-ui, sans-serif',
  grid: { stroke: '#868b9626', width: 1 },
  ticks: { show: false },
};
const POWERS_OF_TWO = Array.from({ length: 50 }, (_, power) => 2 ** power);
const fromZero: uPlot.Range.Function = (_, __, max) => [0, max > 0 ? max * 1.08 : 1];

function labelOfTime(time: number, stepMs: number): string {
  const date = new Date(time);
  const clock = date.toLocaleTimeString('en-GB');
  if (clock === '00:00:00') return date.toLocaleDateString('en', { month: 'short', day: 'numeric' });
  return stepMs < 60_000 ? clock : clock.slice(0, 5);
}

export function Chart({ times, lines, height, scale, format }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const [pointed, setPointed] = useState<{ at: number; isLeft: boolean }>();
  const data: uPlot.AlignedData = [times, ...lines.map(({ values }) => values)];
  useLayoutEffect(() => {
    const element = holder.current!;
    const options: uPlot.Options = {
      width: element.clientWidth,
      height,
      ms: 1,
      padding: [10, 24, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false } },
      scales: scale === 'fitted' ? {} : { y: { range: fromZero } },
      axes: [
        {
          ...AXIS,
          size: 26,
          space: 56,
          grid: { show: false },
          values: (_, ticks, __, ___, step) => ticks.map((time) => labelOfTime(time, step)),
        },
        {
          ...AXIS,
          size: scale === 'fitted' ? 76 : 58,
          values: (_, ticks) => ticks.map(format),
          ...(scale === 'size' && { incrs: POWERS_OF_TWO }),
        },
      ],
      series: [
        {},
        ...lines.map(({ colour }) => ({
          stroke: colour,
          width: 1.5,
          fill: lines.length === 1 ? `${colour}1f` : undefined,
          points: { show: ({ data: [all] }: uPlot) => all.length === 1 },
        })),
      ],
      hooks: {
        setCursor: [
          ({ cursor: { idx, left = 0 }, width }) =>
            setPointed(typeof idx === 'number' ? { at: idx, isLeft: left > width / 2 } : undefined),
        ],
      },
    };
    const made = new uPlot(options, data, element);
    const observer = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height }));
    observer.observe(element);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [lines.map(({ label, colour }) => label + colour).join()]);
  useEffect(() => plot.current!.setData(data), [times]);
  return (
    <div class="chart">
      <div ref={holder} />
      {pointed !== undefined && pointed.at < times.length && (
        <div class={pointed.isLeft ? 'tip left' : 'tip'}>
          <span class="muted">{formatTime(times[pointed.at]!)}</span>
          {lines.map(({ label, colour, values }) => (
            <p key={label}>
              <i class="dot" style={{ background: colour }} />
              {label}
              <b>{typeof values[pointed.at] === 'number' ? format(values[pointed.at]!) : '–'}</b>
            </p>
          ))}
        </div>
      )}
    </div>
  );
}
