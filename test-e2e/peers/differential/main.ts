import { randomInt } from 'node:crypto';
import { InvalidArgumentError, program } from 'commander';
import { parseCount } from '../../support/options.ts';
import { ServerProcess } from '../../support/standalone.ts';
import { GROUP_NAMES } from './catalogue.ts';
import { SERVER_ARGS } from './pair.ts';
import { runDifferential } from './run.ts';

function parseGroups(text: string): string[] {
  const groups = text.split(',');
  if (groups.every((group) => GROUP_NAMES.includes(group))) return groups;
  throw new InvalidArgumentError(`The groups are ${GROUP_NAMES.join(', ')}.`);
}

async function main(options: Parameters<typeof runDifferential>[1]): Promise<void> {
  const started: ServerProcess[] = [];
  try {
    for (const implementation of ['cinnabar', 'redis'] as const) {
      started.push(await ServerProcess.launch({ implementation, args: SERVER_ARGS }));
    }
    const servers = { ours: started[0]!, theirs: started[1]! };
    const { compared, differences, oracleFailures, onlyFailed } = await runDifferential(servers, options, console.log);
    console.log(`Seed ${options.seed}: ${compared} commands, ${differences} differences.`);
    if (oracleFailures) console.log(`Redis itself failed in ${oracleFailures} scenarios, which prove nothing.`);
    if (onlyFailed.length) console.log(`Only errors were compared, so check the hints of: ${onlyFailed.join(', ')}`);
    process.exitCode = differences ? 1 : 0;
  } finally {
    await Promise.all(started.map((server) => server.dispose()));
  }
}

await program
  .name('npm run differential --')
  .description('Sends random commands to Cinnabar and to Redis (found through REDIS_BIN), and shrinks any difference.')
  .option('--commands <n>', 'how many commands to send', parseCount, 100_000)
  .option('--seconds <n>', 'stop after this long, even if commands are left', parseCount)
  .option('--seed <n>', 'the same seed and groups give the same commands', parseCount, randomInt(2 ** 31))
  .option('--groups <names>', 'command groups, separated by commas', parseGroups, GROUP_NAMES)
  .option('--max-differences <n>', 'stop after this many', parseCount, 8)
  .action(main)
  .parseAsync()
  .catch((error: Error) => program.error(error.message));
