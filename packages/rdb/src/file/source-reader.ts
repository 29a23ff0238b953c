import { Block, copyBytes, Slice } from '@cinnabar/bytes';
import { Crc64 } from '../crc64.ts';
import { RdbError } from '../format.ts';
import { RdbReader } from '../reader.ts';
import type { ByteSource } from './source.ts';

/** Small enough to stay in the cache between reading, summing and parsing. */
const BLOCK_BYTES = 2 ** 18;
/** Offsets are signed 32-bit integers. */
const LARGEST_BLOCK_BYTES = 2 ** 31 - 1;

/** The rest of the record has not arrived. Wait, then `rewind` and read the record again. */
export class Starved {
  readonly arrival: Promise<void>;

  constructor(arrival: Promise<void>) {
    this.arrival = arrival;
  }
}

/** Reads a source a block at a time, and keeps the checksum of what it has passed. */
export class SourceReader extends RdbReader {
  private readonly source: ByteSource;
  private readonly crc: Crc64 | undefined;
  private block = Block.EMPTY;
  /** A block that slices may still point into, and one that none does. */
  private retired = Block.EMPTY;
  private spare = Block.EMPTY;
  private blockOffset = 0;
  /** Where to start again if the bytes run out: at the record, or at an element of a large value. */
  private recordStart = 0;

  constructor(source: ByteSource, keepsChecksum: boolean) {
    super(new Slice());
    this.source = source;
    this.crc = keepsChecksum ? new Crc64() : undefined;
  }

  /** How many bytes have been read. */
  get offset(): number {
    return this.blockOffset + this.at;
  }

  override get availableBytes(): number {
    return this.end - this.at + this.source.availableBytes;
  }

  /** No slice given so far may be used after this. */
  beginRecord(): void {
    this.recycle();
    if (this.retired !== Block.EMPTY) {
      if (this.retired.capacity === BLOCK_BYTES) this.spare = this.retired;
      this.retired = Block.EMPTY;
    }
    this.recordStart = this.at;
  }

  rewind(): void {
    this.at = this.recordStart;
  }

  override tryElement(read: (index: number) => void, index: number): Promise<void> | undefined {
    this.recordStart = this.at;
    try {
      return void read(index);
    } catch (error) {
      if (!(error instanceof Starved)) throw error;
      this.rewind();
      return error.arrival;
    }
  }

  /** Reads the checksum that ends a file, and says whether it is right. Zero stands for none. */
  checksumMatches(): boolean {
    const { view, start } = this.raw(8);
    const stated = view.getBigUint64(start, true);
    return stated === 0n || this.crc === undefined || this.crc.add(view, 0, start).value === stated;
  }

  protected override refill(bytes: number): void {
    const { source, block: old, at, end } = this;
    const passed = source.arrival === undefined ? at : this.recordStart;
    const kept = end - passed;
    const missing = bytes - (end - at);
    if (kept + missing > LARGEST_BLOCK_BYTES) throw new RdbError('a value must arrive in one piece, and is over 2 GB');
    if (missing > source.availableBytes) {
      // Waiting for as much again keeps the cost of starting a large value over in proportion to it.
      const arrival = source.arrival?.(missing + (kept > BLOCK_BYTES ? 3 * kept : 0));
      if (arrival !== undefined) throw new Starved(arrival);
      return super.refill(bytes);
    }
    const roomy = kept + Math.min(Math.max(missing, kept), source.availableBytes);
    const capacity = Math.min(Math.max(BLOCK_BYTES, roomy), LARGEST_BLOCK_BYTES);
    const block = capacity === this.spare.capacity ? this.spare : new Block(capacity);
    this.end = Math.min(capacity, kept + source.availableBytes);
    this.crc?.add(old.view, 0, passed);
    copyBytes(old.view, passed, block.view, 0, kept);
    source.read(block.bytes.subarray(kept, this.end));
    this.spare = Block.EMPTY;
    this.retired = old;
    this.block = block;
    this.view = block.view;
    this.blockOffset += passed;
    this.at -= passed;
    this.recordStart = 0;
  }
}
