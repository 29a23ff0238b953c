import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { countSlots } from '@cinnabar/bytes';
import { splitAddress } from '../nodes/address.ts';
import type { Connections } from '../nodes/connections.ts';
import { downloadSnapshot } from '../nodes/download-snapshot.ts';
import { type Operation, step } from '../operation.ts';
import { findProblems } from './check.ts';
import { type Cluster, type Member, mastersOf } from './cluster.ts';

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

/** An earlier backup's file is replaced only by a whole one. */
async function writeWhole(path: string, content: string | AsyncIterable<Buffer>): Promise<void> {
  const partial = `${path}.partial`;
  try {
    await writeFile(partial, content, { mode: 0o600, flush: true });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

/** Saves an RDB file for each master that answers, and the layout as nodes.json. */
export async function backUp(
  connections: Connections,
  cluster: Cluster,
  folder: string,
  operation: Operation = {},
): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const { address, id } of mastersOf(cluster)) {
    operation.signal?.throwIfAborted();
    const { host, port } = splitAddress(address);
    const path = join(folder, `redis-node-${host}-${port}-${id}.rdb`.replace(/[^\w.-]/g, '_'));
    step(operation, `Saving ${address} as ${path}`);
    await downloadSnapshot(connections, address, (bytes) => writeWhole(path, bytes));
  }
  const problemCount = findProblems(cluster).length;
  const nodes = cluster.members.map((member) => describe(member, problemCount));
  await writeWhole(join(folder, 'nodes.json'), `${JSON.stringify(nodes, null, 2)}\n`);
}
