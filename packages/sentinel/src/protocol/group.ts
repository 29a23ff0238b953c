import type { Level } from './actions.ts';
import type { Context } from './context.ts';
import { type Instance, Peer, Server, type Vote } from './instances.ts';
import { Link } from './link.ts';
import type { Address } from './names.ts';
import { defaultOptions, type Options } from './settings.ts';

export interface Failover {
  readonly epoch: number;
  /** By SENTINEL FAILOVER, which holds no election. */
  readonly isForced: boolean;
  readonly startedMs: number;
  stage: 'wait_start' | 'select_slave' | 'wait_promotion' | 'reconf_slaves';
  stageSinceMs: number;
  promoted: Server | undefined;
  /** How far each other replica has got. */
  readonly progress: Map<Server, 'parked' | 'reconf_sent' | 'reconf_inprog' | 'reconf_done'>;
}

/** When this sentinel may next stand for election. */
interface Hold {
  readonly sinceMs: number;
  readonly untilMs: number;
  /** Nobody else is known to be at work, so it may stand sooner if it could succeed. */
  readonly isOwnFailure: boolean;
}

const NO_HOLD: Hold = { sinceMs: 0, untilMs: 0, isOwnFailure: false };

/** A master with its replicas, and the other sentinels that watch it. */
export class Group {
  readonly options: Options;
  /** By the usual name, in upper case. */
  readonly renamedCommands = new Map<string, string>();
  master: Server;
  replicas: Server[] = [];
  peers: Peer[] = [];
  /** The epoch of the failover that chose this master. */
  configEpoch = 0;
  vote: Vote = { leader: undefined, epoch: 0 };
  /** Since when a quorum takes the master to be down. */
  agreedDownSinceMs: number | undefined;
  failover: Failover | undefined;
  hold = NO_HOLD;
  /** Attempts in a row that have failed. */
  setbackCount = 0;
  /** When its rules next have something to do. */
  dueMs = 0;

  constructor(
    readonly context: Context,
    readonly name: string,
    address: Address,
    private readonly hear: (hello: string) => void,
  ) {
    this.options = defaultOptions(context.timing);
    this.master = this.createServer(address);
  }

  get servers(): Server[] {
    return [this.master, ...this.replicas];
  }

  get instances(): Instance[] {
    return [this.master, ...this.replicas, ...this.peers];
  }

  get majority(): number {
    return Math.floor((this.peers.length + 1) / 2) + 1;
  }

  /** The master that clients are told: a promoted replica is that while the others are still being moved to it. */
  get namedMaster(): Server {
    return this.failover?.stage === 'reconf_slaves' ? this.failover.promoted! : this.master;
  }

  /** The master's data may show a later epoch than a sentinel that was set up afresh has heard of. */
  get masterEpoch(): number {
    return Math.max(this.configEpoch, this.master.report?.historyEpoch ?? 0);
  }

  wake(): void {
    this.dueMs = 0;
  }

  follows(replica: Server, master = this.master): boolean {
    const followed = replica.report?.master;
    return followed !== undefined && this.context.names.same(followed, master.address);
  }

  findServer(address: Address): Server | undefined {
    return this.servers.find((server) => this.context.names.same(server.address, address));
  }

  addReplica(address: Address): Server {
    const replica = this.createServer(address);
    this.replicas.push(replica);
    return replica;
  }

  /**
   * A name has been looked up. Its server may have been found by that IP address meanwhile, and once promoted under one
   * of the two, it would be told under the other to follow itself.
   */
  dropTwins(host: string, ip: string): void {
    for (const named of this.servers.filter(({ address }) => address.host === host)) {
      const numbered = this.servers.find(({ address }) => address.host === ip && address.port === named.address.port);
      if (numbered === undefined || numbered === named) continue;
      const twin = [numbered, named].find((server) => server !== this.master && server !== this.failover?.promoted);
      if (twin === undefined) continue;
      twin.link.disconnect();
      this.replicas = this.replicas.filter((replica) => replica !== twin);
      this.context.persist();
    }
  }

  addPeer(id: string, address: Address): Peer {
    const { context } = this;
    const { settings, peerLinks } = context;
    const link =
      peerLinks.get(peerKey(id, address)) ??
      new Link(context, address, {
        rename: (command) => this.rename(command),
        credentials: () =>
          settings['sentinel-pass'] === ''
            ? ['', context.own.password]
            : [settings['sentinel-user'], settings['sentinel-pass']],
      });
    peerLinks.set(peerKey(id, address), link);
    link.groups.add(this);
    const peer = new Peer(id, link, context.nowMs);
    this.peers.push(peer);
    this.wake();
    return peer;
  }

