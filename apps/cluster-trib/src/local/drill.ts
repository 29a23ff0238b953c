import { FAULTS, type Fault, runDrill, type Setup } from '@cinnabar/topology/drill';
import { Argument, Option } from 'commander';
import { integerFrom } from '../arguments.ts';
import type { Session } from '../session.ts';
import { DrillDisplay } from './drill-display.ts';
import { type LayoutFlags, layoutOf, withLayoutFlags } from './layout.ts';

interface DrillFlags extends LayoutFlags {
  readonly fault: Fault;
  readonly rounds: number;
  readonly json?: boolean;
}

export function addDrill(session: Session): void {
  const command = session.program
    .command('drill')
    .description('fail a master under load, and measure the downtime and the lost writes')
    .addArgument(new Argument('<kind>', 'what to drill').choices(['sentinel', 'cluster']))
    .addOption(new Option('--fault <fault>', 'what befalls the master').choices(FAULTS).default('kill'))
    .option('--rounds <n>', 'how many times', integerFrom(1, 10_000), 1)
    .option('--json', 'print only the result, as JSON');
  withLayoutFlags(command).action(async (kind: Setup['kind'], flags: DrillFlags) => {
    const { fault, rounds, json } = flags;
    const display = json ? undefined : new DrillDisplay(session.terminal, rounds);
    const { signal } = session.begin();
    const result = await runDrill({
      ...layoutOf(kind, flags),
      kind,
      fault,
      rounds,
      signal,
      report: (event) => display?.show(event),
    });
    if (display) display.conclude(result);
    else session.terminal.json(result);
    session.hasFailed = result.lost > 0;
  });
}
