/** The data that every command is measured on, and the words that a case can use to refer to it. */
import { createHash } from 'node:crypto';
import type { Command } from '@cinnabar/test-e2e/standalone';

export type Size = {
  name: string;
  protocol: 2 | 3;
  keyBytes: number;
  /** How many collections of each type there are, and how many members each has. */
  collections: number;
  members: number;
  memberBytes: number;
  /** Of a hash's value, a list's element or a stream entry's value. */
  valueBytes: number;
  strings: number;
  stringBytes: number;
};

const small: Size = {
  name: 'small',
  protocol: 2,
  keyBytes: 20,
  collections: 8192,
  members: 8,
  memberBytes: 10,
  valueBytes: 14,
  strings: 32_768,
  stringBytes: 24,
};

const large: Size = {
  name: 'large',
  protocol: 3,
  keyBytes: 70,
  collections: 8,
  members: 2000,
  memberBytes: 24,
  valueBytes: 200,
  strings: 1024,
  stringBytes: 3000,
};

export const SIZES = { small, large, tenfold: { ...large, name: 'tenfold', members: 20_000, stringBytes: 30_000 } };

export const YEAR_2100 = 4_102_444_800;

const text = (prefix: string, n: number, bytes: number) => prefix + String(n).padStart(bytes - prefix.length, '0');

/** Letters with no pattern, so that neither compression nor branch prediction flatters anyone. */
const LETTERS = createHash('shake256', { outputLength: 300_000 }).update('').digest('base64url');

function letters(seed: number, count: number): string {
  const start = (seed * 7919) % (LETTERS.length - count);
  return LETTERS.slice(start, start + count);
}

/** One member of one key. Neighbouring keys share half of their members. */
export class Place {
  constructor(
    private readonly size: Size,
    private readonly type: Type,
    private readonly keyNumber: number,
    readonly index: number,
  ) {}

  private keyCalled(prefix: string, n = this.keyNumber): string {
    return text(`${prefix}:${this.size.name}:`, n % keyCount(this.size, this.type), this.size.keyBytes);
  }

  private memberAt(index: number, prefix = 'm'): string {
    const { members, memberBytes } = this.size;
    return text(prefix, (index % members) + (this.keyNumber % 2) * (members / 2), memberBytes);
  }

  get key(): string {
    return this.keyCalled(this.type);
  }
  get key2(): string {
    return this.keyCalled(this.type, this.keyNumber + 1);
  }
  get key3(): string {
    return this.keyCalled(this.type, this.keyNumber + 2);
  }
  /** A key that holds nothing between runs. */
  get out(): string {
    return this.keyCalled('out');
  }
  /** A copy of `key` that is never changed. */
  get spare(): string {
    return this.keyCalled(`spare-${this.type}`);
  }
  get member(): string {
    return this.memberAt(this.index);
  }
  get member2(): string {
    return this.memberAt(this.index + 3);
  }
  /** A member that no key has. */
  get stranger(): string {
    return this.memberAt(this.index, 's');
  }
  get value(): string {
    const isString = this.type === 'string';
    return letters(this.keyNumber * 31 + this.index, isString ? this.size.stringBytes : this.size.valueBytes);
  }
  get word(): string {
    return letters(this.index, 8);
  }
  /** Scores rise with the members' names, so ranges by name work too. Every other one is whole. */
  get score(): number {
    return this.index * 2.5;
  }
  get id(): string {
    return `${1_700_000_000_000 + this.index * 3}-0`;
  }
  get bit(): number {
    return (this.index * 7919 + this.keyNumber) % (this.size.stringBytes * 8);
  }
  /** A place within some tens of kilometres of the others. */
  get longitude(): string {
    return (13 + ((this.index * 0.6180339887) % 1)).toFixed(6);
  }
  get latitude(): string {
    return (52 + ((this.index * 0.7548776662) % 1)).toFixed(6);
  }
  /** How many members a range or a sample takes. */
  get some(): number {
    return Math.max(4, this.size.members / 20);
  }
}

type Maker = (places: Place[]) => Command[];

const whole =
  (name: string, wordsOf: (place: Place) => (string | number)[]): Maker =>
  (places) => [[name, places[0]!.key, ...places.flatMap(wordsOf)]];

const MAKERS = {
  string: whole('SET', (place) => [place.value]),
  counter: whole('SET', () => [123_456]),
  hash: whole('HSET', (place) => [place.member, place.value]),
  tally: whole('HSET', (place) => [place.member, place.index * 1000]),
  // A hash that expires, as do all its fields.
  session: (places) => [
    ['HSET', places[0]!.key, ...places.flatMap((place) => [place.member, place.word])],
    ['HEXPIREAT', places[0]!.key, YEAR_2100, 'FIELDS', places.length, ...places.map((place) => place.member)],
    ['EXPIREAT', places[0]!.key, YEAR_2100],
  ],
  list: whole('RPUSH', (place) => [place.value]),
  numbers: whole('RPUSH', (place) => [place.bit]),
  set: whole('SADD', (place) => [place.member]),
  zset: whole('ZADD', (place) => [place.score, place.member]),
  geo: whole('GEOADD', (place) => [place.longitude, place.latitude, place.member]),
  sketch: whole('PFADD', (place) => [place.member, place.stranger]),
  // Its group has read the first half of the entries, and acknowledged none.
  stream: (places) => [
    ...places.map((place) => ['XADD', place.key, place.id, 'kind', place.word, 'body', place.value]),
    ['XGROUP', 'CREATE', places[0]!.key, 'group', 0],
    ['XREADGROUP', 'GROUP', 'group', 'reader', 'COUNT', places.length / 2, 'STREAMS', places[0]!.key, '>'],
  ],
} satisfies Record<string, Maker>;

export type Type = keyof typeof MAKERS;

const isScalar = (type: Type) => type === 'string' || type === 'counter';

export function keyCount(size: Size, type: Type): number {
  return isScalar(type) ? size.strings : size.collections;
}

/** How many requests of one run can each have a place of their own, and still leave most of a collection as it was. */
export function placeCount(size: Size, type: Type): number {
  return keyCount(size, type) * (isScalar(type) ? 1 : size.members / 4);
}

/** The place of a run's `n`th request. Strides by primes visit each key, and each of its members, out of order. */
export function placeOf(size: Size, type: Type, n: number): Place {
  const keys = keyCount(size, type);
  const keyNumber = (n * 7919) % keys;
  const index = isScalar(type) ? 0 : (Math.floor(n / keys) * 613 + keyNumber * 251) % size.members;
  return new Place(size, type, keyNumber, index);
}

/** The commands that store all the data of one size. */
export function fillCommands(size: Size): Command[] {
  return (Object.keys(MAKERS) as Type[]).flatMap((type) =>
    Array.from({ length: keyCount(size, type) }, (_, keyNumber) => {
      const length = isScalar(type) ? 1 : size.members;
      const places = Array.from({ length }, (_, index) => new Place(size, type, keyNumber, index));
      const { key, spare } = places[0]!;
      return [...MAKERS[type](places), ...(type === 'counter' ? [] : [['COPY', key, spare]])];
    }).flat(),
  );
}
