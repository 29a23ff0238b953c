/** What all long operations share: how they report, wait and fail. */
import { performance } from 'node:perf_hooks';
import * as timers from 'node:timers/promises';

// Taken at import, so that a test which embeds a deployment may fake timers.
const { setTimeout: sleep } = timers;

export type Progress =
  | { readonly type: 'step' | 'warning'; readonly message: string }
  | {
      readonly type: 'progress';
      readonly unit: 'slots' | 'keys';
      readonly done: number;
      readonly total: number;
      readonly keysMoved: number;
    };

export interface Operation {
  readonly report?: ((progress: Progress) => void) | undefined;
  /** Stops the operation at the next point where that leaves the deployment whole. */
  readonly signal?: AbortSignal | undefined;
}

/** A fault of the request or of the deployment, as opposed to a bug. Its message is for the user. */
export class TopologyError extends Error {}

const PATIENCE_MS = 60_000;

export function step({ report }: Operation, message: string): void {
  report?.({ type: 'step', message });
}

export function warn({ report }: Operation, message: string): void {
  report?.({ type: 'warning', message });
}

/** Polls until `check` gives something truthy. A TopologyError from it counts as "not yet". */
export async function waitFor<T>(
  what: string,
  check: () => Promise<T | false | undefined>,
  { signal, timeoutMs = PATIENCE_MS }: Operation & { readonly timeoutMs?: number } = {},
): Promise<T> {
  const startMs = performance.now();
  for (;;) {
    signal?.throwIfAborted();
    const outcome = await attempt(check());
    if (outcome && !(outcome instanceof TopologyError)) return outcome;
    const waitedMs = performance.now() - startMs;
    const cause = outcome instanceof TopologyError ? `: ${outcome.message}` : '';
    if (waitedMs > timeoutMs)
      throw new TopologyError(`Gave up after ${timeoutMs / 1000} s waiting for ${what}${cause}`);
    // Backing off in proportion keeps short waits exact and long ones cheap.
    await sleep(Math.min(100, 5 + waitedMs / 20));
  }
}

/** Gives a TopologyError as a value. A bug still rejects. */
export function attempt<T>(work: Promise<T>): Promise<T | TopologyError> {
  return work.catch((error: unknown) => {
    if (error instanceof TopologyError) return error;
    throw error;
  });
}

/** Runs `work` on all items at once, and lets every one end before it fails, naming each different cause. */
export async function onEach<T, R>(items: readonly T[], work: (item: T, index: number) => Promise<R>): Promise<R[]> {
  const outcomes = await Promise.all(items.map((item, index) => attempt(work(item, index))));
  const causes = new Set(outcomes.flatMap((outcome) => (outcome instanceof TopologyError ? outcome.message : [])));
  if (causes.size > 0) throw new TopologyError([...causes].join('\n'));
  return outcomes as R[];
}
