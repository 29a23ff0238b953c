/**
 * The digits that Redis prints for a double, found by Loitsch's Grisu2. It works to 64 bits, so now and then it gives
 * a digit more than is needed. That matters only where the text is hashed; `formatDouble` is far quicker.
 */
import { formatDouble, layOutDigits } from './doubles.ts';
import { rationalOf, roundToBinary, scale } from './rational.ts';

/** The powers of ten to scale by are every eighth, and one is chosen that leaves 32 to 60 bits of fraction. */
const LOWEST_POWER = -348;
const POWER_STEP = 8;
const MOST_FRACTION_BITS = 60;
const LEAST_FRACTION_BITS = 32;
/** Scaling everything by this many digits keeps the smallest unit whole. */
const SPARE_DIGITS = 20;
const WHOLE_DIGITS = 10;

function scalingFor(exponent: number): { power: number; factor: bigint; fractionBits: number } {
  let step = Math.trunc((Math.trunc(-(exponent + 87) * Math.LOG10E * Math.LN2) - LOWEST_POWER) / POWER_STEP);
  for (;;) {
    const power = LOWEST_POWER + step * POWER_STEP;
    const factor = roundToBinary(scale(rationalOf(1), 10n, power), 64, Number.MIN_SAFE_INTEGER);
    const fractionBits = -(exponent + factor.exponent + 64);
    if (fractionBits > MOST_FRACTION_BITS) step++;
    else if (fractionBits < LEAST_FRACTION_BITS) step--;
    else return { power, factor: factor.mantissa, fractionBits };
  }
}

export function formatDoubleByGrisu(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return formatDouble(value);
  if (value < 0) return `-${formatDoubleByGrisu(-value)}`;
  if (Number.isSafeInteger(value)) return layOutDigits(String(value).replace(/0+$/, ''), String(value).length - 1);
  const { mantissa, exponent } = roundToBinary(rationalOf(value), 53, -1074);
  // The value, and the points halfway to its neighbours, with the upper one filling 64 bits.
  const shift = 64 - mantissa.toString(2).length;
  const exact = mantissa << BigInt(shift);
  const halfGap = 1n << BigInt(shift - 1);
  const { power, factor, fractionBits } = scalingFor(exponent - shift);
  const scaled = (bits: bigint, nudge: bigint): bigint =>
    (((bits * factor + (1n << 63n)) >> 64n) + nudge) * 10n ** BigInt(SPARE_DIGITS);
  const upper = scaled(exact + halfGap, -1n);
  const width = upper - scaled(exact - (mantissa === 1n << 52n ? halfGap / 2n : halfGap), 1n);
  const distance = upper - scaled(exact, 0n);

  // The largest decimal unit with a multiple between those points, and then the multiple nearest to the value.
  let unitPower = WHOLE_DIGITS;
  let unit = (10n ** BigInt(unitPower + SPARE_DIGITS)) << BigInt(fractionBits);
  for (; upper % unit > width; unitPower--) unit /= 10n;
  let below = upper % unit;
  while (width - below >= unit && 2n * (distance - below) > unit) below += unit;
  const digits = String((upper - below) / unit);
  return layOutDigits(digits, unitPower - power + digits.length - 1);
}
