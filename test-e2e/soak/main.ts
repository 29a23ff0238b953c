import { program } from 'commander';
import { parseCount } from '../support/options.ts';
import { type SoakOptions, soak } from './soak.ts';

await program
  .name('npm run soak --')
  .description('Keeps a cluster under mixed load through kills and resharding, and checks its data and its memory.')
  .option('--seconds <n>', 'how long to run', parseCount, 1800)
  .option('--keys <n>', 'how many keys to follow', parseCount, 12_000)
  .option('--rate <n>', 'writes a second', parseCount, 400)
  .option('--async', 'acknowledge writes without waiting for the replica, as by default')
  .action(async (options: SoakOptions) => void (await soak(options, console.log)))
  .parseAsync()
  .catch((error: Error) => program.error(error.stack!));
