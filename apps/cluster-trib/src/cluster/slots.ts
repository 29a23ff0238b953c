import {
  applyRepairs,
  type Cluster,
  findProblems,
  formatRanges,
  type Move,
  moveSlots,
  planRebalance,
  planRepairs,
  planReshard,
  rangesOf,
  requireSound,
} from '@cinnabar/topology';
import { decimal, integerFrom, weights } from '../arguments.ts';
import type { Session } from '../session.ts';
import { countOf } from '../terminal.ts';
import {
  beginMigration,
  commandOnCluster,
  type MigrateFlags,
  printNodes,
  printVerdict,
  withMigrateFlags,
} from './shared.ts';

interface ReshardFlags extends MigrateFlags {
  readonly from?: string;
  readonly to?: string;
  readonly slots?: number;
}

interface RebalanceFlags extends MigrateFlags {
  readonly weight?: Record<string, number>;
  readonly useEmptyMasters?: boolean;
  readonly threshold?: number;
  readonly simulate?: boolean;
}

interface FixFlags extends MigrateFlags {
  readonly searchMultipleOwners?: boolean;
  readonly fixWithUnreachableMasters?: boolean;
}

function describeSlots(slots: readonly number[]): string {
  return `${slots.length} slots (${formatRanges(rangesOf(slots))})`;
}

function printMoves({ terminal }: Session, moves: readonly Move[]): void {
  terminal.report({ type: 'step', message: 'The plan' });
  for (const { source, target, slots } of moves)
    terminal.line(`    ${source.address} -> ${target.address}: ${describeSlots(slots)}`);
}

async function carryOut(
  session: Session,
  cluster: Cluster,
  moves: readonly Move[],
  flags: MigrateFlags,
): Promise<void> {
  const startMs = performance.now();
  const keys = await moveSlots(session.connections, cluster, moves, beginMigration(session, flags));
  const slots = moves.reduce((sum, move) => sum + move.slots.length, 0);
  const seconds = ((performance.now() - startMs) / 1000).toFixed(1);
  session.terminal.ok(`Moved ${countOf(slots, 'slot')} and ${countOf(keys, 'key')} in ${seconds} s.`);
}

async function askSources(session: Session): Promise<string> {
  session.terminal.line(
    "Name the source nodes, one to a line, and then type 'done'. Or type 'all' for every other master.",
  );
  const names: string[] = [];
  for (;;) {
    const name = await session.ask(`Source node #${names.length + 1}: `, '--from');
    if (name === 'all') return name;
    if (name === 'done') return names.join(',');
    names.push(name);
  }
}

export function addReshard(session: Session): void {
  const command = commandOnCluster(session, 'reshard', 'move slots to one master, while the cluster serves')
    .option('--from <nodes>', 'ids or addresses, separated by commas, or all')
    .option('--to <node>', 'an id or address')
    .option('--slots <n>', 'how many slots', integerFrom(1, 16384));
  withMigrateFlags(command).action(async (host, port, flags: ReshardFlags) => {
    const cluster = await session.readCluster(host, port);
    requireSound(cluster);
    if (!(flags.slots && flags.to && flags.from)) printNodes(session, cluster);
    const slotCount = flags.slots ?? Number(await session.ask('How many slots do you want to move? ', '--slots'));
    const to = flags.to ?? (await session.ask('Which node is to receive them? ', '--to'));
    const from = flags.from ?? (await askSources(session));
    const moves = planReshard(cluster, { from: from === 'all' ? from : from.split(','), to, slotCount });
    printMoves(session, moves);
    await session.confirm('Do you want to proceed?');
    await carryOut(session, cluster, moves, flags);
  });
}

export function addRebalance(session: Session): void {
  const command = commandOnCluster(session, 'rebalance', 'give each master its share of the slots')
    .option('--weight <node=weight...>', "a master's share; the default is 1, and 0 empties it", weights)
    .option('--use-empty-masters', 'include masters that have no slots')
    .option('--threshold <percent>', 'do nothing if all are this close to their share (default: 2)', decimal)
    .option('--simulate', 'only show the plan');
  withMigrateFlags(command).action(async (host, port, flags: RebalanceFlags) => {
    const cluster = await session.readCluster(host, port);
    const { weight, useEmptyMasters, threshold } = flags;
    const moves = planRebalance(cluster, { weights: weight, useEmptyMasters, thresholdPercent: threshold });
    if (moves.length === 0) return session.terminal.ok('No rebalancing needed: every master is close to its share.');
    printMoves(session, moves);
    if (!flags.simulate) await carryOut(session, cluster, moves, flags);
  });
}

export function addFix(session: Session): void {
  const command = commandOnCluster(session, 'fix', 'finish interrupted moves, and give every slot one owner')
    .option('--search-multiple-owners', 'also collect keys from masters that do not own their slot')
    .option('--fix-with-unreachable-masters', 'give away the slots of masters that do not answer, losing their keys');
  withMigrateFlags(command).action(async (host, port, flags: FixFlags) => {
    const { connections, terminal } = session;
    let cluster = await session.readCluster(host, port);
    const request = {
      searchMultipleOwners: flags.searchMultipleOwners,
      withUnreachableMasters: flags.fixWithUnreachableMasters,
    };
    const repairs = await planRepairs(connections, cluster, request);
    if (repairs.length > 0) {
      terminal.report({ type: 'step', message: 'The plan' });
      for (const { slots, owner } of repairs) terminal.line(`    ${owner.address} gets ${describeSlots(slots)}`);
      if (repairs.some(({ claimants }) => claimants.length === 0))
        await session.confirm('Cover the slots that have no master?');
      cluster = await applyRepairs(connections, cluster, repairs, beginMigration(session, flags));
    }
    printVerdict(session, cluster, findProblems(cluster));
  });
}
