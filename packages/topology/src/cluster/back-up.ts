import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { countSlots } from '@cinnabar/bytes';
import { splitAddress } from '../nodes/address.ts';
import type { Connections } from '../nodes/connections.ts';
import { downloadSnapshot } from '../nodes/download-snapshot.ts';
import { attempt, type Operation, onEach, step, TopologyError, warn } from '../operation.ts';
import { findProblems } from './check.ts';
import { type Cluster, type Member, mastersOf } from './cluster.ts';
import { type ClusterNode, readView } from './view.ts';

/** An entry of nodes.json, under the names that redis-cli gives them. */
function describe({ id, address, masterId, slots, flags, configEpoch }: Member, problemCount: number) {
  return {
    name: id,
    ...splitAddress(address),
    replicate: masterId ?? null,
    slots,
    slots_count: countSlots(slots),
    flags: flags.filter((flag) => flag !== 'myself').join(','),
    current_epoch: configEpoch,
    ...(problemCount > 0 && { cluster_errors: problemCount }),
  };
}

const SNAPSHOT_NAME = /^redis-node-.*\.rdb$/;

function snapshotName({ address, id }: Member): string {
  const { host, port } = splitAddress(address);
  return `redis-node-${host}-${port}-${id}.rdb`.replace(/[^\w.-]/g, '_');
}

function slotState({ slots, migrating, importing }: ClusterNode): string {
  return JSON.stringify([slots, [...migrating], [...importing]]);
}

/** A key that moves to a master that has been saved, from one that has not, is in neither snapshot. */
async function requireSlotsUnmoved(connections: Connections, masters: readonly Member[]): Promise<void> {
  await onEach(masters, async (master) => {
    const view = await attempt(readView(connections, master.address));
    // A master that has died since it was saved is no reason to throw its last snapshot away.
    if (view instanceof TopologyError || slotState(view.myself) === slotState(master)) return;
    throw new TopologyError('Slots moved during the backup, so it could lack keys and was not kept. Run it again');
  });
}

/**
 * Saves an RDB file for each master that answers, and the layout as nodes.json. An earlier backup is replaced only once
 * all the files are whole: a mix of two backups lacks the keys that moved between them.
 */
export async function backUp(
  connections: Connections,
  cluster: Cluster,
  folder: string,
  operation: Operation = {},
): Promise<void> {
  const masters = mastersOf(cluster);
  const names = [...masters.map(snapshotName), 'nodes.json'];
  const draftOf = (name: string) => join(folder, `${name}.partial`);
  const writeDraft = (name: string, content: string | AsyncIterable<Buffer>) =>
    writeFile(draftOf(name), content, { mode: 0o600, flush: true });
  await mkdir(folder, { recursive: true });
  try {
    for (const master of masters) {
      operation.signal?.throwIfAborted();
      const name = snapshotName(master);
      step(operation, `Saving ${master.address} as ${join(folder, name)}`);
      await downloadSnapshot(connections, master.address, (bytes) => writeDraft(name, bytes));
    }
    await requireSlotsUnmoved(connections, masters);
    const problemCount = findProblems(cluster).length;
    const nodes = cluster.members.map((member) => describe(member, problemCount));
    await writeDraft('nodes.json', `${JSON.stringify(nodes, null, 2)}\n`);
    for (const name of names) await rename(draftOf(name), join(folder, name));
  } finally {
    for (const name of names) await rm(draftOf(name), { force: true });
  }
  for (const name of await readdir(folder)) {
    if (SNAPSHOT_NAME.test(name) && !names.includes(name)) warn(operation, `${name} is from an earlier backup`);
  }
}
