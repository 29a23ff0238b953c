/** The numbers of redis.conf. They are parsed as `bigint`, so that a bound is checked before anything is rounded. */
import { INT64_MAX, parseInt64, Slice } from '@cinnabar/bytes';
import { ConfigError } from './errors.ts';

/** The largest value of a setting that Redis keeps in a C `int`. */
export const INT32_MAX = 2 ** 31 - 1;

const UNITS = {
  gb: 1024n ** 3n,
  mb: 1024n ** 2n,
  kb: 1024n,
  g: 1000n ** 3n,
  m: 1000n ** 2n,
  k: 1000n,
  b: 1n,
};

/** A signed 64-bit decimal in its shortest form: no plus sign, and no leading zeros. */
export function parseInteger(word: string): bigint | undefined {
  const value = parseInt64(Slice.fromText(word, 'utf8'));
  return value === undefined ? undefined : BigInt(value);
}

export function parseOctal(word: string): bigint | undefined {
  return /^[0-7]{1,21}$/.test(word) ? BigInt(`0o${word}`) : undefined;
}

/** A number of bytes with an optional unit, in any letter case. */
export function parseMemory(word: string): bigint | undefined {
  const match = /^(\d{1,20})([kmg]?b?)$/.exec(word.toLowerCase());
  return match ? BigInt(match[1]!) * UNITS[(match[2] || 'b') as keyof typeof UNITS] : undefined;
}

/** Uses the largest binary unit that divides `bytes`. */
export function formatMemory(bytes: bigint): string {
  const unit = (['gb', 'mb', 'kb'] as const).find((name) => bytes > 0n && bytes % UNITS[name] === 0n);
  return unit ? `${bytes / UNITS[unit]}${unit}` : `${bytes}`;
}

/** The inclusive bounds of a numeric setting. */
export class Range {
  readonly #min: bigint;
  readonly #max: bigint;
  readonly #radix: number;

  constructor(min: number | bigint = 0, max: number | bigint = INT64_MAX, radix = 10) {
    this.#min = BigInt(min);
    this.#max = BigInt(max);
    this.#radix = radix;
  }

  check(value: bigint): number {
    if (value >= this.#min && value <= this.#max) return Number(value);
    const [min, max] = [this.#min, this.#max].map((bound) => bound.toString(this.#radix));
    throw new ConfigError(`argument must be between ${min} and ${max} inclusive`);
  }

  /** As a double, 2^63 - 1 rounds up to a number that `check` would refuse; it is shown as the bound again. */
  format(value: number): string {
    return (value > this.#max ? this.#max : BigInt(value)).toString(this.#radix);
  }
}