  removePeer(peer: Peer): void {
    const { link } = peer;
    this.peers = this.peers.filter((other) => other !== peer);
    link.groups.delete(this);
    if (link.groups.size > 0) return;
    link.disconnect();
    this.context.peerLinks.delete(peerKey(peer.id, peer.address));
  }

  /** Forgets all that it has discovered, and closes every connection. */
  reset(): void {
    // The config epoch is already the promoted replica's, so no hello would ever correct a return to the old master.
    if (this.namedMaster !== this.master) this.switchTo(this.namedMaster.address);
    for (const server of this.servers) server.link.disconnect();
    for (const peer of this.peers) this.removePeer(peer);
    this.replicas = [];
    this.master = this.createServer(this.master.address);
    this.startAfresh();
  }

  /** The old master becomes one of the replicas. */
  switchTo(address: Address): void {
    const { context, master: old } = this;
    const master = this.findServer(address) ?? this.createServer(address);
    const addresses = [old, master].flatMap((server) => context.names.words(server.address));
    this.emit('warning', '+switch-master', [this.name, ...addresses].join(' '));
    this.replicas = [...this.replicas, old].filter((server) => server !== master);
    this.master = master;
    if (master.link.silentSinceMs !== undefined) master.link.silentSinceMs = context.nowMs;
    master.roleSinceMs = context.nowMs;
    for (const server of this.servers) {
      server.downSinceMs = server.rebootedMs = server.asked = server.answered = undefined;
      server.steadySinceMs = context.nowMs;
    }
    for (const replica of this.replicas) this.announce('notice', '+slave', replica);
    this.startAfresh();
    context.persist();
  }

  /** Has every instance sent a hello now. */
  spreadNews(): void {
    for (const instance of this.instances) instance.greeted = undefined;
    this.wake();
  }

  raiseEpoch(epoch: number): void {
    if (epoch <= this.context.currentEpoch) return;
    this.context.currentEpoch = epoch;
    this.context.persist();
    this.emit('warning', '+new-epoch', String(epoch));
  }

  roleOf(instance: Instance): 'master' | 'slave' | 'sentinel' {
    if (instance instanceof Peer) return 'sentinel';
    return instance === this.master ? 'master' : 'slave';
  }

  nameOf(instance: Instance): string {
    if (instance instanceof Peer) return instance.id;
    if (instance === this.master) return this.name;
    const [host, port] = this.context.names.words(instance.address);
    return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
  }

  /** An event about one instance, by default the master. */
  announce(level: Level, type: string, instance: Instance = this.master, detail?: string): void {
    const { names } = this.context;
    const words = [this.roleOf(instance), this.nameOf(instance), ...names.words(instance.address)];
    if (instance !== this.master) words.push('@', this.name, ...names.words(this.master.address));
    if (detail !== undefined) words.push(detail);
    this.emit(level, type, words.join(' '));
  }

  emit(level: Level, type: string, text: string): void {
    const script = this.options['notification-script'];
    this.context.act({ kind: 'event', level, type, text });
    if (level === 'warning' && script !== '') this.context.act({ kind: 'run-script', argv: [script, type, text] });
  }

  reconfigureClients(role: 'leader' | 'observer', from: Address, to: Address): void {
    const { context } = this;
    const script = this.options['client-reconfig-script'];
    const argv = [script, this.name, role, 'start', ...context.names.words(from), ...context.names.words(to)];
    if (script !== '') context.act({ kind: 'run-script', argv });
  }

  private startAfresh(): void {
    this.agreedDownSinceMs = this.failover = undefined;
    this.hold = NO_HOLD;
    this.setbackCount = 0;
    for (const peer of this.peers) {
      peer.asked = peer.saidDownMs = undefined;
      peer.agreedMs = peer.polledMs = 0;
    }
    this.spreadNews();
  }

  private rename(command: string): string {
    return this.renamedCommands.get(command) ?? command;
  }

  private createServer(address: Address): Server {
    const link = new Link(this.context, address, {
      rename: (command) => this.rename(command),
      credentials: () => [this.options['auth-user'], this.options['auth-pass']],
      hear: this.hear,
    });
    link.groups.add(this);
    this.wake();
    return new Server(link, this.context.nowMs);
  }
}

function peerKey(id: string, { host, port }: Address): string {
  return `${id} ${host} ${port}`;
}
