import { basename, resolve } from 'node:path';
import { executable } from '@cinnabar/test-e2e/standalone';
import { InvalidArgumentError, program } from 'commander';
import { compare, type Result } from './compare.ts';
import { Contender } from './contender.ts';
import { claimCores } from './cores.ts';
import { record } from './record.ts';
import { recordCommands } from './record-commands.ts';
import { formatLine, formatRanking, formatResult } from './report.ts';
import type { Workload } from './workload.ts';

type Extra = { name: string; path: string };
type Options = { rounds?: number; quick?: boolean; also?: Extra[]; json?: boolean; list?: boolean; record?: boolean };

/** Its workloads are many, so they are reported together, in order of ratio. */
const COMMANDS_SUITE = 'commands/';

function parseRounds(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a positive integer.');
  return Number(text);
}

function parseExtra(text: string, earlier: Extra[] = []): Extra[] {
  const [, name, path] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !path) throw new InvalidArgumentError('Expected name=path.');
  return [...earlier, { name, path: resolve(path) }];
}

function selectWorkloads(filters: string[]): Workload[] {
  const suites = import.meta.glob<Workload[]>('./suites/*.ts', { eager: true, import: 'default' });
  const all = Object.entries(suites).flatMap(([file, workloads]) =>
    workloads.map((workload) => ({ ...workload, name: `${basename(file, '.ts')}/${workload.name}` })),
  );
  const selected = filters.flatMap((filter) => {
    const pattern = new RegExp(filter, 'i');
    const matches = all.filter(({ name }) => pattern.test(name));
    if (matches.length === 0) throw new Error(`No workload matches "${filter}". --list shows them all.`);
    return matches;
  });
  return filters.length ? [...new Set(selected)] : all;
}

async function main(filters: string[], options: Options): Promise<void> {
  const workloads = selectWorkloads(filters);
  if (options.list) return console.log(workloads.map(({ name }) => name).join('\n'));

  const cores = claimCores();
  const contenders = [
    new Contender('cinnabar', 'ours', executable('cinnabar'), cores),
    ...(['redis', 'valkey'] as const).map((peer) => new Contender(peer, 'peer', executable(peer), cores)),
    ...(options.also ?? []).map(({ name, path }) => new Contender(name, 'extra', path, cores)),
  ];
  if (!options.json) console.log('Medians. "ns" is server CPU for each operation; ratios are to the better peer.');
  const allNames = selectWorkloads([]).map(({ name }) => name);
  const results: Result[] = [];
  const stopKept = () => Promise.all(contenders.map((contender) => contender.stopKept()));
  const suiteOf = (workload?: Workload) => workload?.name.split('/')[0];
  for (const [i, workload] of workloads.entries()) {
    const isCommand = workload.name.startsWith(COMMANDS_SUITE);
    if (suiteOf(workload) !== suiteOf(workloads[i - 1])) await stopKept();
    const rivals = workload.rivals?.map((name) => new Contender(name, 'peer', name, cores));
    const result = await compare(workload, rivals ? [contenders[0]!, ...rivals] : contenders, options);
    results.push(result);
    if (isCommand) {
      console.error(formatLine(result));
      continue;
    }
    if (options.record && !result.rows[0]!.error) record(result, options.quick === true, allNames);
    if (!options.json) console.log(`\n${formatResult(result)}`);
  }
  await stopKept();
  const commands = results.filter(({ name }) => name.startsWith(COMMANDS_SUITE));
  const measuredAll =
    commands.filter(({ rows }) => rows[0]!.ratio !== undefined).length ===
    allNames.filter((name) => name.startsWith(COMMANDS_SUITE)).length;
  if (options.record && measuredAll) recordCommands(commands);
  if (commands.length > 0 && !options.json) console.log(`\n${formatRanking(commands)}`);
  if (options.json) console.log(JSON.stringify(results, null, 2));
  // A missed target is a finding, but a workload that we cannot run is a fault.
  if (results.some(({ rows }) => rows[0]!.error)) process.exitCode = 1;
}

await program
  .name('npm run bench --')
  .description('Measures Cinnabar beside Redis and Valkey, found through REDIS_BIN and VALKEY_BIN. Linux only.')
  .argument('[filters...]', 'regular expressions; run the workloads whose "suite/name" matches any')
  .option('--rounds <n>', 'how many rounds to take the median of', parseRounds)
  .option('--quick', 'fewer and shorter rounds, for a rough figure')
  .option('--also <name=path>', 'measure another redis-server too; may be repeated', parseExtra)
  .option('--json', 'print the results as JSON')
  .option('--record', 'write the results into docs/performance.md and its chart')
  .option('--list', 'print the names of the workloads, and run nothing')
  .action(main)
  .parseAsync()
  .catch((error: Error) => program.error(error.message));
