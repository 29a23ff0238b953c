/**
 * Brings the slots and records of many coming lookups into the cache together.
 *
 * JavaScript has no prefetch instruction, but the processor runs ahead through a loop of independent loads, so their
 * misses overlap. Each pass that misses is kept that bare. Keys are not compared, so a result is a live record that
 * is very likely the one wanted: it still has to be checked.
 */
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer, wordIndexOf } from '../arena/pointer.ts';
import { HASH, RECORD } from './page.ts';

/** A second load this far in reaches the next cache line, if a small record or a short probe runs into it. */
const SECOND_SLOT_WORD = 3;
const SECOND_RECORD_WORD = 9;
const WORDS_A_LINE = 16;

export class Lookahead {
  count = 0;
  /** One for each lookup: its home slot until `resolve`, then its record or NULL. */
  readonly pointers: Int32Array;
  /** The first words of the records, ORed together. */
  firstWords = 0;
  /** Read by nobody, but without it the second loads would be optimised away. */
  secondWords = 0;
  /** The table that all the lookups were in, if they were in one. */
  owner: object | undefined;
  /** The lookup that `take` expects next. */
  private next = 0;
  private readonly arena: Arena;
  readonly hashes: Int32Array;
  private readonly masks: Int32Array;

  constructor(arena: Arena, capacity: number) {
    this.arena = arena;
    this.pointers = new Int32Array(capacity);
    this.hashes = new Int32Array(capacity);
    this.masks = new Int32Array(capacity);
  }

  /** With a mask of 0 there is no lookup: `page` is just touched. */
  add(page: Pointer, mask: number, hash: number): void {
    const i = this.count++;
    this.pointers[i] = page + (hash & mask);
    this.hashes[i] = hash;
    this.masks[i] = mask;
  }

  /** Replaces the lookups with one for each of `hashes`, in pages of one size. `pointers` must hold their home slots. */
  fill(mask: number, count: number): void {
    this.count = count;
    this.masks.fill(mask, 0, count);
  }

  /** The record that was found for `hash`, if that is the next lookup; otherwise NULL. */
  take(owner: object, hash: number): Pointer {
    const { next } = this;
    if (owner !== this.owner || next >= this.count || this.hashes[next] !== hash) return NULL;
    this.next = next + 1;
    return this.pointers[next]!;
  }

  resolve(): void {
    this.next = 0;
    this.touch(SECOND_SLOT_WORD);
    this.probe();
    this.touch(SECOND_RECORD_WORD);
  }

  /** In place of `resolve`, for pointers that are not lookups: enough of each for a listpack of a few elements. */
  touchThreeLines(): void {
    const { arena, pointers, count } = this;
    let sum = 0;
    for (let i = 0; i < count; i++) {
      const words = arena.wordsOf(pointers[i]!);
      const at = wordIndexOf(pointers[i]!);
      sum ^= words[at]! ^ words[at + WORDS_A_LINE]! ^ words[at + 2 * WORDS_A_LINE]!;
    }
    this.secondWords = sum;
  }

  private touch(secondWord: number): void {
    const { arena, pointers, count } = this;
    let first = 0;
    let second = 0;
    for (let i = 0; i < count; i++) {
      const pointer = pointers[i]!;
      const words = arena.wordsOf(pointer);
      const at = wordIndexOf(pointer);
      first |= words[at]!;
      second |= words[(at + secondWord) | 0]!;
    }
    this.firstWords = first;
    this.secondWords = second;
  }

  private probe(): void {
    const { arena, pointers, hashes, masks, count } = this;
    for (let i = 0; i < count; i++) {
      const hash = hashes[i]!;
      const mask = masks[i]!;
      const words = arena.wordsOf(pointers[i]!);
      let at = wordIndexOf(pointers[i]!);
      const last = at + (mask - (hash & mask)) * 2;
      while (at < last && words[at + HASH] !== hash && words[at + RECORD] !== NULL) at += 2;
      pointers[i] = mask !== 0 && words[at + HASH] === hash ? words[at + RECORD]! : NULL;
    }
  }
}
