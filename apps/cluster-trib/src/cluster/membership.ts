import {
  addNode,
  countSlots,
  createCluster,
  findProblems,
  formatRanges,
  isFormed,
  parseAddress,
  planCluster,
  removeNode,
  type Shard,
  shareHost,
  vetNodes,
} from '@cinnabar/topology';
import { integerFrom } from '../arguments.ts';
import type { Session } from '../session.ts';
import { ANY_NODE, printNodes, printVerdict } from './shared.ts';

function printPlan({ terminal }: Session, shards: readonly Shard[]): void {
  terminal.report({ type: 'step', message: `The plan, with ${shards.length} masters` });
  for (const { master, slots, replicas } of shards) {
    terminal.line(`M: ${terminal.colors.bold(master)} slots:${formatRanges([slots])} (${countSlots([slots])} slots)`);
    for (const replica of replicas) terminal.line(`   S: ${replica}`);
  }
  if (shards.some(({ master, replicas }) => replicas.some((replica) => shareHost(master, replica)))) {
    terminal.report({ type: 'warning', message: 'Some replicas are on the same host as their master' });
  }
}

export function addCreate(session: Session): void {
  session.program
    .command('create')
    .description('join empty nodes into a cluster')
    .argument('<host:port...>', 'the nodes, of which the first on each host become masters')
    .option('--replicas <n>', 'replicas for each master', integerFrom(0), 0)
    .option(
      '--if-needed',
      'wait for the nodes to start, finish an interrupted creation, and accept a cluster that exists',
    )
    .action(async (addresses: string[], flags: { replicas: number; ifNeeded?: boolean }) => {
      const { connections, terminal } = session;
      const shards = planCluster(addresses.map(parseAddress), flags.replicas);
      if (flags.ifNeeded && (await isFormed(connections, shards, {})))
        return terminal.ok('The nodes are a cluster already.');
      await vetNodes(connections, shards, { resumes: flags.ifNeeded });
      printPlan(session, shards);
      await session.confirm('Can I set the above configuration?');
      const cluster = await createCluster(connections, shards, { ...session.begin(), resumes: flags.ifNeeded });
      printNodes(session, cluster);
      printVerdict(session, cluster, findProblems(cluster));
    });
}

export function addAddNode(session: Session): void {
  session.program
    .command('add-node')
    .description('add an empty node, as a master without slots or as a replica')
    .argument('<new-host:port>', 'the new node')
    .argument('<host:port>', ANY_NODE)
    .option('--slave, --replica', 'make it a replica of the master that has the fewest')
    .option('--master-id <node>', 'make it a replica of this master')
    .action(async (newcomer: string, entry: string, flags: { replica?: boolean; masterId?: string }) => {
      const address = parseAddress(newcomer);
      const options = { ...session.begin(), asReplica: flags.replica, master: flags.masterId };
      printNodes(session, await addNode(session.connections, await session.readCluster(entry), address, options));
      session.terminal.ok('New node added correctly.');
    });
}

export function addDelNode(session: Session): void {
  session.program
    .command('del-node')
    .description('remove a node that has no slots')
    .argument('<host:port>', ANY_NODE)
    .argument('<node>', 'the id or address of the node to remove')
    .action(async (entry: string, name: string) => {
      await removeNode(session.connections, await session.readCluster(entry), name, session.begin());
      session.terminal.ok('The node is out of the cluster.');
    });
}
