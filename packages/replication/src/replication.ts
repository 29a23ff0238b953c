import { Hook, type Kernel, ReplyError } from '@cinnabar/kernel';
import { Keyspace } from '@cinnabar/keyspace';
import { Loading } from '@cinnabar/persistence';
import { epochOfHistory, historyIdOf, parkedEpoch } from './epochs.ts';
import { History } from './history.ts';
import { AcknowledgedWrites } from './master/acknowledged-writes.ts';
import { Failover } from './master/failover.ts';
import { Replicas } from './master/replicas.ts';
import { awaitReplicasAtShutdown } from './master/shutdown.ts';
import { Source } from './master/source.ts';
import { Standing } from './master/standing.ts';
import { type Address, replBacklogSize, replicaof } from './parameters.ts';
import { PositionRecord, type Recorded, readPosition } from './position-record.ts';
import { LocalExpiry } from './replica/local-expiry.ts';
import { type FollowOptions, MasterLink } from './replica/master-link.ts';
import { Progress } from './replica/master-stream.ts';

const ROLE_CHANGED = new ReplyError(
  'UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)',
);

/** A server's part in replication, and the changes between being a master and being a replica. */
export class Replication {
  readonly history = new History();
  readonly replicas: Replicas;
  readonly source: Source;
  readonly standing: Standing;
  readonly failover: Failover;
  readonly localExpiry: LocalExpiry;
  /** Undefined on a master, and until the files have been loaded. */
  link: MasterLink | undefined;
  /** The role has changed, or a replica's link has come up, gone down or refused a sync. */
  readonly changed = new Hook();
  /** It loaded no data when it started, and has taken none from another server. */
  startedEmpty = false;
  /** See `Lineage`. Undefined until the files have been read. */
  private origin: string | undefined;
  /** The latest Sentinel failover that has parked it since it started; see epochs.ts. */
  failoverEpoch = 0;
  private readonly kernel: Kernel;
  private readonly progress = new Progress();
  private readonly acknowledgedWrites: AcknowledgedWrites;
  private readonly record: PositionRecord;
  private masterAtStart: Address | undefined;

  constructor(kernel: Kernel) {
    const { config, lifecycle } = kernel;
    const { history, progress } = this;
    this.kernel = kernel;
    // First, so that a note reaches the AOF before its bytes reach a replica.
    this.record = new PositionRecord(kernel, history, () => {
      this.link?.stream?.catchUp();
      return { database: progress.database, holding: this.link?.holding, originRunId: this.originRunId };
    });
    this.replicas = new Replicas(kernel, history);
    this.source = new Source(kernel, history, this.replicas);
    this.standing = new Standing(kernel, history, this.source, this.replicas);
    this.acknowledgedWrites = new AcknowledgedWrites(kernel, this.source, this.replicas);
    this.failover = new Failover(kernel, this);
    this.localExpiry = new LocalExpiry(kernel);
    this.followAtStart(config.get(replicaof));

    config.watch(replBacklogSize, (bytes) => {
      history.setBacklogSize(bytes);
      kernel.clients.leastReplicaLimit = bytes;
    });
    kernel.everySecond.add(() => this.link?.tend());
    lifecycle.starting.add(() => this.resume());
    awaitReplicasAtShutdown(kernel, this.source, this.replicas);
    lifecycle.shuttingDown.add(() => kernel.guard(() => this.record.annotateReplica()));
    lifecycle.stopping.add(() => this.link?.close());
  }

  /** The master that it follows, or will once it has loaded its files. */
  get master(): Address | undefined {
    return this.link?.address ?? this.masterAtStart;
  }

  /** The run in which it last started empty, or '' if its data has come from elsewhere since. */
  get originRunId(): string {
    // An AOF's first base is written between the load and `resume`.
    return this.origin ?? this.readFiles().originRunId;
  }

  /** For use before the server starts: it takes up this master by itself, and so may refuse its data. */
  followAtStart(master: Address | undefined): void {
    this.masterAtStart = master;
    this.kernel.role = master === undefined ? 'master' : 'replica';
  }

  /** Becomes a replica of `master`. Unless `options` say what it holds, it takes whatever data that has. */
  follow(master: Address, options: FollowOptions = {}): void {
    const { kernel, link: old } = this;
    old?.close();
    this.failoverEpoch = Math.max(this.failoverEpoch, parkedEpoch(master) ?? 0);
    if (kernel.role === 'master') this.stopBeingMaster();
    this.link = new MasterLink(kernel, this.history, this.progress, master, options);
    this.link.changed.add(() => {
      if (this.link?.isUp) {
        this.startedEmpty = false;
        this.origin = '';
        this.history.departures = [];
      }
      this.changed.emit();
    });
    kernel.log.notice(`Connecting to MASTER ${master.host}:${master.port}`);
    this.link.start().catch((error: unknown) => kernel.crash(error));
    this.announce(master);
  }

  /** Becomes a master, or as one goes back to taking writes. */
  promote(): void {
    const { kernel, history, link } = this;
    if (link !== undefined) {
      link.close();
      this.link = undefined;
      kernel.role = 'master';
      this.source.open();
      history.continueAs(historyIdOf(parkedEpoch(link.address) ?? epochOfHistory(history.id)));
      kernel.log.notice(`MASTER MODE enabled. The history goes on as ${history.id}, from offset ${history.offset}.`);
    }
    this.announce(undefined);
  }

  private announce(master: Address | undefined): void {
    const { config, mode } = this.kernel;
    this.masterAtStart = undefined;
    this.standing.reset();
    this.localExpiry.followRole();
    this.record.annotate();
    // A cluster keeps the role in its own file.
    if (mode !== 'cluster') void config.set(replicaof, master);
    this.changed.emit();
  }

  private stopBeingMaster(): void {
    const { kernel } = this;
    this.source.close();
    kernel.role = 'replica';
    this.progress.database = 0;
    this.acknowledgedWrites.failAll();
    for (const client of kernel.clients.connected.values()) {
      const { blocked } = client;
      if (blocked === undefined || blocked.wait.isUninterruptible) continue;
      kernel.dispatcher.afterCommand(() => {
        blocked.finish(() => {
          throw ROLE_CHANGED;
        });
        client.closeAfterReply();
      });
    }
  }

  /** Takes up the history where the files left it. */
  private resume(): void {
    const { kernel, history, masterAtStart } = this;
    const { position, database, holding, originRunId, departures } = this.readFiles();
    this.origin = originRunId;
    this.startedEmpty = originRunId === kernel.runId;
    history.departures = departures;
    if (masterAtStart !== undefined) {
      this.progress.database = database ?? 0;
      if (position !== undefined && database !== undefined) history.restartAt(position);
      this.follow(masterAtStart, { holding });
    } else if (position !== undefined) {
      // Replicas may have had writes past this point that the files lack, so it cannot go on under the old id.
      history.restartAt(position);
      this.source.open();
      history.continueAs(historyIdOf(epochOfHistory(history.id)));
    }
    this.standing.start();
  }

  private readFiles(): Recorded {
    const { kernel } = this;
    const recorded = readPosition(kernel.get(Loading).provenance ?? { fields: new Map() });
    const isEmpty = recorded.position === undefined && kernel.get(Keyspace).databases.every(({ size }) => size === 0);
    return isEmpty ? { ...recorded, originRunId: kernel.runId, departures: [] } : recorded;
  }
}
