import { isIP } from 'node:net';
import type { Context } from './context.ts';

export interface Address {
  /** An IP address, or with `resolve-hostnames` a name. */
  readonly host: string;
  readonly port: number;
}

const LOOKUP_GAP_MS = 1000;

export function parseAddress(host: string | undefined, port: string | undefined): Address | undefined {
  return host && /^\d{1,5}$/.test(port ?? '') && Number(port) < 65536 ? { host, port: Number(port) } : undefined;
}

interface Lookup {
  /** The last answer. It outlives a failed lookup, as a stopped container loses its name. */
  ip: string | undefined;
  /** Undefined until the first lookup has ended. */
  endedMs: number | undefined;
  isRunning: boolean;
}

/** What host names stand for. Lookups go on beside the protocol, so slow DNS never stalls it. */
export class Names {
  private readonly lookups = new Map<string, Lookup>();

  constructor(private readonly context: Context) {}

  isAllowed(host: string): boolean {
    return isIP(host) !== 0 || this.context.settings['resolve-hostnames'];
  }

  /** Whether an address that another process gave can be compared yet. If not, it will be by the time it is repeated. */
  admits({ host }: Address): boolean {
    if (isIP(host) !== 0) return true;
    if (!this.isAllowed(host)) {
      this.context.log('warning', `Failed to resolve hostname '${host}': resolve-hostnames is off`);
      return false;
    }
    if (this.lookups.get(host)?.endedMs !== undefined) return true;
    this.refresh(host);
    return false;
  }

  /** The IP address to dial, if there is one yet. A name is looked up again, in case it has moved. */
  refresh(host: string): string | undefined {
    if (isIP(host) !== 0) return host;
    const lookup = this.lookups.get(host) ?? { ip: undefined, endedMs: undefined, isRunning: false };
    if (!lookup.isRunning && this.context.nowMs - (lookup.endedMs ?? 0) >= LOOKUP_GAP_MS) {
      this.lookups.set(host, { ...lookup, isRunning: true });
      this.context.act({ kind: 'resolve', host });
    }
    return lookup.ip;
  }

  learn(host: string, ip: string | undefined): void {
    this.lookups.set(host, { ip: ip ?? this.lookups.get(host)?.ip, endedMs: this.context.nowMs, isRunning: false });
  }

  same(a: Address, b: Address): boolean {
    if (a.port !== b.port) return false;
    return a.host.toLowerCase() === b.host.toLowerCase() || this.ipOf(a) === this.ipOf(b);
  }

  /** The host as clients and other processes are told it. */
  announced(address: Address): string {
    return this.context.settings['announce-hostnames'] ? address.host : this.ipOf(address);
  }

  words(address: Address): [host: string, port: string] {
    return [this.announced(address), String(address.port)];
  }

  private ipOf({ host }: Address): string {
    return this.lookups.get(host)?.ip ?? host;
  }
}
