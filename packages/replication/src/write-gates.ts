/** What a server refuses because of its role, or of the state of its replicas or its link. */
import { type Call, GatePlace, type Kernel, ReplyError } from '@cinnabar/kernel';
import { minReplicasMaxLag, minReplicasToWrite, replicaReadOnly, replicaServeStaleData } from './parameters.ts';
import type { Replication } from './replication.ts';

const READ_ONLY = new ReplyError("READONLY You can't write against a read only replica.");
const MASTER_DOWN = new ReplyError("MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.");
const STALE_IN_SCRIPT = new ReplyError('ERR Can not execute the command on a stale replica');
const TOO_FEW_REPLICAS = new ReplyError('NOREPLICAS Not enough good replicas to write.');

/** A transaction was judged as a whole, and runs to its end whatever changes meanwhile. */
const isClientWrite = (call: Call): boolean =>
  !call.client.isReplaying && call.origin !== 'transaction' && call.anyHas('write');

export function goodReplicaCount({ config }: Kernel, { replicas }: Replication): number {
  return replicas.online().filter(({ lagSeconds }) => lagSeconds <= config.get(minReplicasMaxLag)).length;
}

export function installWriteGates(kernel: Kernel, replication: Replication): void {
  const { config, gates } = kernel;
  gates.install(GatePlace.ReadOnlyReplica, { before: (call) => (isClientWrite(call) ? READ_ONLY : undefined) });
  gates.install(GatePlace.StaleReplica, {
    before(call) {
      if (call.client.isReplaying || call.allHave('stale')) return undefined;
      return call.origin === 'script' ? STALE_IN_SCRIPT : MASTER_DOWN;
    },
  });
  gates.install(GatePlace.ReplicaCount, {
    before: (call) => (isClientWrite(call) ? TOO_FEW_REPLICAS : undefined),
  });

  const update = (): void => {
    const isReplica = kernel.role === 'replica';
    const wanted = isReplica || config.get(minReplicasMaxLag) === 0 ? 0 : config.get(minReplicasToWrite);
    gates.set(GatePlace.ReadOnlyReplica, isReplica && config.get(replicaReadOnly));
    gates.set(GatePlace.StaleReplica, isReplica && !replication.link?.isUp && !config.get(replicaServeStaleData));
    gates.set(GatePlace.ReplicaCount, wanted > 0 && goodReplicaCount(kernel, replication) < wanted);
  };
  config.watchAll([replicaReadOnly, replicaServeStaleData, minReplicasToWrite, minReplicasMaxLag], update);
  replication.changed.add(update);
  replication.replicas.changed.add(update);
  kernel.everySecond.add(update);
}
