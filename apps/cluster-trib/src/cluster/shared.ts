/** Arguments, options and output that several cluster commands have. */
import {
  type Cluster,
  countSlots,
  findRisks,
  formatRanges,
  isMaster,
  type MigrateOptions,
  type Problem,
  replicasOf,
} from '@cinnabar/topology';
import type { Command } from 'commander';
import { integerFrom } from '../arguments.ts';
import type { Session } from '../session.ts';

export const ANY_NODE = 'any node of the cluster';

export interface MigrateFlags {
  readonly timeout?: number;
  readonly pipeline?: number;
  readonly replace?: boolean;
}

/** A command whose only argument is a node, as one word or as two. */
export function commandOnCluster({ program }: Session, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument('<host:port>', ANY_NODE)
    .argument('[port]', 'its port, if written apart');
}

export function withMigrateFlags(command: Command): Command {
  return command
    .option('--timeout <ms>', 'how long one MIGRATE may stall (default: 60000)', integerFrom(1))
    .option('--pipeline <keys>', 'keys in one MIGRATE (default: 250)', integerFrom(1, 100_000))
    .option('--replace', 'overwrite keys that the target has with other values');
}

export function beginMigration(session: Session, { timeout, pipeline, replace }: MigrateFlags): MigrateOptions {
  return { ...session.begin(), timeoutMs: timeout, pipeline, replace };
}

export function printNodes({ terminal }: Session, cluster: Cluster): void {
  const { bold, dim } = terminal.colors;
  const masters = cluster.members.filter(isMaster);
  const replicas = masters.flatMap((master) => replicasOf(cluster, master));
  for (const master of masters) {
    terminal.line(`M: ${dim(master.id)} ${bold(master.address)}`);
    terminal.line(`   slots:${formatRanges(master.slots)} (${countSlots(master.slots)} slots) master`);
    for (const { id, address } of replicasOf(cluster, master)) terminal.line(`   S: ${dim(id)} ${address}`);
  }
  for (const { id, address, masterId } of cluster.members.filter(
    (node) => !isMaster(node) && !replicas.includes(node),
  )) {
    terminal.line(`S: ${dim(id)} ${address} replicates ${masterId}`);
  }
}

/** Any problem makes the exit code 1. */
export function printVerdict(session: Session, cluster: Cluster, problems: readonly Problem[]): void {
  const { terminal } = session;
  const has = (kind: Problem['kind']) => problems.some((problem) => problem.kind === kind);
  if (!has('disagreement')) terminal.ok('All nodes agree about slots configuration.');
  if (!has('uncovered-slots')) terminal.ok('All 16384 slots covered.');
  for (const message of findRisks(cluster)) terminal.report({ type: 'warning', message });
  for (const { message } of problems) terminal.problem(message);
  session.hasFailed ||= problems.length > 0;
}
