import { type Reply, writeValue } from '@cinnabar/resp';
import type { Client } from '../clients/client.ts';
import { describeClient } from '../clients/describe-client.ts';
import type { Fields } from '../info.ts';
import type { Kernel } from '../kernel.ts';
import { RecentList } from '../recent-list.ts';
import { acllogMaxLen } from './parameters.ts';

/** A denial is counted on a like one that is this recent, and this near the top. */
const GROUPING_MS = 60_000;
const GROUPING_DEPTH = 10;

/** Each reason, and the end of its field's name in INFO. */
const COUNTERS = { auth: 'auth', command: 'cmd', key: 'key', channel: 'channel', 'tls-cert': 'tls_cert' };

interface Incident {
  readonly reason: keyof typeof COUNTERS;
  readonly context: 'toplevel' | 'multi' | 'lua';
  readonly object: string;
  readonly username: string;
}

interface Entry {
  readonly incident: Incident;
  readonly id: number;
  readonly createdMs: number;
  readonly updatedMs: number;
  readonly count: number;
  readonly clientInfo: string;
}

function isAlike(a: Incident, b: Incident): boolean {
  return a.reason === b.reason && a.context === b.context && a.object === b.object && a.username === b.username;
}

/** What ACL LOG shows. */
export class DenialLog {
  private readonly entries = new RecentList<Entry>();
  private readonly counts = new Map<string, number>();
  private readonly kernel: Kernel;
  private nextId = 0;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.config.watch(acllogMaxLen, (length) => this.entries.limitTo(length));
    kernel.statisticsReset.add(() => this.counts.clear());
  }

  get statistics(): Fields {
    return Object.fromEntries(
      Object.entries(COUNTERS).map(([reason, name]) => [`acl_access_denied_${name}`, this.counts.get(reason) ?? 0]),
    );
  }

  add(client: Client, incident: Incident): void {
    const { nowMs } = this.kernel;
    this.counts.set(incident.reason, (this.counts.get(incident.reason) ?? 0) + 1);
    const earlier = this.entries.take(
      GROUPING_DEPTH,
      (entry) => nowMs - entry.updatedMs <= GROUPING_MS && isAlike(entry.incident, incident),
    );
    const { id, createdMs, count } = earlier ?? { id: this.nextId++, createdMs: nowMs, count: 0 };
    const clientInfo = describeClient(client);
    this.entries.add({ incident, id, createdMs, updatedMs: nowMs, count: count + 1, clientInfo });
  }

  clear(): void {
    this.entries.clear();
  }

  write(reply: Reply, count: number): void {
    const entries = this.entries.newest(count);
    reply.array(entries.length);
    for (const entry of entries) {
      const fields = Object.entries({
        count: entry.count,
        ...entry.incident,
        'age-seconds': (this.kernel.nowMs - entry.updatedMs) / 1000,
        'client-info': entry.clientInfo,
        'entry-id': entry.id,
        'timestamp-created': entry.createdMs,
        'timestamp-last-updated': entry.updatedMs,
      });
      reply.map(fields.length);
      for (const [name, value] of fields) {
        reply.bulkText(name);
        // The age is a double even when it is whole.
        if (name === 'age-seconds') reply.double(Number(value));
        else writeValue(reply, value);
      }
    }
  }
}
