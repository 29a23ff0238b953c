import { Slice, slotOf } from '@cinnabar/bytes';
import type { Address } from '../nodes/address.ts';
import { Connections, type Credentials } from '../nodes/connections.ts';
import { countKeys, countKeysOutsideDatabase0, modeOf } from '../nodes/replies.ts';
import { step, TopologyError, warn } from '../operation.ts';
import { claimantsBySlot, requireSound } from './check.ts';
import type { Cluster } from './cluster.ts';
import { DEFAULT_PIPELINE, type MigrateOptions, migrateTo, withPatience } from './migrate.ts';

export interface ImportOptions extends MigrateOptions {
  readonly sourceCredentials?: Credentials | undefined;
  /** Leaves the keys on the source too. */
  readonly copy?: boolean | undefined;
}

/** Moves database 0 of a server that is not in a cluster into one, and gives the number of keys. */
export async function importKeys(
  connections: Connections,
  cluster: Cluster,
  source: Address,
  options: ImportOptions = {},
): Promise<number> {
  requireSound(cluster);
  const owners = claimantsBySlot(cluster);
  const toSource = new Connections({ tls: connections.options.tls, ...options.sourceCredentials });
  return withPatience(toSource, options, async (patient) => {
    const info = await patient.info(source);
    if (modeOf(info) !== 'standalone')
      throw new TopologyError(`${source} is in ${modeOf(info)} mode: import needs a plain server`);
    const elsewhere = countKeysOutsideDatabase0(info);
    const total = countKeys(info) - elsewhere;
    if (elsewhere > 0) warn(options, `${elsewhere} key(s) outside database 0 are left behind: a cluster has no other`);
    if (Number(info.number_of_libraries) > 0)
      warn(options, 'Functions are left behind: load them on each master with FUNCTION LOAD');
    step(options, `${options.copy ? 'Copying' : 'Moving'} ${total} keys from ${source}`);

    const count = (options.pipeline ?? DEFAULT_PIPELINE) * cluster.members.length;
    let done = 0;
    let cursor = '0';
    do {
      options.signal?.throwIfAborted();
      const [next, keys] = (await patient.call(source, 'SCAN', cursor, 'COUNT', count)) as [string, string[]];
      const keysByOwner = new Map<Address, string[]>();
      for (const key of new Set(keys)) {
        const { address } = owners[slotOf(Slice.of(Buffer.from(key, 'latin1')))]![0]!;
        if (!keysByOwner.get(address)?.push(key)) keysByOwner.set(address, [key]);
      }
      for (const [owner, share] of keysByOwner) {
        const copy = options.copy ? ['COPY'] : [];
        await patient.call(source, ...migrateTo(owner, connections.options, options), ...copy, 'KEYS', ...share);
        done += share.length;
      }
      options.report?.({ type: 'progress', unit: 'keys', done, total: Math.max(done, total), keysMoved: done });
      cursor = next;
    } while (cursor !== '0');
    return done;
  });
}
