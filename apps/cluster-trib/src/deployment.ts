/** The commands that work on any kind of deployment. */
import { type Deployment, discover, failOver, formatRanges, type NodeStatus, parseAddress } from '@cinnabar/topology';
import { Option } from 'commander';
import type { Session } from './session.ts';
import { countOf, formatCount, type Terminal } from './terminal.ts';

const SENTINEL_PASS = ['--sentinel-pass <password>', "the sentinels' password, if it is another"] as const;

function detailsOf({ slots = [], keys, lagBytes, problem }: NodeStatus): string {
  const details = [
    slots.length > 0 && `slots ${formatRanges(slots)}`,
    keys !== undefined && countOf(keys, 'key'),
    lagBytes && `${formatCount(lagBytes)} bytes behind`,
    problem,
  ];
  return details.filter(Boolean).join(', ');
}

/** A tree, with each replica under the node that it follows. */
export function printDeployment(terminal: Terminal, { nodes, problems }: Deployment): void {
  const { bold, dim, green, red } = terminal.colors;
  const rows = new Map<NodeStatus, string>();
  const place = (node: NodeStatus, depth: number): void => {
    if (rows.has(node)) return;
    rows.set(node, depth === 0 ? node.address : `${'  '.repeat(depth - 1)}└ ${node.address}`);
    for (const follower of nodes) if (follower.master === node.address) place(follower, depth + 1);
  };
  for (const role of ['master', 'replica', 'sentinel'])
    for (const node of nodes) if (node.role === role) place(node, 0);
  const width = Math.max(...[...rows.values()].map(({ length }) => length));
  for (const [node, label] of rows) {
    const name = (node.role === 'master' ? bold : String)(label.padEnd(width));
    const health = (node.health === 'ok' ? green : red)(node.health);
    terminal.line(
      `  ${name}  ${node.role.padEnd(8)}  ${[health, detailsOf(node) && dim(detailsOf(node))].join('  ').trimEnd()}`,
    );
  }
  for (const problem of problems) terminal.problem(problem);
}

export function addStatus(session: Session): void {
  session.program
    .command('status')
    .description('show all masters, replicas and sentinels, with health and lag')
    .argument('<host:port>', 'any server or sentinel')
    .option('--json', 'print JSON')
    .option(...SENTINEL_PASS)
    .action(async (seed: string, flags: { json?: boolean }) => {
      const deployment = await discover(session.connections, parseAddress(seed));
      const { nodes, problems } = deployment;
      if (flags.json) session.terminal.json({ ...deployment, nodes: nodes.map(({ info: _, ...node }) => node) });
      else printDeployment(session.terminal, deployment);
      session.hasFailed = problems.length > 0 || nodes.some(({ health }) => health !== 'ok');
    });
}

export function addFailover(session: Session): void {
  session.program
    .command('failover')
    .description('promote a replica, or replace a master by its best replica')
    .argument('<host:port>', 'the replica or the master')
    .option('--via <host:port>', 'another node to ask, when that master is down')
    .addOption(new Option('--force', 'go ahead without the master, which may lose writes').conflicts('takeover'))
    .option('--takeover', "in a cluster, also without the other masters' votes")
    .option(...SENTINEL_PASS)
    .action(async (named: string, flags: { via?: string; force?: boolean; takeover?: boolean }) => {
      const { connections, terminal } = session;
      const deployment = await discover(connections, parseAddress(flags.via ?? named));
      printDeployment(terminal, deployment);
      await session.confirm(`Fail over ${named}?`);
      const mode = flags.takeover ? 'takeover' : flags.force ? 'force' : undefined;
      terminal.ok(
        `${await failOver(connections, deployment, parseAddress(named), { ...session.begin(), mode })} is the master.`,
      );
    });
}
