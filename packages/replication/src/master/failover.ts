import { type Kernel, Pause } from '@cinnabar/kernel';
import type { Address } from '../parameters.ts';
import type { FollowOptions } from '../replica/master-link.ts';
import type { Replicas } from './replicas.ts';
import type { Source } from './source.ts';

export interface FailoverRequest {
  readonly target: Address | undefined;
  readonly timeoutMs: number;
  /** Goes ahead at the timeout, though the target lacks writes. */
  readonly isForced: boolean;
}

interface Roles {
  readonly replicas: Replicas;
  readonly source: Source;
  follow(master: Address, options: FollowOptions): void;
  promote(): void;
}

/** FAILOVER: pauses writes until a replica has them all, then follows that replica and asks it to take over. */
export class Failover {
  state: 'no-failover' | 'waiting-for-sync' | 'failover-in-progress' = 'no-failover';
  private readonly kernel: Kernel;
  private readonly replication: Roles;
  private cleanUps: (() => void)[] = [];

  constructor(kernel: Kernel, replication: Roles) {
    this.kernel = kernel;
    this.replication = replication;
  }

  start({ target, timeoutMs, isForced }: FailoverRequest): void {
    const { kernel } = this;
    const { replicas, source } = this.replication;
    kernel.log.notice(
      `FAILOVER requested to ${target === undefined ? 'any replica' : `${target.host}:${target.port}`}.`,
    );
    this.state = 'waiting-for-sync';
    kernel.get(Pause).begin('failover', 'writes');
    let pausedAt = Infinity;
    source.askForAcks();

    const check = (): void => {
      if (this.state !== 'waiting-for-sync') return;
      const ready = replicas
        .online()
        .filter(({ ackedOffset }) => ackedOffset >= pausedAt)
        .map(({ ip, introduction }) => ({ host: ip, port: introduction.port }))
        .find(({ host, port }) => target === undefined || (host === target.host && port === target.port));
      if (ready !== undefined) this.handOver(ready);
    };
    const timeOut = (): void => {
      if (!isForced) return this.abort('Replica never caught up before timeout');
      kernel.log.notice(`FAILOVER to ${target!.host}:${target!.port} time out exceeded, failing over.`);
      this.handOver(target!);
    };
    this.cleanUps = [replicas.changed.add(() => kernel.dispatcher.afterCommand(check))];
    // Afterwards, since the rest of a transaction may still write.
    kernel.dispatcher.afterCommand(() => {
      // Redis leaves the request for acknowledgement out of its answer, so the wait is for what came before that.
      pausedAt = source.offset;
      check();
    });
    if (timeoutMs > 0) this.cleanUps.push(kernel.after(timeoutMs, timeOut));
  }

  abort(cause: string): void {
    const hadHandedOver = this.state === 'failover-in-progress';
    this.kernel.log.notice(`FAILOVER aborted: ${cause}`);
    this.end();
    if (hadHandedOver) this.replication.promote();
  }

  private handOver(target: Address): void {
    this.stopWaiting();
    this.state = 'failover-in-progress';
    this.replication.follow(target, {
      onTakeOver: (isAccepted) => (isAccepted ? this.end() : this.abort('Failover target rejected psync request')),
    });
  }

  private end(): void {
    this.stopWaiting();
    this.state = 'no-failover';
    this.kernel.get(Pause).end('failover');
  }

  private stopWaiting(): void {
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
  }
}
