const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat('en');

type Units = readonly (readonly [name: string, size: number])[];

const SIZES: Units = ['B', 'KB', 'MB', 'GB', 'TB'].map((name, power) => [name, 1024 ** power]);
const TIMES: Units = [
  ['µs', 0.001],
  ['ms', 1],
  ['s', 1000],
  ['min', 60_000],
  ['h', 3600_000],
  ['d', 86_400_000],
];

function inUnits(value: number, units: Units): string {
  const [name, size] = units.findLast(([, unit]) => value >= unit) ?? units[0]!;
  return `${rounded.format(value / size)} ${name}`;
}

export const formatCount = (count: number): string => whole.format(count);
export const formatCompact = (value: number): string => compact.format(value);
export const formatSize = (bytes: number): string => inUnits(bytes, SIZES);
export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
export const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** From a minute up it is in two units, such as 2 h 30 min. */
export function formatDuration(ms: number): string {
  if (ms < 60_000) return ms === 0 ? '0 s' : inUnits(ms, TIMES);
  const at = TIMES.findLastIndex(([, size]) => ms >= size);
  const [[name, size], [minorName, minorSize]] = [TIMES[at]!, TIMES[at - 1]!];
  const minor = Math.floor((ms % size) / minorSize);
  return `${formatCount(Math.floor(ms / size))} ${name}${minor > 0 ? ` ${minor} ${minorName}` : ''}`;
}

export function formatTime(time: number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? '' : `${date.toLocaleDateString('en', { month: 'short', day: 'numeric' })} `;
  return day + date.toLocaleTimeString('en-GB');
}
