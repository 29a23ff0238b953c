/**
 * What a snapshot has encoded and its sink has not yet taken. The barrier cannot wait for the sink, and RDB cannot
 * interleave anything inside a value, so the output is a queue of spools. New entries go to the last. A large value
 * keeps the one that it began in until it is finished, and the sink gets nothing beyond that meanwhile.
 */
import type { Block, BlockPool, LzfCompressor } from '@cinnabar/bytes';
import { RdbWriter } from '@cinnabar/rdb';
import { type DiskFile, isSystemError } from '../disk.ts';

/** Many large values may be unfinished at once, so a spool starts small. */
const FIRST_BLOCK_BYTES = 2 ** 14;
const FULL_BLOCK_BYTES = 2 ** 18;
/** Beyond this, chunks wait on disk. */
const MOST_BYTES_IN_MEMORY = 8 * 2 ** 20;

export interface Chunk {
  readonly block: Block;
  readonly length: number;
}

interface SpilledChunk {
  readonly position: number;
  readonly length: number;
}

export interface Spool {
  readonly writer: RdbWriter;
  readonly chunks: (Chunk | SpilledChunk)[];
  isClosed: boolean;
}

interface SpoolsOptions {
  readonly pool: BlockPool;
  readonly compressor: LzfCompressor | undefined;
  readonly openSpillFile: () => DiskFile;
  /** There may be something new to take, or `failure` is set. It is called in the middle of commands. */
  readonly onChange: () => void;
}

export class Spools {
  /** Why a chunk could not be kept, which spoils the snapshot. */
  failure: Error | undefined;
  bytesInMemory = 0;
  last: Spool;
  private readonly options: SpoolsOptions;
  private readonly queue: Spool[] = [];
  private spillFile: DiskFile | undefined;

  constructor(options: SpoolsOptions) {
    this.options = options;
    this.last = this.append();
  }

  /** Whether the last spool has been closed and everything taken. */
  get isDrained(): boolean {
    return this.queue.length === 0;
  }

  /** How many chunks could be taken now, counting no further than `enough`. */
  readyCount(enough: number): number {
    let count = 0;
    for (const { chunks, isClosed } of this.queue) {
      count += chunks.length;
      if (!isClosed || count >= enough) break;
    }
    return count;
  }

  /** Starts a new last spool, and returns the old one for its owner to close. */
  split(): Spool {
    const { last } = this;
    this.last = this.append();
    return last;
  }

  close(spool: Spool): void {
    spool.isClosed = true;
    this.cut(spool);
  }

  /** The next chunk, if it is ready. Give its block back to the pool. */
  take(): Chunk | undefined {
    const { queue } = this;
    while (queue[0]?.isClosed && queue[0].chunks.length === 0) queue.shift();
    const chunk = queue[0]?.chunks.shift();
    if (chunk === undefined) return undefined;
    if ('block' in chunk) {
      this.bytesInMemory -= chunk.block.capacity;
      return chunk;
    }
    const block = this.options.pool.take(chunk.length);
    this.spillFile!.read(block.bytes.subarray(0, chunk.length), chunk.position);
    return { block, length: chunk.length };
  }

  dispose(): void {
    this.spillFile?.close();
  }

  private append(): Spool {
    const { compressor, pool } = this.options;
    const writer = new RdbWriter(compressor, (_, bytes) => {
      const usual = Math.min(Math.max(writer.block.capacity * 4, FIRST_BLOCK_BYTES), FULL_BLOCK_BYTES);
      this.cut(spool);
      writer.continueIn(pool.take(Math.max(bytes, usual)));
    });
    const spool: Spool = { writer, chunks: [], isClosed: false };
    this.queue.push(spool);
    return spool;
  }

  private cut({ writer, chunks }: Spool): void {
    const { block, length } = writer;
    if (length > 0 && this.bytesInMemory < MOST_BYTES_IN_MEMORY) {
      this.bytesInMemory += block.capacity;
      chunks.push({ block, length });
    } else {
      if (length > 0 && this.failure === undefined) this.spill(block.bytes.subarray(0, length), chunks);
      this.options.pool.give(block);
    }
    this.options.onChange();
  }

  private spill(bytes: Buffer, chunks: Spool['chunks']): void {
    try {
      this.spillFile ??= this.options.openSpillFile();
      const position = this.spillFile.size;
      this.spillFile.write(bytes);
      chunks.push({ position, length: bytes.length });
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.failure = error;
    }
  }
}
