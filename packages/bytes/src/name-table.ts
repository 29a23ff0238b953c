import { toLowerAscii } from './slice.ts';

interface Node<Value> {
  readonly name: Uint8Array;
  readonly value: Value;
  readonly next: Node<Value> | undefined;
}

/** Finds a value by its ASCII name, in any letter case, straight from bytes: for command names and keywords. */
export class NameTable<Value> {
  private readonly chains: (Node<Value> | undefined)[];
  private readonly mask: number;

  /** The names must be in lower case, and not empty. */
  constructor(entries: Iterable<readonly [name: string, value: Value]>) {
    const all = [...entries];
    this.mask = -1 >>> Math.clz32(all.length * 4 + 1);
    this.chains = Array.from({ length: this.mask + 1 }, () => undefined);
    for (const [text, value] of all) {
      const name = Uint8Array.from(text, (character) => character.charCodeAt(0));
      const { length } = name;
      const chain = mix(length, name[0]!, name[length >> 1]!, name[length - 1]!) & this.mask;
      this.chains[chain] = { name, value, next: this.chains[chain] };
    }
  }

  find(view: DataView, start: number, length: number): Value | undefined {
    if (length === 0) return undefined;
    const middle = view.getUint8(start + (length >> 1));
    const chain = mix(length, view.getUint8(start), middle, view.getUint8(start + length - 1)) & this.mask;
    for (let node = this.chains[chain]; node !== undefined; node = node.next) {
      const { name } = node;
      if (name.length !== length) continue;
      let i = 0;
      while (i < length && toLowerAscii(view.getUint8(start + i)) === name[i]) i++;
      if (i === length) return node.value;
    }
    return undefined;
  }
}

/** The low five bits of a letter are the same in either case. */
function mix(length: number, first: number, middle: number, last: number): number {
  return Math.imul((length << 15) | ((first & 31) << 10) | ((middle & 31) << 5) | (last & 31), 0x9e3779b1) >>> 16;
}
