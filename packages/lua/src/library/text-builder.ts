import { LINK_BYTES, type MemoryGuard } from '../memory.ts';

/** Builds a string whose size a script controls. */
export class TextBuilder {
  readonly #memory: MemoryGuard;
  #text = '';

  constructor(memory: MemoryGuard) {
    this.#memory = memory;
  }

  add(piece: string): void {
    this.#memory.reserve(LINK_BYTES);
    this.#text += piece;
  }

  finish(): string {
    return this.#memory.settle(this.#text);
  }
}
