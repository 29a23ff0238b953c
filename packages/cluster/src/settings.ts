/** The server's parameters, as the protocol wants them. */
import { encodeUtf8 } from '@cinnabar/bytes';
import type { Config, Parameter } from '@cinnabar/config';
import { port, tlsCluster, tlsPort } from '@cinnabar/kernel';
import { minReplicasToAck, replPingReplicaPeriod } from '@cinnabar/replication';
import * as parameters from './parameters.ts';
import type { Settings } from './protocol/host.ts';

/** Redis looks at its timeouts only this often, so a shorter one that works there must not be taken at its word. */
const SHORTEST_NODE_TIMEOUT_MS = 100;
export const BUS_PORT_OFFSET = 10_000;

export const SETTINGS_SOURCES: readonly Parameter<unknown>[] = [
  ...parameters.clusterParameters,
  port,
  tlsPort,
  minReplicasToAck,
  replPingReplicaPeriod,
];

/** 0 if the server has no port of its own choosing, and so neither has its bus. */
export function busPortOf(config: Config): number {
  const clientPort = config.get(config.get(tlsCluster) ? tlsPort : port);
  return config.get(parameters.busPort) || (clientPort && clientPort + BUS_PORT_OFFSET);
}

export function readSettings(config: Config, busPort: number): Settings {
  const nodeTimeoutMs = Math.max(config.get(parameters.nodeTimeout), SHORTEST_NODE_TIMEOUT_MS);
  const factor = config.get(parameters.validityFactor);
  return {
    nodeTimeoutMs,
    pingIntervalMs: config.get(parameters.pingInterval) || nodeTimeoutMs / 2,
    oldestDataMs: factor === 0 ? Infinity : config.get(replPingReplicaPeriod) * 1000 + nodeTimeoutMs * factor,
    replicasToAck: config.get(minReplicasToAck),
    neverFailsOver: config.get(parameters.noFailover),
    migrationBarrier: config.get(parameters.migrationBarrier),
    allowsReplicaMigration: config.get(parameters.allowReplicaMigration),
    requiresFullCoverage: config.get(parameters.requireFullCoverage),
    address: {
      ip: config.get(parameters.announceIp),
      tcpPort: config.get(parameters.announcePort) || config.get(port),
      tlsPort: config.get(parameters.announceTlsPort) || config.get(tlsPort),
      busPort: config.get(parameters.announceBusPort) || busPort,
    },
    hostname: config.get(parameters.announceHostname),
    name: encodeUtf8(config.get(parameters.announceName)),
  };
}
