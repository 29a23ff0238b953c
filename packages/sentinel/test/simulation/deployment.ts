import assert from 'node:assert/strict';
import type { PlainReply } from '@cinnabar/resp';
import { Network, type Simulation } from '@cinnabar/simulator';
import { type Observer, SentinelHost } from './sentinel-host.ts';
import { type Disk, emptyDisk, type Ledger, SERVER_PORT, ServerModel } from './server-model.ts';

export const DOWN_AFTER_MS = 1000;

export interface Shape {
  readonly sentinelCount: number;
  readonly replicaCount: number;
  readonly replicasToAck: number;
  readonly quorum?: number;
  /** Planted bugs. */
  readonly beforeVote?: Observer['beforeVote'];
  readonly hidesAcknowledging?: boolean;
}

/** Servers and sentinels on a simulated network. It fails at once if two sentinels lead in one epoch. */
export class Deployment {
  readonly network: Network<PlainReply>;
  readonly servers = new Map<string, ServerModel>();
  readonly sentinels = new Map<string, SentinelHost>();
  readonly ledger: Ledger;
  private readonly disks = new Map<string, Disk>();
  private readonly leaders = new Map<string, string>();

  /** Returns once every sentinel has found all the others and every replica. */
  constructor(
    readonly simulation: Simulation,
    private readonly shape: Shape,
  ) {
    const { replicasToAck, replicaCount, sentinelCount } = shape;
    const reportedToAck = shape.hidesAcknowledging ? 0 : replicasToAck;
    const master = { host: '192.0.2.1', port: SERVER_PORT };
    this.network = new Network(simulation);
    this.ledger = { replicasToAck, reportedToAck, acknowledged: new Set(), lastWrite: 0 };
    for (let i = 0; i <= replicaCount; i++)
      this.addServer(`192.0.2.${i + 1}`, emptyDisk(simulation, i ? master : undefined));
    for (let i = 1; i <= sentinelCount; i++) this.addSentinel(`192.0.2.10${i}`, master.host);
    const knowsAll = ({ group }: SentinelHost) =>
      group.peers.length === sentinelCount - 1 && group.replicas.length === replicaCount;
    assert(
      simulation.runUntil(() => [...this.sentinels.values()].every(knowsAll), 10_000),
      'discovery did not finish',
    );
    simulation.runFor(100);
  }

  /** The master, if every sentinel names it and is at rest, and every other server is in step with it. */
  get agreedMaster(): string | undefined {
    const groups = [...this.sentinels.values()].map(({ group }) => group);
    const { host } = groups[0]!.master.address;
    const agree = groups.every(({ master, failover }) => master.address.host === host && !master.isDown && !failover);
    const follow = [...this.servers].every(([name, { disk, isLinkUp }]) =>
      name === host ? disk.master === undefined : disk.master?.host === host && isLinkUp,
    );
    return agree && follow ? host : undefined;
  }

  lostWrites(master: string): number[] {
    const kept = new Set(this.disks.get(master)!.writes);
    return [...this.ledger.acknowledged].filter((write) => !kept.has(write));
  }

  /** Its next start finds no data. */
  wipe(name: string): void {
    this.disks.set(name, emptyDisk(this.simulation, this.disks.get(name)!.master));
  }

  private addServer(name: string, disk: Disk): void {
    this.disks.set(name, disk);
    this.network.add(name, (host) => {
      const server = new ServerModel(host, this.disks.get(name)!, this.ledger);
      this.servers.set(name, server);
      return (link) => server.accept(link);
    });
  }

  private addSentinel(name: string, master: string): void {
    const { simulation, shape, leaders } = this;
    const id = simulation.random.hex(40);
    const quorum = shape.quorum ?? Math.floor(shape.sentinelCount / 2) + 1;
    const file = {
      lines: [
        ['myid', id],
        ['monitor', 'm', master, String(SERVER_PORT), String(quorum)],
        ['down-after-milliseconds', 'm', String(DOWN_AFTER_MS)],
        ['failover-timeout', 'm', '2000'],
      ],
    };
    let epoch = '';
    const event = (type: string, text: string): void => {
      simulation.trace(`${name} ${type} ${text}`);
      if (type === '+vote-for-leader' && text.startsWith(id)) epoch = text.slice(id.length + 1);
      if (type !== '+elected-leader') return;
      assert(!leaders.has(epoch), `${name} and ${leaders.get(epoch)} both lead in epoch ${epoch}`);
      leaders.set(epoch, name);
    };
    this.network.add(name, (host) => {
      const sentinel = new SentinelHost(host, file, { event, beforeVote: shape.beforeVote });
      this.sentinels.set(name, sentinel);
      return (link) => sentinel.accept(link);
    });
  }
}
