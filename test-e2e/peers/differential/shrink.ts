import type { Catalogue } from './catalogue.ts';
import type { Words } from './hints.ts';
import { type Difference, OracleFailure, type Pair } from './pair.ts';

const BUDGET_MS = 15_000;

/** Removes runs of items, long ones first, for as long as `stillFails` agrees. */
export async function minimise<T>(items: T[], stillFails: (fewer: T[]) => Promise<boolean>): Promise<void> {
  let kept = items;
  // Powers of two keep pairs, such as fields and values, together; so does working from the end.
  for (let run = 2 ** Math.floor(Math.log2(kept.length)); run >= 1; run /= 2) {
    for (let end = kept.length; end >= run; ) {
      const fewer = kept.toSpliced(end - run, run);
      if (await stillFails(fewer)) kept = fewer;
      end -= run;
    }
  }
}

/** Drops the commands, and then the arguments, that a difference does not need. */
export async function shrink(found: Difference, pair: Pair, catalogue: Catalogue): Promise<Difference> {
  const deadline = performance.now() + BUDGET_MS;
  const kindOf = ({ ours, theirs, commands }: Difference) =>
    ours ? `${catalogue.nameOf(commands.at(-1)!)} ${ours.type} ${theirs.type}` : 'no reply';
  let best = found;

  async function attempt(commands: Words[]): Promise<boolean> {
    if (performance.now() > deadline || !commands.every((words) => catalogue.canCompare(words))) return false;
    const difference = await pair.compare(commands).catch((error) => {
      if (!(error instanceof OracleFailure)) throw error;
    });
    if (!difference || kindOf(difference) !== kindOf(found)) return false;
    best = difference;
    return true;
  }

  await minimise(best.commands, attempt);
  for (let i = 0; i < best.commands.length; i++) {
    const { commands } = best;
    const [name, ...rest] = commands[i]!;
    await minimise(rest, (fewer) => attempt(commands.with(i, [name!, ...fewer])));
  }
  await minimise(best.commands, attempt);
  return best;
}
