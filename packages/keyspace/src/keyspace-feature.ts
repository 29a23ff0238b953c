import { totalmem } from 'node:os';
import { commandGroup, type Feature, type Fields, humanBytes, type Kernel } from '@cinnabar/kernel';
import type { Database } from './database.ts';
import { databases, Keyspace } from './keyspace.ts';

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

function withHumanSizes(sizes: Record<string, number>): Fields {
  return Object.fromEntries(
    Object.entries(sizes).flatMap(([name, bytes]) => [
      [name, bytes],
      [`${name}_human`, humanBytes(bytes)],
    ]),
  );
}

function install(kernel: Kernel): void {
  const keyspace = kernel.provide(new Keyspace(kernel));
  const { arena, expiry, reclaimer, compactor } = keyspace;
  let peakBytes = 0;
  const notePeak = (): number => (peakBytes = Math.max(peakBytes, arena.usedBytes));
  kernel.everyTick.add(notePeak);

  kernel.info.add('Keyspace', () => describeDatabases(keyspace));
  kernel.info.add('Memory', () => ({
    ...withHumanSizes({
      used_memory: arena.usedBytes,
      used_memory_rss: process.memoryUsage.rss(),
      used_memory_peak: notePeak(),
      total_system_memory: totalmem(),
    }),
    allocator_allocated: arena.usedBytes,
    allocator_resident: arena.residentBytes,
    mem_allocator: 'cinnabar-arena',
    active_defrag_running: Number(compactor.isRunning),
    lazyfree_pending_objects: reclaimer.pendingCount,
    lazyfreed_objects: reclaimer.freedCount,
  }));
  kernel.info.add('Stats', () => ({
    expired_keys: expiry.expiredCount,
    keyspace_hits: keyspace.hits,
    keyspace_misses: keyspace.misses,
  }));
  kernel.statisticsReset.add(() => {
    keyspace.hits = keyspace.misses = expiry.expiredCount = reclaimer.freedCount = peakBytes = 0;
  });
}

export const keyspaceFeature: Feature = { parameters: [databases], install };
