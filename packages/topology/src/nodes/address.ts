import { TopologyError } from '../operation.ts';

/** `host:port`, with an IPv6 host in brackets. */
export type Address = string;

export function addressOf(host: string, port: number | string): Address {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Also takes what CLUSTER NODES prints: an IPv6 host without brackets, and a bus port after `@`, which is dropped. */
export function splitAddress(text: string): { host: string; port: number } {
  const [, bracketed, bare, digits] = /^(?:\[(.+)\]|([^\s/@]+)):(\d+)(?:@\d+)?$/.exec(text) ?? [];
  const host = bracketed ?? bare;
  const port = Number(digits);
  if (host === undefined || port < 1 || port > 65535) {
    throw new TopologyError(`'${text}' is not an address: write host:port, such as 127.0.0.1:7000`);
  }
  return { host, port };
}

export function parseAddress(text: string): Address {
  const { host, port } = splitAddress(text);
  return addressOf(host, port);
}

export function compareAddresses(a: Address, b: Address): number {
  return a.localeCompare(b, 'en', { numeric: true });
}
