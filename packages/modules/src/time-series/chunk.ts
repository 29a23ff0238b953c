/**
 * A run of samples, compressed. Most measurements are decimals of a few digits, so a value is held as a whole number
 * of units of 10^-digits, and a sample as how its time step and its units differ from the one before:
 *
 *   0ddddddd            the same step; the units change by d, in zigzag form
 *   10dddddd dddddddd   the same, for a larger change
 *   1100SSVV ...        anything else. If SS is 1 or 2, a varint is added to the step or taken from it. Then by VV:
 *                       0 a varint change of units, 1 a byte of digits and varint units, 2 a whole double
 *
 * A regular series takes a byte a sample. The newest sample is not encoded until another follows, so it is cheap to change.
 */

const MOST_DIGITS = 9;
const FACTORS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];
/** Differences, doubled, must stay exact. */
const MOST_UNITS = 2 ** 50;
const LONGEST_SAMPLE = 18;
const FIRST_CAPACITY = 64;
const CHUNK_OVERHEAD_BYTES = 256;

const enum Form {
  Medium = 0x80,
  Long = 0xc0,
  LongerStep = 4,
  ShorterStep = 8,
  NewDigits = 1,
  WholeDouble = 2,
}

export interface Sample {
  readonly time: number;
  readonly value: number;
}

/** In order of time. */
export class Samples {
  readonly times: number[] = [];
  readonly values: number[] = [];

  push(time: number, value: number): void {
    this.times.push(time);
    this.values.push(value);
  }

  at(index: number): Sample | undefined {
    const time = this.times[index];
    return time === undefined ? undefined : { time, value: this.values[index]! };
  }
}

const zigzag = (signed: number): number => (signed < 0 ? -2 * signed - 1 : 2 * signed);
const unzigzag = (unsigned: number): number => (unsigned % 2 === 0 ? unsigned / 2 : -(unsigned + 1) / 2);

/** NaN unless the value is exactly so many units. */
function unitsOf(value: number, digits: number): number {
  const factor = FACTORS[digits]!;
  const units = Math.round(value * factor);
  return Math.abs(units) < MOST_UNITS && units / factor === value && !Object.is(value, -0) ? units : NaN;
}

/** Throws a RangeError if the bytes end too soon. */
export function decode(bytes: Buffer): Samples {
  const samples = new Samples();
  let [at, time, step, digits, units, value] = [0, 0, 0, 0, 0, 0];
  const varint = (): number => {
    let number = 0;
    for (let weight = 1, byte = 0x80; byte >= 0x80; weight *= 0x80) {
      byte = bytes.readUInt8(at++);
      number += (byte & 0x7f) * weight;
    }
    return number;
  };
  while (at < bytes.length) {
    const form = bytes[at++]!;
    let change = 0;
    if (form < Form.Long) change = form < Form.Medium ? form : ((form - Form.Medium) << 8) | bytes.readUInt8(at++);
    else {
      if (form & (Form.LongerStep | Form.ShorterStep)) step += form & Form.LongerStep ? varint() : -varint();
      if (form & Form.WholeDouble) {
        value = bytes.readDoubleLE(at);
        at += 8;
      } else if (form & Form.NewDigits) {
        digits = bytes.readUInt8(at++);
        units = unzigzag(varint());
        value = units / FACTORS[digits]!;
      } else change = varint();
    }
    if (change !== 0) {
      units += unzigzag(change);
      value = units / FACTORS[digits]!;
    }
    time += step;
    samples.push(time, value);
  }
  return samples;
}

/** Never empty. */
export class Chunk {
  readonly firstTime: number;
  lastTime: number;
  lastValue: number;
  count = 1;
  length = 0;
  private bytes = Buffer.alloc(0);
  /** Of the last sample that was encoded. */
  private time = 0;
  private step = 0;
  private value = 0;
  private digits = 0;
  /** NaN after a whole double. */
  private units = 0;

  constructor(time: number, value: number) {
    this.firstTime = this.lastTime = time;
    this.lastValue = value;
  }

  /** All but the newest sample. */
  get encoded(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  get memoryBytes(): number {
    return CHUNK_OVERHEAD_BYTES + this.bytes.length;
  }

  isFull(limitBytes: number): boolean {
    return this.length + LONGEST_SAMPLE > limitBytes;
  }

  samples(): Samples {
    const samples = decode(this.encoded);
    samples.push(this.lastTime, this.lastValue);
    return samples;
  }

  append(time: number, value: number, limitBytes: number, isCompressed: boolean): void {
    if (this.isFull(this.bytes.length)) {
      const larger = Buffer.alloc(Math.min(limitBytes, Math.max(FIRST_CAPACITY, 2 * this.bytes.length)));
      larger.set(this.bytes);
      this.bytes = larger;
    }
    this.encode(this.lastTime, this.lastValue, isCompressed);
    this.lastTime = time;
    this.lastValue = value;
    this.count++;
  }

  private encode(time: number, value: number, isCompressed: boolean): void {
    const { bytes } = this;
    const stepChange = time - this.time - this.step;
    const isSame = Object.is(value, this.value);
    const units = isSame ? this.units : unitsOf(value, this.digits);
    const change = !isCompressed ? NaN : isSame ? 0 : zigzag(units - this.units);
    this.step = time - this.time;
    this.time = time;
    this.value = value;
    this.units = units;
    if (stepChange === 0 && change < 2 ** 14) {
      if (change >= Form.Medium) bytes[this.length++] = Form.Medium | (change >> 8);
      bytes[this.length++] = change;
      return;
    }
    const formAt = this.length++;
    bytes[formAt] = Form.Long | (stepChange > 0 ? Form.LongerStep : stepChange < 0 ? Form.ShorterStep : 0);
    if (stepChange !== 0) this.varint(Math.abs(stepChange));
    if (Number.isNaN(change)) bytes[formAt]! |= this.encodeAnew(value, isCompressed);
    else this.varint(change);
  }

  private encodeAnew(value: number, isCompressed: boolean): Form {
    for (let digits = 0; isCompressed && digits <= MOST_DIGITS; digits++) {
      this.units = unitsOf(value, digits);
      if (Number.isNaN(this.units)) continue;
      this.bytes[this.length++] = this.digits = digits;
      this.varint(zigzag(this.units));
      return Form.NewDigits;
    }
    this.units = NaN;
    this.length = this.bytes.writeDoubleLE(value, this.length);
    return Form.WholeDouble;
  }

  private varint(number: number): void {
    let rest = number;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.bytes[this.length++] = 0x80 | (rest % 0x80);
    this.bytes[this.length++] = rest;
  }
}
