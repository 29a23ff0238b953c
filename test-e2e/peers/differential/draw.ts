/** Seeded choices, and the words that scenarios are made of. A word holds one byte in each character. */

export const EDGE_INTEGERS = [
  ...['127', '128', '-4097', '4096', '32767', '-32769', '8388608', '2147483647', '2147483648', '-2147483649'],
  ...['4294967296', '9007199254740993', '9223372036854775807', '-9223372036854775807', '-9223372036854775808'],
];
/** Each is a number to some parser, and not to Redis's integer parser. */
export const NEAR_NUMBERS = [
  '9223372036854775808',
  '-0',
  '007',
  '+1',
  ' 1',
  '1 ',
  '1.0',
  '1e2',
  '0x10',
  '1e400',
  'nan',
];
const EDGE_FLOATS = ['inf', '+inf', '-inf', '-0', '1e17', '1e-7', '1.5e300', '0.1', '3.0000000000000004', '.5', '5.'];
export const ODD_TEXTS = ['', ' ', 'a b', 'a\r\nb', '\x00', 'a\x00b', '\xff\xfe', '\xc3\xa9', '*', '(', '[', '-', '+'];
/** Around the small and default limits of listpack values, embedded strings, and listpack length prefixes. */
const EDGE_LENGTHS = [8, 9, 20, 21, 44, 45, 63, 64, 65, 127, 128, 300];

export class Draw {
  /** How many elements the scenario's collections start with. */
  size = 0;
  /** What the scenario's elements are: sets of integers, and short values, have encodings of their own. */
  elements: 'integers' | 'short' | 'any' = 'any';
  private counter = 0;

  constructor(private state: number) {}

  /** From 0 up to, but not including, 1: a Weyl sequence through MurmurHash3's finaliser. */
  fraction(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** Both ends are included. */
  between(min: number, max: number): number {
    return min + Math.floor(this.fraction() * (max - min + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)]!;
  }

  weighted<T extends { weight: number }>(choices: readonly T[]): T {
    let rest = this.fraction() * choices.reduce((sum, choice) => sum + choice.weight, 0);
    for (const choice of choices) {
      rest -= choice.weight;
      if (rest < 0) return choice;
    }
    return choices.at(-1)!;
  }

  /** 1, 2, 3 and so on, for what must grow, such as stream ids. */
  next(): number {
    return ++this.counter;
  }

  /** One of the numbers that `next` has given, or one just outside them. */
  earlier(): number {
    return this.between(0, this.counter + 1);
  }

  /** The elements that collections are filled with: distinct for each `i`. */
  nthElement(i: number): string {
    return this.elements === 'integers' || i % 3 === 0 ? String(i) : `m${i}`;
  }

  /** A member, field or value: often one that a collection has, sometimes a new or an awkward one. */
  element(): string {
    if (this.chance(0.8) || this.elements === 'short') {
      return this.nthElement(this.between(0, this.chance(0.5) ? 5 : this.size + 5));
    }
    if (this.elements === 'integers') return this.pick(EDGE_INTEGERS);
    if (this.chance(0.4)) return this.pick(['x', 'y']).repeat(this.chance(0.03) ? 9000 : this.pick(EDGE_LENGTHS));
    return this.pick(this.pick([EDGE_INTEGERS, NEAR_NUMBERS, EDGE_FLOATS, ODD_TEXTS]));
  }

  /** Mostly what makes sense as a count or an index. */
  integer(): string {
    if (this.chance(0.06)) return this.pick(EDGE_INTEGERS);
    return String(this.chance(0.7) ? this.between(-2, 5) : this.between(-this.size - 2, this.size + 2));
  }

  float(): string {
    if (this.chance(0.1)) return this.pick(EDGE_FLOATS);
    return String(this.between(-8, 20) / this.pick([1, 1, 4, 10]));
  }

  pattern(): string {
    return this.pick(['*', '*', 'm*', '*1', '?', 'm?', '*:[01]', '[^m]*', '[a-m]*', 'm\\1', 'm1', '*[', '']);
  }
}
