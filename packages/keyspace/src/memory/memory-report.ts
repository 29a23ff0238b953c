/** Where a server's memory is, for INFO and MEMORY. */

import { totalmem } from 'node:os';
import { humanBytes } from '@cinnabar/bytes';
import type { Fields, Kernel } from '@cinnabar/kernel';
import { maxmemory, maxmemoryPolicy } from '../eviction/parameters.ts';
import { Keyspace, STARTUP_BYTES } from '../keyspace.ts';

export interface MemoryFigures {
  readonly used: number;
  readonly peak: number;
  /** The fixed start-up amount, ordinary clients' buffers and the tables of keys. */
  readonly overhead: number;
  readonly normalClients: number;
  readonly replicaClients: number;
  /** The arena: live allocations, the spans that hold them, and the pages that have ever been written. */
  readonly allocated: number;
  readonly active: number;
  readonly resident: number;
  readonly rss: number;
}

const percent = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(2)}%`;
const ratio = (larger: number, smaller: number): string => (smaller === 0 ? 1 : larger / smaller).toFixed(2);

export class MemoryReport {
  private readonly kernel: Kernel;
  private readonly keyspace: Keyspace;
  private peakBytes = 0;
  private systemBytes = 0;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.keyspace = kernel.get(Keyspace);
    kernel.everyTick.add(() => this.notePeak());
    kernel.info.add('Memory', () => this.infoFields());
  }

  figures(): MemoryFigures {
    const { arena, databases, usedBytes } = this.keyspace;
    const { connected, heldBytes } = this.kernel.clients;
    const replicas = [...connected.values()].filter(({ kind }) => kind === 'replica');
    this.notePeak();
    return {
      used: usedBytes,
      peak: this.peakBytes,
      overhead: databases.reduce((sum, { keys }) => sum + keys.table.overheadBytes(), STARTUP_BYTES + heldBytes),
      normalClients: heldBytes,
      replicaClients: replicas.reduce((sum, replica) => sum + replica.bufferBytes, 0),
      allocated: arena.usedBytes,
      active: arena.spanBytes,
      resident: arena.residentBytes,
      rss: process.memoryUsage.rss(),
    };
  }

  private notePeak(): void {
    this.peakBytes = Math.max(this.peakBytes, this.keyspace.usedBytes);
  }

  private infoFields(): Fields {
    const { config } = this.kernel;
    const { reclaimer, compactor } = this.keyspace;
    this.systemBytes ||= totalmem();
    const { used, peak, overhead, allocated, active, resident, rss, normalClients, replicaClients } = this.figures();
    return {
      used_memory: used,
      used_memory_human: humanBytes(used),
      used_memory_rss: rss,
      used_memory_rss_human: humanBytes(rss),
      used_memory_peak: peak,
      used_memory_peak_human: humanBytes(peak),
      used_memory_peak_perc: percent(used, peak),
      used_memory_overhead: overhead,
      used_memory_startup: STARTUP_BYTES,
      used_memory_dataset: used - overhead,
      used_memory_dataset_perc: percent(used - overhead, used - STARTUP_BYTES),
      allocator_allocated: allocated,
      allocator_active: active,
      allocator_resident: resident,
      total_system_memory: this.systemBytes,
      total_system_memory_human: humanBytes(this.systemBytes),
      maxmemory: config.get(maxmemory),
      maxmemory_human: humanBytes(config.get(maxmemory)),
      maxmemory_policy: config.get(maxmemoryPolicy),
      allocator_frag_ratio: ratio(active, allocated),
      allocator_frag_bytes: active - allocated,
      allocator_rss_ratio: ratio(resident, active),
      allocator_rss_bytes: resident - active,
      rss_overhead_ratio: ratio(rss, resident),
      rss_overhead_bytes: rss - resident,
      mem_fragmentation_ratio: ratio(rss, used),
      mem_fragmentation_bytes: rss - used,
      // The buffers of replicas and of the AOF are no part of used_memory, so nothing has to be left out of it.
      mem_not_counted_for_evict: 0,
      mem_clients_slaves: replicaClients,
      mem_clients_normal: normalClients,
      mem_allocator: 'cinnabar-arena',
      active_defrag_running: Number(compactor.isRunning),
      lazyfree_pending_objects: reclaimer.pendingCount,
      lazyfreed_objects: reclaimer.freedCount,
    };
  }
}
