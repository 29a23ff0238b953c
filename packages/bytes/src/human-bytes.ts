import { formatFixed } from './printf.ts';

/** A size as INFO's `_human` fields and `redis-cli --stat` show it. */
export function humanBytes(bytes: number): string {
  const power = [5, 4, 3, 2, 1].find((each) => bytes >= 1024 ** each);
  return power === undefined ? `${bytes}B` : formatFixed(bytes / 1024 ** power, 2) + 'BKMGTP'[power];
}
