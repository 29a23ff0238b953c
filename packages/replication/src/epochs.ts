/**
 * How a Sentinel failover leaves its epoch on the servers, with nothing but Redis's own commands.
 *
 * A sentinel parks a replica by telling it to follow port 0, where nothing can listen, at a loopback address that spells
 * the epoch. If it is promoted from there, its new replication id starts with that epoch. The id travels with the data,
 * to replicas and into files, so any two servers can be compared: the data from the later failover is the newer.
 */
import { randomId } from './history.ts';
import type { Address } from './parameters.ts';

/** Long enough that no random id starts with it. */
const MARK = 'e90c400000';
const EPOCH_DIGITS = 6;

export function parkingAddress(epoch: number): Address {
  return { host: `127.${(epoch >> 16) & 255}.${(epoch >> 8) & 255}.${epoch & 255}`, port: 0 };
}

/** Undefined unless a replica of `master` is parked. */
export function parkedEpoch(master: Address | undefined): number | undefined {
  const match = master?.port === 0 ? /^127\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})$/.exec(master.host) : null;
  return match?.slice(1).reduce((epoch, byte) => epoch * 256 + (Number(byte) & 255), 0);
}

/** 0 for data that has been through no such failover. */
export function epochOfHistory(id: string): number {
  return (id.startsWith(MARK) && Number.parseInt(id.slice(MARK.length, MARK.length + EPOCH_DIGITS), 16)) || 0;
}

export function historyIdOf(epoch: number, random = randomId()): string {
  const prefix = epoch === 0 ? '' : MARK + epoch.toString(16).padStart(EPOCH_DIGITS, '0');
  return prefix + random.slice(prefix.length);
}
