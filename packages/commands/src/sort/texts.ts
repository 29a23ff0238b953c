import { Block, compareBytes, copyBytes, INT64_MAX_DIGITS, type Int64, Slice, writeInteger } from '@cinnabar/bytes';
import { ReplyError } from '@cinnabar/kernel';
import type { ElementSink } from '@cinnabar/structures';

const MOST_BYTES = 2000 * 2 ** 20;
const TOO_LARGE = new ReplyError('ERR too much data to sort');
const GUESSED_TEXT_BYTES = 16;

/** Copies of byte strings, end to end, so that millions of them are not millions of objects. */
export class Texts implements ElementSink {
  count = 0;
  /** Text `i` runs from `bounds[i]` to `bounds[i + 1]`. */
  private bounds = new Int32Array(1);
  private block = Block.EMPTY;
  private readonly text = new Slice();

  get bytes(): number {
    return this.bounds[this.count]!;
  }

  /** Starts afresh. */
  prepare(mostTexts: number): this {
    const guessedBytes = Math.min(mostTexts * GUESSED_TEXT_BYTES, MOST_BYTES);
    this.count = 0;
    if (mostTexts >= this.bounds.length) this.bounds = new Int32Array(mostTexts + 1);
    if (guessedBytes > this.block.capacity) this.block = new Block(guessedBytes);
    return this;
  }

  /** Lets go of its memory, if that is more than so much. */
  trim(mostBytes: number): void {
    if (this.block.capacity <= mostBytes) return;
    this.bounds = new Int32Array(1);
    this.block = Block.EMPTY;
    this.text.view = this.block.view;
  }

  bulk(text: Slice): void {
    const at = this.reserve(text.length);
    text.copyTo(this.block.view, at);
    this.bounds[++this.count] = at + text.length;
  }

  bulkInteger(value: Int64): void {
    const at = this.reserve(INT64_MAX_DIGITS);
    this.bounds[++this.count] = writeInteger(this.block.view, at, value);
  }

  /** Good until the next call. */
  at(index: number): Slice {
    const start = this.bounds[index]!;
    return this.text.set(this.block.view, start, this.bounds[index + 1]! - start);
  }

  compare(a: number, b: number): number {
    const { bounds } = this;
    const { view } = this.block;
    return compareBytes(view, bounds[a]!, bounds[a + 1]! - bounds[a]!, view, bounds[b]!, bounds[b + 1]! - bounds[b]!);
  }

  private reserve(bytes: number): number {
    const at = this.bounds[this.count]!;
    if (at + bytes <= this.block.capacity) return at;
    if (at + bytes > MOST_BYTES) throw TOO_LARGE;
    const larger = new Block(Math.min(2 * at + bytes, MOST_BYTES));
    copyBytes(this.block.view, 0, larger.view, 0, at);
    this.block = larger;
    return at;
  }
}
