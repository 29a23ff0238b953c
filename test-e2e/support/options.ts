import { InvalidArgumentError } from 'commander';

/** For the options of the programs that run outside vitest. */
export function parseCount(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}
