import type { Contender } from './contender.ts';
import type { Sample, Target, Workload } from './workload.ts';

/** Medians over the rounds, or why there are none. `ratio` is above 1 when this server beats the better peer. */
export type Row = { server: string; ratio?: number; error?: string } & Partial<Sample>;
export type Result = {
  name: string;
  unit: string;
  better: Workload['better'];
  target: Target;
  met: boolean;
  rows: Row[];
};

type Entry = { contender: Contender; samples: Sample[]; round?: () => Promise<Sample>; error?: string };

function median(values: (number | undefined)[]): number | undefined {
  const sorted = values.filter((value) => value !== undefined).sort((a, b) => a - b);
  return sorted.length ? (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2 : undefined;
}

/** One server's failure, such as a command that it lacks, does not stop the others. */
async function attempt(entry: Entry, step: () => Promise<unknown>): Promise<void> {
  if (entry.error) return;
  await step().catch((error: Error) => {
    entry.error = error.message;
  });
}

function summarise(workload: Workload, entries: Entry[]): Result {
  const { name, unit, better, target } = workload;
  const rows = entries.map(({ contender, samples, error }): Row => {
    if (error) return { server: contender.name, error };
    const of = (figure: keyof Sample) => median(samples.map((sample) => sample[figure]));
    return { server: contender.name, value: of('value'), perSecond: of('perSecond'), p99Ms: of('p99Ms') };
  });
  const rowsOf = (role: Contender['role']) => rows.filter((_, i) => entries[i]!.contender.role === role);
  const advantage = (value: number, other: number) => (better === 'lower' ? other / value : value / other);
  const peerValues = rowsOf('peer').flatMap((row) => row.value ?? []);
  for (const row of [...rowsOf('ours'), ...rowsOf('extra')]) {
    const { value } = row;
    if (value !== undefined && peerValues.length)
      row.ratio = Math.min(...peerValues.map((peer) => advantage(value, peer)));
  }
  const { value = Number.NaN, ratio = Number.NaN } = rowsOf('ours')[0]!;
  const isWithin = ({ limit }: { limit: number }) => (better === 'lower' ? value <= limit : value >= limit);
  const met = typeof target === 'number' ? ratio >= target : isWithin(target);
  return { name, unit, better, target, met, rows };
}

/** Measures the contenders in alternating rounds, so that a change in the machine's speed falls on all alike. */
export async function compare(
  workload: Workload,
  contenders: Contender[],
  options: { quick?: boolean; rounds?: number },
): Promise<Result> {
  const { quick = false } = options;
  const rounds = options.rounds ?? (quick ? Math.min(3, Math.ceil(workload.rounds / 2)) : workload.rounds);
  const entries = contenders.map((contender): Entry => ({ contender, samples: [] }));
  try {
    for (const entry of entries) {
      await attempt(entry, async () => {
        entry.round = await workload.prepare(entry.contender, quick);
      });
    }
    for (let round = 0; round < rounds; round++) {
      for (const entry of round % 2 ? entries.toReversed() : entries) {
        await attempt(entry, async () => entry.samples.push(await entry.round!()));
      }
    }
  } finally {
    workload.release?.();
    await Promise.all(contenders.map((contender) => contender.stopAll()));
  }
  return summarise(workload, entries);
}
