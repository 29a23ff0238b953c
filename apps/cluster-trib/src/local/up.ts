import { once } from 'node:events';
import { LocalDeployment, type LocalOptions, SERVICE, TopologyError } from '@cinnabar/topology';
import { Argument, Option } from 'commander';
import { integerFrom } from '../arguments.ts';
import { printDeployment } from '../deployment.ts';
import type { Session } from '../session.ts';
import { startDashboard } from './dashboard.ts';
import { type LayoutFlags, layoutOf, withLayoutFlags } from './layout.ts';

interface UpFlags extends LayoutFlags {
  readonly port?: number;
  readonly sentinelPort?: number;
  readonly dir?: string;
  readonly dashboard?: number;
}

function howToConnect(kind: LocalOptions['kind'], { servers, sentinels }: LocalDeployment): string {
  if (kind === 'sentinel') return `redis-cli -p ${sentinels[0]!.port} sentinel get-master-addr-by-name ${SERVICE}`;
  return `redis-cli ${kind === 'cluster' ? '-c ' : ''}-p ${servers[0]!.port}`;
}

async function keepRunning({ terminal }: Session, local: LocalDeployment, signal: AbortSignal): Promise<void> {
  const endings = local.nodes.map(async ({ exited, address, logPath }) => {
    await exited;
    if (!signal.aborted) terminal.report({ type: 'warning', message: `${address} has ended. Its log is ${logPath}` });
  });
  if (!signal.aborted) await Promise.race([once(signal, 'abort'), Promise.all(endings)]);
  if (!signal.aborted) throw new TopologyError('Every node has ended');
}

export function addUp(session: Session): void {
  const command = session.program
    .command('up')
    .description('run a deployment as local processes, until Ctrl-C')
    .addArgument(new Argument('<kind>', 'what to run').choices(['replica', 'sentinel', 'cluster']))
    .option(
      '--port <n>',
      'the first port, or 0 for free ones (default: 7000 for a cluster, otherwise 6379)',
      integerFrom(0, 55_000),
    )
    .option(
      '--sentinel-port <n>',
      "the first sentinel's port, or 0 for free ones (default: 26379)",
      integerFrom(0, 65_533),
    )
    .option('--dir <folder>', 'keep the data and logs here, for the next run too')
    .addOption(
      new Option('--dashboard [port]', 'also run the web dashboard').preset('8001').argParser(integerFrom(0, 65_535)),
    );
  withLayoutFlags(command).action(async (kind: LocalOptions['kind'], flags: UpFlags) => {
    const { terminal } = session;
    if (flags.sentinelPort !== undefined && kind !== 'sentinel')
      throw new TopologyError('Only Sentinel has a --sentinel-port');
    const operation = session.begin();
    const local = await LocalDeployment.start({
      ...layoutOf(kind, flags),
      ...operation,
      kind,
      port: (flags.port ?? (kind === 'cluster' ? 7000 : 6379)) || undefined,
      sentinelPort: (flags.sentinelPort ?? 26379) || undefined,
      folder: flags.dir,
    });
    let stopDashboard: (() => Promise<unknown>) | undefined;
    try {
      terminal.line();
      printDeployment(terminal, await local.inspect());
      terminal.line();
      terminal.line(`  Connect  ${terminal.colors.cyan(howToConnect(kind, local))}`);
      terminal.line(
        `  Files    ${local.folder}${flags.dir === undefined ? ' (deleted at the end; --dir keeps them)' : ''}`,
      );
      terminal.line();
      terminal.ok('Ready. Ctrl-C stops it.');
      if (flags.dashboard !== undefined) stopDashboard = startDashboard(terminal, local, flags.dashboard);
      await keepRunning(session, local, operation.signal);
    } finally {
      await stopDashboard?.();
      await local.stop();
    }
  });
}
