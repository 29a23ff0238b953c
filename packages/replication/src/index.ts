import type { Feature } from '@cinnabar/kernel';
import { protocolCommands } from './commands/protocol.ts';
import { roleCommands } from './commands/roles.ts';
import { waitCommands } from './commands/wait.ts';
import { installInfo } from './info.ts';
import { replicationParameters } from './parameters.ts';
import { Replication } from './replication.ts';
import { installWriteGates } from './write-gates.ts';

export { epochOfHistory, historyIdOf, parkedEpoch, parkingAddress } from './epochs.ts';

export type { Testimony } from './master/witnesses.ts';
export { bindSourceAddr, minReplicasToAck, replPingReplicaPeriod } from './parameters.ts';
export { Replication };

/** It needs persistence, pub/sub and TLS to be installed first. */
export const replicationFeature: Feature = {
  commands: [...protocolCommands, ...roleCommands, ...waitCommands],
  parameters: replicationParameters,
  install(kernel) {
    const replication = kernel.provide(new Replication(kernel));
    installWriteGates(kernel, replication);
    installInfo(kernel, replication);
  },
};
