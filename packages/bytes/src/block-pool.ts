import { viewOf } from './slice.ts';

const SMALLEST_SHIFT = 14;
/** Larger blocks are made to measure and left to V8, which answers each 64 MB of them with a full collection. */
const LARGEST_SHIFT = 24;
const MOST_SPARE_BYTES = 128 * 2 ** 20;

/** A buffer for I/O, with the two faces that sockets and byte loops need. Its contents start as garbage. */
export class Block {
  static readonly EMPTY = new Block(0);

  readonly bytes: Buffer;
  readonly view: DataView;
  readonly capacity: number;
  /** It has stayed in its pool since that was last trimmed. */
  isIdle = false;

  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
    this.view = viewOf(this.bytes);
    this.capacity = capacity;
  }
}

/**
 * Lends blocks, so that an idle connection holds none and a busy one neither allocates nor faults in fresh pages.
 * The block returned last is lent first, since it is the likeliest to be in the cache.
 */
export class BlockPool {
  private readonly spares: Block[][] = Array.from({ length: LARGEST_SHIFT - SMALLEST_SHIFT + 1 }, () => []);
  private spareBytes = 0;

  take(bytes: number): Block {
    if (bytes > 1 << LARGEST_SHIFT) return new Block(bytes);
    const shift = shiftFor(bytes);
    const block = this.spares[shift - SMALLEST_SHIFT]!.pop();
    if (block === undefined) return new Block(1 << shift);
    this.spareBytes -= block.capacity;
    block.isIdle = false;
    return block;
  }

  give(block: Block): void {
    const { capacity } = block;
    if (capacity === 0 || capacity > 1 << LARGEST_SHIFT || this.spareBytes > MOST_SPARE_BYTES) return;
    this.spares[shiftFor(capacity) - SMALLEST_SHIFT]!.push(block);
    this.spareBytes += capacity;
  }

  /** Lets go of the blocks that nobody has needed since the last call. */
  trim(): void {
    for (const blocks of this.spares) {
      const firstUsed = blocks.findIndex((block) => !block.isIdle);
      for (const { capacity } of blocks.splice(0, firstUsed === -1 ? blocks.length : firstUsed))
        this.spareBytes -= capacity;
      for (const block of blocks) block.isIdle = true;
    }
  }
}

function shiftFor(bytes: number): number {
  return Math.max(SMALLEST_SHIFT, 32 - Math.clz32(Math.max(bytes, 1) - 1));
}
