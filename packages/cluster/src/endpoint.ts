/** How a client is told where a node is. */
import type { Call } from '@cinnabar/kernel';
import { endpointType } from './parameters.ts';
import type { ClusterNode } from './protocol/node.ts';

export function isOnTls({ client }: Call): boolean {
  const stream = client.connection?.stream;
  return stream !== undefined && 'encrypted' in stream;
}

/** The port of the client's own kind of connection. */
export function portOf({ address }: ClusterNode, call: Call): number {
  return isOnTls(call) ? address.tlsPort : address.tcpPort;
}

/** Empty means the host that the client is connected to already. */
export function hostOf({ address, hostname }: ClusterNode, { kernel }: Call): string {
  return { ip: address.ip, hostname: hostname || '?', 'unknown-endpoint': '' }[kernel.config.get(endpointType)];
}
