/**
 * Work on all keys that match a pattern. Each call takes one short step with SCAN, and the page calls again with the
 * cursor that it gets. So no server is held up, and the user can stop at any time.
 */
import { type Address, attempt, NodeError, TopologyError } from '@cinnabar/topology';
import * as v from 'valibot';
import { type Gathered, gather } from '../api/nodes.ts';
import { type Bytes, bytes, change, count, query } from '../api/procedure.ts';
import { Refusal } from '../refusal.ts';
import type { Site } from '../watch/site.ts';
import { Keyspace, scope } from './keyspace.ts';

const sweepInput = {
  ...scope,
  pattern: bytes,
  type: v.optional(bytes),
  /** SCAN's cursor on each shard that has more. It is absent on the first call. */
  cursor: v.optional(v.record(v.string(), v.pipe(v.string(), v.digits()))),
};
type Sweep = v.InferOutput<v.ObjectSchema<typeof sweepInput, undefined>>;

export interface Step<Row> extends Gathered<Row> {
  readonly cursor: Sweep['cursor'];
}

const base64 = v.pipe(v.string(), v.base64());
const exportedKey = v.object({ key: base64, expiresAt: v.nullable(count), dump: base64 });

const STEP_MS = 100;
const MOST_SCAN_COUNT = 2000;
const LARGEST_EXPORT_BYTES = 64 * 2 ** 20;

async function sweep<Row>(
  site: Site,
  input: Sweep,
  wanted: number,
  visit: (keyspace: Keyspace, key: Bytes) => Row | undefined | Promise<Row | undefined>,
): Promise<Step<Row>> {
  const keyspace = new Keyspace(site, input);
  const shards = input.cursor ? Object.keys(input.cursor).map((address) => site.node(address)) : keyspace.shards;
  const share = Math.ceil(wanted / shards.length);
  const filter = ['MATCH', input.pattern, ...(input.type === undefined ? [] : ['TYPE', input.type])];
  const deadlineMs = performance.now() + STEP_MS;
  const cursor: Record<Address, string> = {};
  const found = await gather(shards, async (address) => {
    const keys = new Set<Bytes>();
    let at = input.cursor?.[address] ?? '0';
    let scanCount = Math.min(share, MOST_SCAN_COUNT);
    do {
      const [next, batch] = (await keyspace.callAt(address, ['SCAN', at, ...filter, 'COUNT', scanCount])) as [
        string,
        Bytes[],
      ];
      for (const key of batch) keys.add(key);
      at = next;
      // Where matches are rare, longer strides save round trips.
      if (batch.length < share / 4) scanCount = Math.min(2 * scanCount, MOST_SCAN_COUNT);
    } while (at !== '0' && keys.size < share && performance.now() < deadlineMs);
    if (at !== '0') cursor[address] = at;
    return [...keys];
  });
  const { rows, problems } = await visitEach(found.rows, async (key) => visit(keyspace, key));
  return {
    rows,
    problems: [...found.problems, ...problems],
    cursor: Object.keys(cursor).length > 0 ? cursor : undefined,
  };
}

async function visitEach<Item, Row>(
  items: readonly Item[],
  visit: (item: Item) => Promise<Row | undefined>,
): Promise<Gathered<Row>> {
  const outcomes = await Promise.all(items.map((item) => attempt(visit(item))));
  return {
    rows: outcomes.filter((outcome) => outcome !== undefined && !(outcome instanceof TopologyError)) as Row[],
    problems: [...new Set(outcomes.flatMap((outcome) => (outcome instanceof TopologyError ? outcome.message : [])))],
  };
}

export const listKeys = query(sweepInput, (site, input) =>
  // The first step is short, so that the page has something to show at once.
  sweep(site, input, input.cursor ? 1000 : 150, async (keyspace, key) => {
    // A user may be allowed to see a key's name and nothing more.
    const type = await attempt(keyspace.call(key, 'TYPE', key));
    return type === 'none' ? undefined : { key, type: typeof type === 'string' ? type : 'unknown' };
  }),
);

/** The one row is the count. */
export const countKeys = query(sweepInput, async (site, input): Promise<Step<number>> => {
  const step = await sweep(site, input, 20_000, () => true);
  return { ...step, rows: [step.rows.length] };
});

export const deleteKeys = change(sweepInput, async (site, input): Promise<Step<number>> => {
  const step = await sweep(
    site,
    input,
    1000,
    async (keyspace, key) => (await keyspace.call(key, 'UNLINK', key)) || undefined,
  );
  return { ...step, rows: [step.rows.length] };
});

export const measureKeys = query(sweepInput, (site, input) =>
  sweep(site, input, 1000, async (keyspace, key) => {
    const [type, memory] = await Promise.all([
      keyspace.call(key, 'TYPE', key),
      keyspace.call(key, 'MEMORY', 'USAGE', key),
    ]);
    return memory === null ? undefined : { key, type: String(type), memory: Number(memory) };
  }),
);

export const exportKeys = query(sweepInput, (site, input) =>
  sweep(site, input, 100, async (keyspace, key): Promise<v.InferOutput<typeof exportedKey> | undefined> => {
    const [dump, ttlMs] = await Promise.all([keyspace.call(key, 'DUMP', key), keyspace.call(key, 'PTTL', key)]);
    if (typeof dump !== 'string' || ttlMs === -2) return undefined;
    if (dump.length > LARGEST_EXPORT_BYTES) throw new Refusal(`${key} is left out: it is larger than 64 MB.`);
    const expiresAt = ttlMs === -1 ? null : Math.min(Date.now() + Number(ttlMs), Number.MAX_SAFE_INTEGER);
    return { key: btoa(key), expiresAt, dump: btoa(dump) };
  }),
);

export const importKeys = change({ ...scope, keys: v.array(exportedKey), replace: v.boolean() }, (site, input) => {
  const keyspace = new Keyspace(site, input);
  const options = input.replace ? ['ABSTTL', 'REPLACE'] : ['ABSTTL'];
  return visitEach(input.keys, async ({ key, expiresAt, dump }) => {
    if (expiresAt !== null && expiresAt <= Date.now()) return 'expired' as const;
    try {
      await keyspace.call(atob(key), 'RESTORE', atob(key), expiresAt ?? 0, atob(dump), ...options);
      return 'imported' as const;
    } catch (error) {
      if (error instanceof NodeError && error.reason.startsWith('BUSYKEY')) return 'existing' as const;
      throw error;
    }
  });
});
