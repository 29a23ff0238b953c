import {
  type Address,
  type Cluster,
  type Connections,
  countKeys,
  countSlots,
  findProblems,
  findRisks,
  findStrayKeys,
  ignoreRefusal,
  mastersOf,
  replicasOf,
} from '@cinnabar/topology';
import type { Session } from '../session.ts';
import { commandOnCluster, printNodes, printVerdict } from './shared.ts';

/** Only INFO sees all of a Valkey master's databases, but it is `@dangerous`, so a read-only user often lacks it. */
async function countKeysOn(connections: Connections, address: Address): Promise<number> {
  const info = await connections.info(address, 'keyspace').catch(ignoreRefusal(/NOPERM|unknown command/));
  return info === undefined ? Number(await connections.call(address, 'DBSIZE')) : countKeys(info);
}

function describeMasters({ connections }: Session, cluster: Cluster) {
  return Promise.all(
    mastersOf(cluster).map(async (master) => ({
      id: master.id,
      address: master.address,
      keys: await countKeysOn(connections, master.address),
      slotCount: countSlots(master.slots),
      slots: master.slots,
      replicas: replicasOf(cluster, master).map(({ id, address }) => ({ id, address })),
    })),
  );
}

export function addCheck(session: Session): void {
  commandOnCluster(session, 'check', 'check that the nodes answer, agree and cover all slots')
    .option('--search-multiple-owners', 'also look for keys on masters that do not own their slot')
    .option('--json', 'print JSON')
    .action(async (host, port, flags: { searchMultipleOwners?: boolean; json?: boolean }) => {
      const cluster = await session.readCluster(host, port);
      const strays = flags.searchMultipleOwners ? await findStrayKeys(session.connections, cluster) : [];
      const problems = [...findProblems(cluster), ...strays];
      if (flags.json) {
        session.hasFailed = problems.length > 0;
        const masters = await describeMasters(session, cluster);
        return session.terminal.json({ ok: !session.hasFailed, problems, warnings: findRisks(cluster), masters });
      }
      printNodes(session, cluster);
      printVerdict(session, cluster, problems);
    });
}

export function addInfo(session: Session): void {
  commandOnCluster(session, 'info', 'count the keys, slots and replicas of each master')
    .option('--json', 'print JSON')
    .action(async (host, port, flags: { json?: boolean }) => {
      const { terminal } = session;
      const cluster = await session.readCluster(host, port);
      const masters = await describeMasters(session, cluster);
      const keys = masters.reduce((sum, master) => sum + master.keys, 0);
      session.hasFailed = cluster.absentees.length > 0;
      if (flags.json)
        return terminal.json({ keys, masters, unreachable: cluster.absentees.map(({ address }) => address) });
      for (const { address, id, keys, slotCount, replicas } of masters) {
        terminal.line(
          `${address} (${id.slice(0, 8)}...) -> ${keys} keys | ${slotCount} slots | ${replicas.length} slaves.`,
        );
      }
      terminal.ok(`${keys} keys in ${masters.length} masters.`);
      for (const { problem } of cluster.absentees) terminal.problem(problem);
    });
}
