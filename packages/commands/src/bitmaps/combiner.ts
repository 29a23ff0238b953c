/**
 * Combines strings bit by bit, a chunk at a time so that partial results stay in the processor's cache.
 *
 * V8 turns a bitwise operator between elements of BigInt64Arrays into one 64-bit instruction. Each of the three has a
 * loop of its own, so that it is compiled in, and the other operations are made of several passes.
 */
import { copyBytes, fillBytes, type Slice } from '@cinnabar/bytes';

export type Operator = 'and' | 'or' | 'xor' | 'not' | 'diff' | 'diff1' | 'andor' | 'one';

const CHUNK_BYTES = 32768;
/** The loops take four words a round. */
const ROUND_BYTES = 32;

type Words = BigInt64Array;

function and(into: Words, a: Words, b: Words, count: number): void {
  for (let i = 0; i < count; i += 4) {
    into[i] = a[i]! & b[i]!;
    into[i + 1] = a[i + 1]! & b[i + 1]!;
    into[i + 2] = a[i + 2]! & b[i + 2]!;
    into[i + 3] = a[i + 3]! & b[i + 3]!;
  }
}

function or(into: Words, a: Words, b: Words, count: number): void {
  for (let i = 0; i < count; i += 4) {
    into[i] = a[i]! | b[i]!;
    into[i + 1] = a[i + 1]! | b[i + 1]!;
    into[i + 2] = a[i + 2]! | b[i + 2]!;
    into[i + 3] = a[i + 3]! | b[i + 3]!;
  }
}

function xor(into: Words, a: Words, b: Words, count: number): void {
  for (let i = 0; i < count; i += 4) {
    into[i] = a[i]! ^ b[i]!;
    into[i + 1] = a[i + 1]! ^ b[i + 1]!;
    into[i + 2] = a[i + 2]! ^ b[i + 2]!;
    into[i + 3] = a[i + 3]! ^ b[i + 3]!;
  }
}

class Chunk {
  readonly words = new BigInt64Array(CHUNK_BYTES / 8);
  readonly view = new DataView(this.words.buffer);
}

class Combiner {
  private readonly result = new Chunk();
  private readonly firstCopy = new Chunk();
  private readonly otherCopy = new Chunk();
  private readonly common = new BigInt64Array(CHUNK_BYTES / 8);
  private readonly repeated = new BigInt64Array(CHUNK_BYTES / 8);
  private readonly ones = new BigInt64Array(CHUNK_BYTES / 8).fill(-1n);
  /** The chunk in hand: where it starts, and how many words it has. */
  private offset = 0;
  private count = 0;

  /** Sources that are shorter than `target` count as padded with zeros. */
  combine(operator: Operator, sources: readonly Slice[], target: Slice): void {
    for (this.offset = 0; this.offset < target.length; this.offset += CHUNK_BYTES) {
      const bytes = Math.min(CHUNK_BYTES, target.length - this.offset);
      this.count = Math.ceil(bytes / ROUND_BYTES) * 4;
      const inPlace = this.inPlace(target);
      this.combineChunk(operator, sources, inPlace ?? this.result.words);
      if (inPlace === undefined) copyBytes(this.result.view, 0, target.view, target.start + this.offset, bytes);
    }
  }

  private combineChunk(operator: Operator, sources: readonly Slice[], into: Words): void {
    const { count, common } = this;
    const first = this.wordsOf(sources[0]!, this.firstCopy);
    if (operator === 'not') return xor(into, first, this.ones, count);
    if (sources.length === 1) return or(into, first, first, count);
    if (operator === 'one') return this.keepUnrepeated(first, sources, into);
    if (operator === 'and' || operator === 'or' || operator === 'xor') {
      this.fold({ and, or, xor }[operator], first, sources, 1, into);
      return;
    }
    const second = this.wordsOf(sources[1]!, this.result);
    const others = this.fold(or, second, sources, 2, into);
    if (operator === 'andor') return and(into, first, others, count);
    and(common, first, others, count);
    xor(into, operator === 'diff' ? first : others, common, count);
  }

  /** Returns `into`, or `initial` if there are no sources from `from` on. */
  private fold(apply: typeof and, initial: Words, sources: readonly Slice[], from: number, into: Words): Words {
    for (let i = from; i < sources.length; i++) {
      apply(into, i === from ? initial : into, this.wordsOf(sources[i]!, this.otherCopy), this.count);
    }
    return from < sources.length ? into : initial;
  }

  private keepUnrepeated(first: Words, sources: readonly Slice[], into: Words): void {
    const { count, common, repeated } = this;
    repeated.fill(0n, 0, count);
    for (let i = 1, seen = first; i < sources.length; i++, seen = into) {
      const words = this.wordsOf(sources[i]!, this.otherCopy);
      and(common, seen, words, count);
      or(repeated, repeated, common, count);
      or(into, seen, words, count);
    }
    xor(into, into, repeated, count);
  }

  /** The string's own memory for this chunk, if it is whole and aligned. */
  private inPlace({ view, start, length }: Slice): Words | undefined {
    const at = view.byteOffset + start + this.offset;
    const isUsable = at % 8 === 0 && this.offset + this.count * 8 <= length;
    return isUsable ? new BigInt64Array(view.buffer, at, this.count) : undefined;
  }

  private wordsOf(source: Slice, copy: Chunk): Words {
    const inPlace = this.inPlace(source);
    if (inPlace !== undefined) return inPlace;
    const bytes = Math.max(0, Math.min(this.count * 8, source.length - this.offset));
    if (bytes > 0) copyBytes(source.view, source.start + this.offset, copy.view, 0, bytes);
    if (bytes < this.count * 8) fillBytes(copy.view, bytes, this.count * 8 - bytes, 0);
    return copy.words;
  }
}

/** Makes its buffers when they are first needed. */
export class BitOperations {
  private combiner: Combiner | undefined;

  combine(operator: Operator, sources: readonly Slice[], target: Slice): void {
    this.combiner ??= new Combiner();
    this.combiner.combine(operator, sources, target);
  }
}
