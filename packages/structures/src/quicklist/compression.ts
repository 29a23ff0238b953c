/**
 * Blocks in the middle of a list, under `list-compress-depth`. The zero is what tells one from a ListBlock.
 *
 *   | 0 | bytes of the listpack | bytes of the LZF | LZF |
 */
import { Block, decompressLzf, LzfCompressor, Slice } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import { NULL, offsetOf, type Pointer } from '../arena/pointer.ts';

const enum Word {
  Zero,
  ListpackBytes,
  CompressedBytes,
}

const HEADER_BYTES = 12;
const SMALLEST_WORTH_COMPRESSING = 48;
const LEAST_SAVING = HEADER_BYTES + 8;
/** Enough for any block but one of a single large element. */
const SCRATCH_BYTES = 65536;

export class BlockCompression {
  private readonly arena: Arena;
  private lzf: LzfCompressor | undefined;
  private scratch: Block | undefined;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  isCompressed(block: Pointer): boolean {
    return this.arena.getWord(block, Word.Zero) === 0;
  }

  listpackBytesOf(block: Pointer): number {
    return this.arena.getWord(block, Word.ListpackBytes);
  }

  /** A new compressed block, or NULL if that would save too little. */
  compress(listpack: Slice): Pointer {
    if (listpack.length < SMALLEST_WORTH_COMPRESSING) return NULL;
    const { arena } = this;
    const scratch = this.scratchOf(listpack.length);
    this.lzf ??= new LzfCompressor();
    scratch.length = this.lzf.compress(listpack, scratch.view, 0, listpack.length - LEAST_SAVING);
    if (scratch.length === 0) return NULL;
    const block = arena.allocate(HEADER_BYTES + scratch.length);
    arena.setWord(block, Word.Zero, 0);
    arena.setWord(block, Word.ListpackBytes, listpack.length);
    arena.setWord(block, Word.CompressedBytes, scratch.length);
    scratch.copyTo(arena.viewOf(block), offsetOf(block) + HEADER_BYTES);
    return block;
  }

  lzfOf(block: Pointer): Slice {
    const { arena } = this;
    const length = arena.getWord(block, Word.CompressedBytes);
    return new Slice().set(arena.viewOf(block), offsetOf(block) + HEADER_BYTES, length);
  }

  /** The block's listpack, good until any list's block is next compressed or expanded. */
  expand(block: Pointer): Slice {
    const listpack = this.scratchOf(this.listpackBytesOf(block));
    decompressLzf(this.lzfOf(block), listpack.view, 0, listpack.length);
    return listpack;
  }

  private scratchOf(bytes: number): Slice {
    this.scratch ??= new Block(SCRATCH_BYTES);
    return new Slice().set((bytes > SCRATCH_BYTES ? new Block(bytes) : this.scratch).view, 0, bytes);
  }
}
