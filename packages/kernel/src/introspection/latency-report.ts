/** The texts of LATENCY GRAPH and LATENCY DOCTOR. */
import type { LatencyEvent, LatencyMonitor } from './latency-monitor.ts';

const GRAPH_COLUMNS = 80;
const GRAPH_ROWS = 4;

const AGE_UNITS = [
  ['d', 86400],
  ['h', 3600],
  ['m', 60],
] as const;

/** By the start of an event's name. */
const ADVICE = {
  command: 'SLOWLOG GET names the slow commands. Prefer SCAN to KEYS, and read large collections in parts.',
  'fast-command': 'Constant-time commands were slow: look for very large values, swapping or a starved CPU.',
  aof: 'The disk was slow. Consider `appendfsync everysec`, or a disk that nothing else is using.',
};

function formatAge(seconds: number): string {
  const [unit, size] = AGE_UNITS.find(([, length]) => seconds >= length) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

/** A column for each spike, with its age written downwards below it. */
export function drawGraph(name: string, { spikes, worstEverMs }: LatencyEvent, nowSecond: number): string {
  const high = Math.max(...spikes.map(({ ms }) => ms));
  const low = Math.min(...spikes.map(({ ms }) => ms));
  const columns = spikes.map(({ second, ms }) => {
    const height = 1 + Math.round(((ms - low) / (high - low || 1)) * (GRAPH_ROWS - 1));
    return `${'#'.padEnd(height, '|').padStart(GRAPH_ROWS)} ${formatAge(nowSecond - second)}`;
  });
  const lines = [
    `${name} - high ${high} ms, low ${low} ms (all time high ${worstEverMs} ms)`,
    '-'.repeat(GRAPH_COLUMNS),
  ];
  for (let first = 0; first < columns.length; first += GRAPH_COLUMNS) {
    const shown = columns.slice(first, first + GRAPH_COLUMNS);
    const rowCount = Math.max(...shown.map((column) => column.length));
    for (let row = 0; row < rowCount; row++) lines.push(shown.map((column) => column[row] ?? ' ').join(''));
    lines.push('');
  }
  return lines.join('\n');
}

function describeEvent(name: string, { spikes, worstEverMs }: LatencyEvent, nowSecond: number): string {
  const averageMs = Math.round(spikes.reduce((sum, { ms }) => sum + ms, 0) / spikes.length);
  const advice = Object.entries(ADVICE).find(([prefix]) => name.startsWith(prefix))?.[1];
  const facts = `${spikes.length} latency spikes in ${formatAge(nowSecond - spikes[0]!.second)}`;
  return `${name}: ${facts} (average ${averageMs} ms, worst ever ${worstEverMs} ms).\n${advice ? `  ${advice}\n` : ''}`;
}

export function diagnose({ events, thresholdMs }: LatencyMonitor, nowSecond: number): string {
  if (events.size > 0) return [...events].map(([name, event]) => describeEvent(name, event, nowSecond)).join('');
  if (thresholdMs !== Infinity) return `Nothing has taken ${thresholdMs} ms or longer.\n`;
  return 'Latency monitoring is off. Turn it on with CONFIG SET latency-monitor-threshold <milliseconds>.\n';
}
