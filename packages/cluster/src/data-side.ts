import { SLOT_COUNT } from '@cinnabar/bytes';
import { Hook, type Kernel, Pause, tlsReplication } from '@cinnabar/kernel';
import { type Database, Keyspace } from '@cinnabar/keyspace';
import { Replication } from '@cinnabar/replication';
import type { Pointer } from '@cinnabar/structures';
import type { DataAction, ReplicationFacts } from './protocol/host.ts';
import type { Address } from './protocol/message.ts';

const KEYS_AT_A_TIME = 256;

/** The keys and the replication of a server, as the protocol reads and directs them. */
export class DataSide implements ReplicationFacts {
  /** A cluster has only database 0. */
  readonly db: Database;
  /** This master is about to become a replica, which would end every wait with a less useful error than MOVED. */
  readonly demoting = new Hook();
  private readonly kernel: Kernel;
  private readonly replication: Replication;
  /** While an action waits for a command to end, the link is not yet the one that the protocol means. */
  private waitingCount = 0;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.replication = kernel.get(Replication);
    this.db = kernel.get(Keyspace).databases[0]!;
  }

  get offset(): number {
    this.replication.link?.stream?.catchUp();
    return this.replication.source.offset;
  }

  get isLinkUp(): boolean {
    return this.waitingCount === 0 && this.replication.link?.isUp === true;
  }

  get isSyncing(): boolean {
    return this.replication.link?.state === 'sync';
  }

  get isRefusing(): boolean {
    return this.waitingCount === 0 && this.replication.link?.refusal !== undefined;
  }

  replicationAddress({ ip, tcpPort, tlsPort }: Address): { host: string; port: number } {
    return { host: ip, port: this.kernel.config.get(tlsReplication) ? tlsPort : tcpPort };
  }

  countKeys(slot: number): number {
    return this.db.keys.slots!.count(slot);
  }

  /** The entries of up to `most` keys. */
  entriesIn(slot: number, most: number): Pointer[] {
    return this.db.keys.slots!.entries(slot, most);
  }

  occupiedSlots(): number[] {
    return Array.from({ length: SLOT_COUNT }, (_, slot) => slot).filter((slot) => this.countKeys(slot) > 0);
  }

  /** Performs it between commands. */
  perform(action: DataAction): void {
    this.waitingCount++;
    this.kernel.dispatcher.afterCommand(() => {
      this.waitingCount--;
      this.performNow(action);
    });
  }

  private performNow(action: DataAction): void {
    const { replication, db } = this;
    switch (action.kind) {
      case 'follow':
        if (this.kernel.role === 'master') this.demoting.emit();
        return replication.follow(this.replicationAddress(action.address), {
          holding: action.isSameMaster ? replication.link?.holding : undefined,
        });
      case 'detach':
        return replication.link?.close();
      case 'distrust':
        return replication.link?.distrust();
      case 'promote':
        return replication.promote();
      case 'doubt':
        return replication.standing.doubt('has been declared failed');
      case 'flush':
        db.keyspace.flush(db);
        return db.keyspace.effects.add(db.index, ['FLUSHALL']);
      case 'pauseWrites':
        return action.isPaused
          ? this.kernel.get(Pause).begin('failover', 'writes')
          : this.kernel.get(Pause).end('failover');
      case 'dropKeys':
        for (const slot of action.slots) this.dropKeys(slot);
    }
  }

  /** The keys live on elsewhere, so there is no notification that they were deleted. */
  private dropKeys(slot: number): void {
    const { db } = this;
    const { keyspace } = db;
    const { effects } = keyspace;
    while (this.countKeys(slot) > 0) {
      for (const entry of this.entriesIn(slot, KEYS_AT_A_TIME)) {
        const key = keyspace.copyKeyOf(entry);
        db.remove(key, entry);
        effects.changeCount++;
        effects.add(db.index, ['DEL', key]);
        effects.endUnit();
        keyspace.keyModified.emit(db, key, 'del');
      }
    }
  }
}
