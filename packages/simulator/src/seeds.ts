import { parseArgs } from 'node:util';
import { Simulation } from './simulation.ts';

/** Runs one simulation to its end, and throws if something that must hold does not. */
export type Scenario = (simulation: Simulation) => void;

/** Tries `count` seeds in turn. */
export function firstFailure(
  scenario: Scenario,
  count: number,
  from = 1,
): { seed: number; error: unknown } | undefined {
  for (let seed = from; seed < from + count; seed++) {
    try {
      scenario(new Simulation(seed));
    } catch (error) {
      return { seed, error };
    }
  }
  return undefined;
}

/** `--seeds COUNT [--from SEED]` searches for a failure, and `--replay SEED` prints the story of one run. */
export function runFromCommandLine(scenario: Scenario): void {
  const { values } = parseArgs({
    options: { seeds: { type: 'string' }, from: { type: 'string' }, replay: { type: 'string' } },
  });
  const numberOf = (option: keyof typeof values, fallback: number) => {
    const text = values[option] ?? String(fallback);
    if (!/^\d+$/.test(text)) throw new Error(`--${option} takes a whole number, not '${text}'`);
    return Number(text);
  };
  if (values.replay !== undefined) return scenario(new Simulation(numberOf('replay', 1), console.log));

  const count = numberOf('seeds', 1000);
  const failure = firstFailure(scenario, count, numberOf('from', 1));
  if (failure === undefined) return console.log(`${count} seeds passed`);
  console.error(failure.error, `\nSeed ${failure.seed} failed. Watch it with --replay ${failure.seed}`);
  process.exitCode = 1;
}
