import { encodeUtf8, quote } from '@cinnabar/bytes';
import { sentinelFeatures } from '@cinnabar/sentinel';
import { parseRecords } from '@cinnabar/topology';
import { serverFeatures } from '../features.ts';
import { Member } from './member.ts';
import { addressesOf, checkCount, EmbeddedTopology } from './topology.ts';
import type { SentinelOptions, SentinelTopology } from './types.ts';

class EmbeddedSentinel extends EmbeddedTopology implements SentinelTopology {
  readonly name: string;
  readonly sentinels: Member[] = [];

  constructor(private readonly options: SentinelOptions) {
    super(options);
    this.name = options.name ?? 'mymaster';
  }

  get addresses(): SentinelTopology['addresses'] {
    return addressesOf(this.sentinels);
  }

  async master(): Promise<Member> {
    const address = await this.entry().call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', this.name);
    return this.nodeAt((address as string[]).join(':'));
  }

  protected entry(): Member {
    return this.firstRunning(this.sentinels);
  }

  protected async form(): Promise<void> {
    const { replicas = 2, sentinels = 3, password } = this.options;
    checkCount('replicas', replicas, 0);
    checkCount('sentinels', sentinels, 1);
    const master = await this.startServer({});
    for (let i = 0; i < replicas; i++) await this.startServer({ replicaof: `${master.host} ${master.port}` });
    // A sentinel that misses a replica now would not ask again for ten seconds.
    await this.waitUntil('the replicas to sync', () => this.allFollow(master));
    const name = quote(encodeUtf8(this.name));
    const sentinel = [
      `monitor ${name} ${master.host} ${master.port} ${(sentinels >> 1) + 1}`,
      `down-after-milliseconds ${name} ${this.failureTimeoutMs}`,
      `failover-timeout ${name} ${2 * Math.max(this.failureTimeoutMs, 1000)}`,
      ...(password ? [`auth-pass ${name} ${quote(encodeUtf8(password))}`] : []),
    ];
    const features = sentinelFeatures(serverFeatures);
    for (let i = 0; i < sentinels; i++) {
      this.sentinels.push(await this.startMember(new Member(features, { port: 0, sentinel })));
    }
  }

  protected async isSettled(): Promise<boolean> {
    const master = await this.master();
    const running = this.sentinels.filter(({ isRunning }) => isRunning);
    const views = await Promise.all(running.map((sentinel) => this.seesAll(sentinel, master)));
    return master.role === 'master' && views.every(Boolean) && this.allFollow(master);
  }

  private async allFollow(master: Member): Promise<boolean> {
    const replicas = this.nodes.filter((node) => node.isRunning && node !== master);
    const followed = await Promise.all(replicas.map((replica) => this.followedBy(replica)));
    return followed.every((address) => address === master.address);
  }

  /** Whether the sentinel is in touch with every running node, in its present role. */
  private async seesAll(sentinel: Member, master: Member): Promise<boolean> {
    const ask = (what: string) => this.connections.call(sentinel.address, 'SENTINEL', what, encodeUtf8(this.name));
    const [own, replicas, peers] = await Promise.all([ask('MASTER'), ask('REPLICAS'), ask('SENTINELS')]);
    const seen = [[own], replicas, peers].flatMap(parseRecords);
    return this.members.every((member) => {
      if (member === sentinel || !member.isRunning) return true;
      const record = seen.find(({ port }) => Number(port) === member.port);
      if (member.role === 'sentinel') return record?.flags === 'sentinel';
      return member === master
        ? record?.flags === 'master'
        : record?.flags === 'slave' && record['master-link-status'] === 'ok';
    });
  }
}

/** Starts a master, its replicas and their sentinels in this process, and resolves once they could survive a failure. */
export async function startSentinel(options: SentinelOptions = {}): Promise<SentinelTopology> {
  return new EmbeddedSentinel(options).open();
}
