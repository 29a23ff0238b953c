/**
 * A data server, as far as sentinels can tell: its INFO, its orders, and replication of a list of numbered writes. It
 * takes writes whenever it believes itself a master, as if some client had always been left behind.
 */
import { epochOfHistory, historyIdOf, parkedEpoch } from '@cinnabar/replication';
import { type PlainReply, ServerError } from '@cinnabar/resp';
import type { Host, Link, LinkHandler, Simulation } from '@cinnabar/simulator';
import type { Address } from '../../src/protocol/names.ts';

export const SERVER_PORT = 6379;
const WRITE_PERIOD_MS = 150;
const RECONNECT_MS = 200;

/** What outlives a crash, as with `appendfsync always` and a configuration file. */
export interface Disk {
  master: Address | undefined;
  id: string;
  previousId: string;
  previousEnd: number;
  writes: number[];
  /** Names the empty start that its data comes from, or is '' once it has had another server's. */
  origin: string;
  /** Set once it has had data from its master, and so may refuse to lose it. */
  masterOrigin: string | undefined;
}

export interface Ledger {
  readonly replicasToAck: number;
  /** What INFO says of the above. */
  readonly reportedToAck: number;
  readonly acknowledged: Set<number>;
  lastWrite: number;
}

type Connection = Link<PlainReply>;

export function emptyDisk({ random }: Simulation, master: Address | undefined): Disk {
  const id = random.hex(40);
  return { master, id, previousId: '', previousEnd: 0, writes: [], origin: id, masterOrigin: undefined };
}

export class ServerModel {
  isLinkUp = false;
  private readonly runId: string;
  private readonly clients = new Set<Connection>();
  private readonly subscribers = new Set<Connection>();
  /** With how many writes each has confirmed. */
  private readonly replicas = new Map<Connection, number>();
  private settledCount: number;
  private upstream: Connection | undefined;
  private failoverEpoch = 0;
  private isRefusing = false;
  private hasStoodDown = false;

  constructor(
    private readonly host: Host<PlainReply>,
    readonly disk: Disk,
    private readonly ledger: Ledger,
  ) {
    this.runId = host.network.simulation.random.hex(40);
    this.settledCount = disk.writes.length;
    this.failoverEpoch = parkedEpoch(disk.master) ?? 0;
    if (disk.master === undefined) this.fork(epochOfHistory(disk.id));
    host.every(WRITE_PERIOD_MS, () => this.write());
    host.every(RECONNECT_MS, () => this.connect());
  }

  accept(client: Connection): LinkHandler<PlainReply> {
    let queued: string[][] | undefined;
    this.clients.add(client);
    const run = (words: string[]): PlainReply => {
      if (words[0] === 'EXEC') {
        const commands = queued!;
        queued = undefined;
        return commands.map((command) => this.execute(client, command));
      }
      if (words[0] === 'MULTI') queued = [];
      else if (queued === undefined) return this.execute(client, words);
      else queued.push(words);
      return 'OK';
    };
    return {
      received: (message) => {
        const words = message as string[];
        if (words[0] === 'PSYNC') this.offerSync(client);
        else if (words[0] === 'ACK') this.confirm(client, Number(words[1]));
        else if (words[0] === 'REFUSE') this.hasStoodDown = true;
        else client.send(run(words));
      },
      closed: () => {
        for (const kind of [this.clients, this.subscribers, this.replicas]) kind.delete(client);
      },
    };
  }

  private execute(client: Connection, [command, ...args]: string[]): PlainReply {
    switch (command) {
      case 'PING':
        return this.hasStoodDown ? new ServerError('READONLY') : 'PONG';
      case 'INFO':
        return this.info();
      case 'SUBSCRIBE':
        this.clients.delete(client);
        this.subscribers.add(client);
        break;
      case 'PUBLISH':
        for (const subscriber of this.subscribers) subscriber.send(['message', ...args]);
        break;
      case 'SLAVEOF':
        this.obey(args[0] === 'NO' ? undefined : { host: args[0]!, port: Number(args[1]) });
        break;
      case 'CLIENT':
        if (args[0] === 'KILL') drop(args[2] === 'normal' ? this.clients : this.subscribers, client);
    }
    return 'OK';
  }

