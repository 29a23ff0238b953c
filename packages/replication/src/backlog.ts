const CHUNK_BYTES = 16384;

/** The latest bytes of the replication stream, for replicas that reconnect. It grows as they come. */
export class Backlog {
  private readonly chunks: Buffer[] = [];
  /** Chunks before this one have been dropped. */
  private firstChunk = 0;
  private lastChunkBytes = CHUNK_BYTES;
  private keptBytes = CHUNK_BYTES;

  /** How many bytes it can give. */
  get length(): number {
    return Math.min(this.storedBytes, this.keptBytes);
  }

  get memoryBytes(): number {
    return (this.chunks.length - this.firstChunk) * CHUNK_BYTES;
  }

  private get storedBytes(): number {
    return this.memoryBytes - (CHUNK_BYTES - this.lastChunkBytes);
  }

  resize(bytes: number): void {
    this.keptBytes = Math.max(bytes, CHUNK_BYTES);
    while (this.takeSpareChunk() !== undefined);
  }

  append(bytes: Buffer): void {
    for (let at = 0; at < bytes.length; ) {
      if (this.lastChunkBytes === CHUNK_BYTES) {
        this.chunks.push(this.takeSpareChunk() ?? Buffer.allocUnsafeSlow(CHUNK_BYTES));
        this.lastChunkBytes = 0;
      }
      const copied = bytes.copy(this.chunks.at(-1)!, this.lastChunkBytes, at);
      this.lastChunkBytes += copied;
      at += copied;
    }
  }

  /** The last `count` bytes, in pieces that are good until the next `append`. */
  *last(count: number): Generator<Buffer> {
    const { storedBytes } = this;
    for (let at = storedBytes - count; at < storedBytes; ) {
      const start = at % CHUNK_BYTES;
      const piece = this.chunks[this.firstChunk + Math.floor(at / CHUNK_BYTES)]!.subarray(
        start,
        start + storedBytes - at,
      );
      yield piece;
      at += piece.length;
    }
  }

  /** The oldest chunk, if enough is kept without it. */
  private takeSpareChunk(): Buffer | undefined {
    if (this.storedBytes - CHUNK_BYTES < this.keptBytes) return undefined;
    const chunk = this.chunks[this.firstChunk++];
    if (this.firstChunk * 2 >= this.chunks.length) {
      this.chunks.splice(0, this.firstChunk);
      this.firstChunk = 0;
    }
    return chunk;
  }
}
