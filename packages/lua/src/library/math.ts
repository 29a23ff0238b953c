import { ArgumentError, ScriptError } from '../errors.ts';
import { power } from '../operators.ts';
import type { LuaFunction } from '../values.ts';
import { intAt, numberAt } from './arguments.ts';
import type { Library } from './natives.ts';

const RADIANS_PER_DEGREE = Math.PI / 180;
const PLAIN_FUNCTIONS = [
  'acos',
  'asin',
  'atan',
  'cos',
  'cosh',
  'exp',
  'log',
  'log10',
  'sin',
  'sinh',
  'tan',
  'tanh',
] as const;

/** POSIX's `lrand48`, which Redis uses so that a seed gives the same numbers everywhere. */
class Rand48 {
  static readonly MAX = 2 ** 31 - 1;
  /** The 48 bits of state, in halves small enough to multiply exactly. */
  #high = 0;
  #low = 0;

  constructor() {
    this.seed(Math.random() * 2 ** 32);
  }

  seed(value: number): void {
    this.#high = value >>> 8;
    this.#low = ((value & 0xff) << 16) | 0x330e;
  }

  next(): number {
    // The multiplier is 0x5deece66d.
    const low = this.#low * 0xece66d + 0xb;
    this.#high = (this.#high * 0xece66d + this.#low * 0x5de + Math.floor(low / 2 ** 24)) % 2 ** 24;
    this.#low = low % 2 ** 24;
    return (this.#high << 7) | (this.#low >> 17);
  }
}

function ldexp(value: number, exponent: number): number {
  // In steps, since the power of two alone may be out of range when the result is not.
  const clamped = Math.max(-2200, Math.min(2200, exponent));
  const third = Math.trunc(clamped / 3);
  return value * 2 ** third * 2 ** third * 2 ** (clamped - 2 * third);
}

function frexp(value: number): [number, number] {
  if (value === 0 || !Number.isFinite(value)) return [value, 0];
  let exponent = Math.floor(Math.log2(Math.abs(value)));
  while (Math.abs(ldexp(value, -exponent)) >= 1) exponent++;
  return [ldexp(value, -exponent), exponent];
}

export function mathLibrary(): Library {
  const generator = new Rand48();
  const fmod: LuaFunction = (...args) => numberAt(args, 0) % numberAt(args, 1);
  const plain = PLAIN_FUNCTIONS.map((name): [string, LuaFunction] => [
    name,
    (...args) => Math[name](numberAt(args, 0)),
  ]);
  return {
    ...Object.fromEntries(plain),
    pi: Math.PI,
    huge: Number.POSITIVE_INFINITY,
    abs: (...args) => Math.abs(numberAt(args, 0)),
    ceil: (...args) => Math.ceil(numberAt(args, 0)),
    floor: (...args) => Math.floor(numberAt(args, 0)),
    sqrt: (...args) => Math.sqrt(numberAt(args, 0)),
    deg: (...args) => numberAt(args, 0) / RADIANS_PER_DEGREE,
    rad: (...args) => numberAt(args, 0) * RADIANS_PER_DEGREE,
    atan2: (...args) => Math.atan2(numberAt(args, 0), numberAt(args, 1)),
    pow: (...args) => power(numberAt(args, 0), numberAt(args, 1)),
    fmod,
    mod: fmod,
    frexp: (...args) => frexp(numberAt(args, 0)),
    ldexp: (...args) => ldexp(numberAt(args, 0), intAt(args, 1)),
    modf(...args) {
      const value = numberAt(args, 0);
      return [Math.trunc(value), Math.abs(value) === Number.POSITIVE_INFINITY ? 1 / value : value % 1];
    },
    // Not Math.min and Math.max, which treat NaN and -0 differently.
    min(...args) {
      let least = numberAt(args, 0);
      for (let index = 1; index < args.length; index++) {
        const value = numberAt(args, index);
        if (value < least) least = value;
      }
      return least;
    },
    max(...args) {
      let most = numberAt(args, 0);
      for (let index = 1; index < args.length; index++) {
        const value = numberAt(args, index);
        if (value > most) most = value;
      }
      return most;
    },
    random(...args) {
      const fraction = (generator.next() % Rand48.MAX) / Rand48.MAX;
      if (args.length === 0) return fraction;
      if (args.length > 2) throw new ScriptError('wrong number of arguments');
      const low = args.length === 1 ? 1 : intAt(args, 0);
      const high = intAt(args, args.length - 1);
      if (low > high) throw new ArgumentError(args.length - 1, 'interval is empty');
      return Math.floor(fraction * ((high - low + 1) | 0)) + low;
    },
    randomseed(...args) {
      generator.seed(intAt(args, 0));
      return [];
    },
  };
}