  private info(): string {
    const { master, id, previousId, writes } = this.disk;
    const lines = [
      `run_id:${this.runId}`,
      `role:${master ? 'slave' : 'master'}`,
      `master_replid:${id}`,
      `master_replid2:${previousId}`,
      `min_replicas_to_ack:${this.ledger.reportedToAck}`,
      `failover_epoch:${this.failoverEpoch}`,
      ...[...this.replicas.keys()].map(({ peer }, i) => `slave${i}:ip=${peer},port=${SERVER_PORT}`),
    ];
    if (master) {
      lines.push(`master_host:${master.host}`, `master_port:${master.port}`, `slave_repl_offset:${writes.length}`);
      // Priorities differ, so that the preferred replica is often not the one that is furthest ahead.
      lines.push(`master_link_status:${this.isLinkUp ? 'up' : 'down'}`, `slave_priority:${this.host.name.at(-1)}`);
    }
    if (this.isRefusing) lines.push('master_sync_refused:behind');
    return lines.join('\r\n');
  }

  private obey(master: Address | undefined): void {
    const { disk, host } = this;
    const old = disk.master;
    this.hasStoodDown = false;
    if (old?.host === master?.host && old?.port === master?.port && !this.isRefusing) return;
    host.network.simulation.trace(
      `${host.name} follows ${master?.host ?? 'nobody'} with ${disk.writes.length} of ${disk.id}`,
    );
    this.upstream?.close();
    this.upstream = undefined;
    this.isLinkUp = this.isRefusing = false;
    disk.masterOrigin = undefined;
    this.failoverEpoch = Math.max(this.failoverEpoch, parkedEpoch(master) ?? 0);
    drop(this.replicas);
    disk.master = master;
    if (master === undefined) this.fork(parkedEpoch(old) ?? epochOfHistory(disk.id));
    this.connect();
  }

  private fork(epoch: number): void {
    const { disk } = this;
    disk.previousId = disk.id;
    disk.previousEnd = this.settledCount = disk.writes.length;
    disk.id = historyIdOf(epoch, this.host.network.simulation.random.hex(40));
  }

  private write(): void {
    if (this.disk.master !== undefined || this.hasStoodDown) return;
    const write = ++this.ledger.lastWrite;
    this.disk.writes.push(write);
    for (const replica of this.replicas.keys()) replica.send(write);
  }

  private offerSync(replica: Connection): void {
    const { master, id, previousId, previousEnd, origin, writes } = this.disk;
    this.clients.delete(replica);
    if (master !== undefined) return replica.close();
    this.replicas.set(replica, 0);
    replica.send([id, previousId, previousEnd, origin, [...writes]]);
  }

  private confirm(replica: Connection, count: number): void {
    const { ledger, replicas, disk } = this;
    replicas.set(replica, count);
    const byName = new Map([...replicas].map(([{ peer }, confirmed]) => [peer, confirmed]));
    const confirmedCount = [...byName.values()].sort((a, b) => b - a)[Math.max(ledger.replicasToAck, 1) - 1] ?? 0;
    while (this.settledCount < confirmedCount) ledger.acknowledged.add(disk.writes[this.settledCount++]!);
  }

  private connect(): void {
    const { disk } = this;
    if (!disk.master?.port || this.upstream !== undefined) return;
    const lose = (): void => {
      upstream.close();
      this.upstream = undefined;
      this.isLinkUp = false;
    };
    const upstream = this.host.connect(disk.master.host, {
      closed: lose,
      received: (message) => {
        if (typeof message === 'number') disk.writes.push(message);
        else if (!this.takeSync(message as Parameters<ServerModel['takeSync']>[0])) {
          upstream.send(['REFUSE']);
          return lose();
        }
        upstream.send(['ACK', disk.writes.length]);
      },
    });
    this.upstream = upstream;
    upstream.send(['PSYNC']);
  }

  private takeSync([id, previousId, previousEnd, origin, writes]: [string, string, number, string, number[]]): boolean {
    const { disk } = this;
    const sharedEnd = disk.id === id ? writes.length : disk.id === previousId ? previousEnd : undefined;
    const isPartial = sharedEnd !== undefined && disk.writes.length <= sharedEnd;
    this.isRefusing =
      disk.masterOrigin !== undefined &&
      disk.writes.length > 0 &&
      (sharedEnd === undefined ? (origin !== '' && origin !== disk.masterOrigin) || this.isRefusing : !isPartial);
    if (this.isRefusing) return false;
    if (disk.id !== id) disk.previousId = isPartial ? disk.id : '';
    Object.assign(disk, { id, writes, origin: '', masterOrigin: origin });
    this.isLinkUp = true;
    return true;
  }
}

function drop(connections: Set<Connection> | Map<Connection, number>, spared?: Connection): void {
  for (const connection of connections.keys()) {
    if (connection === spared) continue;
    connection.close();
    connections.delete(connection);
  }
}
