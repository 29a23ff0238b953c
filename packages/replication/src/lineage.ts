/** Whether taking a master's data would destroy writes that only the replica still has. */
import type { Position } from './history.ts';

/** A server's own account of where its data comes from. */
export interface Lineage {
  readonly runId: string;
  readonly isMaster: boolean;
  readonly current: Position;
  /** The history that it left, and where. */
  readonly previous: Position;
  /** It loaded no data when its process started, and has taken none from another server. */
  readonly startedEmpty: boolean;
  /** The run in which it last started empty, however often it has restarted since. Empty if that is not known. */
  readonly originRunId: string;
  /** See `History.departures`. One from before the master had any history has the origin for its id. */
  readonly departures: readonly Position[];
}

/** What a replica knows of the data that it holds. */
export interface Holding {
  /** Up to its last write: pings that followed are nothing to lose. */
  readonly position: Position;
  /** The run of the master that it came from: that master's origin, if it told one. */
  readonly masterRunId: string;
}

export type Refusal = 'restarted-empty' | 'behind';

export function formatPositions(positions: readonly Position[]): string {
  return positions.map(({ id, offset }) => `${id}@${offset}`).join(',');
}

export function parsePositions(text = ''): Position[] {
  return Array.from(text.matchAll(/(\w{40})@(\d+)/g), ([, id, offset]) => ({ id: id!, offset: Number(offset) }));
}

/** Reads INFO's fields, ours or those of Redis and Valkey. */
export function lineageOf(info: Record<string, string | undefined>): Lineage {
  const isEmpty = !Object.keys(info).some((name) => /^db\d+$/.test(name));
  // Their count of loaded keys leaves out an AOF's commands, so with an AOF only present emptiness tells.
  const loadedNothing = info.rdb_last_load_keys_loaded === '0' && info.aof_enabled === '0';
  return {
    runId: info.run_id ?? '',
    isMaster: info.role === 'master',
    current: { id: info.master_replid ?? '', offset: Number(info.master_repl_offset) },
    previous: { id: info.master_replid2 ?? '', offset: Number(info.second_repl_offset) - 1 },
    startedEmpty: info.started_empty === undefined ? isEmpty || loadedNothing : info.started_empty === '1',
    originRunId: info.origin_run_id ?? '',
    departures: parsePositions(info.departures),
  };
}

/**
 * A new id proves nothing by itself, as Redis takes one whenever it restarts from its AOF. A refusal stands until the
 * master shows that it has the replica's history, or one more restart would get around it.
 */
export function judge(master: Lineage, { position, masterRunId }: Holding, earlier?: Refusal): Refusal | undefined {
  // A replica in a chain has judged its own master, and is waiting or has been told to accept.
  if (!master.isMaster) return undefined;
  const known = [master.current, master.previous, ...master.departures.toReversed()];
  const shared = known.find(({ id }) => id === position.id) ?? known.find(({ id }) => id === masterRunId);
  if (shared !== undefined) return shared.offset < position.offset ? 'behind' : undefined;
  const emptyRunId = master.originRunId || (master.startedEmpty ? master.runId : masterRunId);
  return emptyRunId === masterRunId ? earlier : 'restarted-empty';
}

export function explain(refusal: Refusal): string {
  const cause = refusal === 'behind' ? 'lacks writes that the replica has' : 'has restarted empty';
  const wayOut = 'promote the replica with REPLICAOF NO ONE, or repeat its REPLICAOF to accept the loss';
  return `the master ${cause}, so the replica keeps its data; ${wayOut}`;
}
