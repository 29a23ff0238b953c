/** Readers of command-line values. */
import { type Address, addressOf, parseAddress } from '@cinnabar/topology';
import { InvalidArgumentError } from 'commander';

export function integerFrom(least: number, most = 2 ** 30): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

export function decimal(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a number from 0 up.');
}

export function weights(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, name, weight] = /^(.+)=(.*)$/.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Write node=weight, such as 127.0.0.1:7000=2.');
  return { ...earlier, [name]: decimal(weight!) };
}

/** `host:port`, or the two as separate words. */
export function entryAddress(host: string, port?: string): Address {
  return parseAddress(port === undefined ? host : addressOf(host, port));
}
