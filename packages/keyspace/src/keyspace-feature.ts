import { commandGroup, type Feature, type Fields, type Kernel, Pause } from '@cinnabar/kernel';
import type { Database } from './database.ts';
import { evictionParameters } from './eviction/parameters.ts';
import { databases, Keyspace } from './keyspace.ts';
import { MemoryReport } from './memory/memory-report.ts';

const TTL_SAMPLES = 64;

/** Like `commandGroup`, for commands whose handlers use `call.db`. */
export const dataCommandGroup = commandGroup<Database>;

function averageTtlMs({ keys, keyspace }: Database): number {
  if (keys.deadlines.size === 0) return 0;
  let sum = 0;
  for (let i = 0; i < TTL_SAMPLES; i++)
    sum += Math.max(0, keys.deadlineOf(keys.deadlines.sample()) - keyspace.kernel.nowMs);
  return Math.round(sum / TTL_SAMPLES);
}

function describeDatabases(keyspace: Keyspace): Fields {
  const { timers } = keyspace.expiry.fields;
  const describe = (db: Database): string =>
    `keys=${db.size},expires=${db.keys.deadlines.size},avg_ttl=${averageTtlMs(db)},subexpiry=${timers.indexOf(db.keys)?.size ?? 0}`;
  return Object.fromEntries(
    keyspace.databases.filter((db) => db.size > 0).map((db) => [`db${db.index}`, describe(db)]),
  );
}

function install(kernel: Kernel): void {
  const keyspace = kernel.provide(new Keyspace(kernel));
  const { expiry, reclaimer } = keyspace;
  kernel.provide(new MemoryReport(kernel));
  kernel.get(Pause).changed.add((isPaused) => (expiry.holds += isPaused ? 1 : -1));
  kernel.info.add('Keyspace', () => describeDatabases(keyspace));
  kernel.info.add('Stats', () => ({
    expired_keys: expiry.expiredCount,
    keyspace_hits: keyspace.hits,
    keyspace_misses: keyspace.misses,
  }));
  kernel.statisticsReset.add(() => {
    keyspace.hits = keyspace.misses = expiry.expiredCount = reclaimer.freedCount = 0;
  });
}

export const keyspaceFeature: Feature = { parameters: [...evictionParameters, databases], install };
