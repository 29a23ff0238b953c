import { epochOfHistory, parkedEpoch } from '@cinnabar/replication';
import { type Address, parseAddress } from './names.ts';

/** What a sentinel needs from a server's INFO. */
export interface Report {
  readonly text: string;
  readonly runId: string;
  readonly isLoading: boolean;
  readonly isMaster: boolean;
  readonly replicas: readonly Address[];
  /** Whom a replica follows. */
  readonly master: Address | undefined;
  readonly isLinkUp: boolean;
  /** 0 while it is up, and negative if it has never been. */
  readonly linkDownMs: number;
  readonly priority: number;
  readonly isAnnounced: boolean;
  readonly historyId: string;
  readonly previousHistoryId: string;
  readonly offset: number;
  /** It is a replica that has data which its master has lost. */
  readonly refusesSync: boolean;
  /** It is a master that takes no more writes. */
  readonly hasStoodDown: boolean;
  readonly replicasToAck: number;
  /** The failover for which it is parked now, if it is. */
  readonly parkedEpoch: number | undefined;
  /** The failover that made the master from which its data comes. */
  readonly historyEpoch: number;
  /** The latest failover that has touched it in any way. */
  readonly latestEpoch: number;
}

export const DEFAULT_PRIORITY = 100;

/** Undefined if the text is not the INFO of a data server. A master does not tell its priority, so `earlier` does. */
export function parseReport(text: string, earlier: Report | undefined): Report | undefined {
  const fields = new Map<string, string>();
  const replicas: Address[] = [];
  for (const line of text.split('\r\n')) {
    const colon = line.indexOf(':');
    if (colon > 0) fields.set(line.slice(0, colon), line.slice(colon + 1));
    const [, host, port] = /^slave\d+:ip=([^,]*),port=(\d+)/.exec(line) ?? [];
    const replica = parseAddress(host, port);
    // A tool that only reads the stream listens on no port.
    if (replica?.port) replicas.push(replica);
  }
  const role = fields.get('role');
  if (role !== 'master' && role !== 'slave') return undefined;

  const integer = (name: string, fallback = 0): number => {
    const value = Number(fields.get(name));
    return Number.isSafeInteger(value) ? value : fallback;
  };
  const master = parseAddress(fields.get('master_host'), fields.get('master_port'));
  const historyId = fields.get('master_replid') ?? '';
  const parked = parkedEpoch(master);
  const historyEpoch = epochOfHistory(historyId);
  return {
    text,
    runId: fields.get('run_id') ?? '',
    isLoading: integer('loading') === 1,
    isMaster: role === 'master',
    replicas,
    master,
    isLinkUp: fields.get('master_link_status') === 'up',
    linkDownMs: 1000 * integer('master_link_down_since_seconds'),
    priority: integer('slave_priority', earlier?.priority ?? DEFAULT_PRIORITY),
    isAnnounced: integer('replica_announced', earlier?.isAnnounced === false ? 0 : 1) === 1,
    historyId,
    previousHistoryId: fields.get('master_replid2') ?? '',
    offset: integer('slave_repl_offset'),
    refusesSync: fields.has('master_sync_refused'),
    hasStoodDown: fields.has('master_stood_down'),
    replicasToAck: integer('min_replicas_to_ack'),
    parkedEpoch: parked,
    historyEpoch,
    latestEpoch: Math.max(integer('failover_epoch'), parked ?? 0, historyEpoch),
  };
}
