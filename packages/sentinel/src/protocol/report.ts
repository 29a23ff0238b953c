import { epochOfHistory, parkedEpoch } from '@cinnabar/replication';
import { parseInfo } from '@cinnabar/resp';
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
  const fields = parseInfo(text);
  const replicas: Address[] = [];
  for (const [, host, port] of text.matchAll(/^slave\d+:ip=([^,\r\n]*),port=(\d+)/gm)) {
    const replica = parseAddress(host, port);
    // A tool that only reads the stream listens on no port.
    if (replica?.port) replicas.push(replica);
  }
  const role = fields.role;
  if (role !== 'master' && role !== 'slave') return undefined;

  const integer = (name: string, fallback = 0): number => {
    const value = Number(fields[name]);
    return Number.isSafeInteger(value) ? value : fallback;
  };
  const master = parseAddress(fields.master_host, fields.master_port);
  const historyId = fields.master_replid ?? '';
  const parked = parkedEpoch(master);
  const historyEpoch = epochOfHistory(historyId);
  return {
    text,
    runId: fields.run_id ?? '',
    isLoading: integer('loading') === 1,
    isMaster: role === 'master',
    replicas,
    master,
    isLinkUp: fields.master_link_status === 'up',
    linkDownMs: 1000 * integer('master_link_down_since_seconds'),
    priority: integer('slave_priority', earlier?.priority ?? DEFAULT_PRIORITY),
    isAnnounced: integer('replica_announced', earlier?.isAnnounced === false ? 0 : 1) === 1,
    historyId,
    previousHistoryId: fields.master_replid2 ?? '',
    offset: integer('slave_repl_offset'),
    refusesSync: fields.master_sync_refused !== undefined,
    hasStoodDown: fields.master_stood_down !== undefined,
    replicasToAck: integer('min_replicas_to_ack'),
    parkedEpoch: parked,
    historyEpoch,
    latestEpoch: Math.max(integer('failover_epoch'), parked ?? 0, historyEpoch),
  };
}
