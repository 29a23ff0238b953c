/** Where a load gets its bytes. */
export interface ByteSource {
  /** How many can be read now. */
  readonly availableBytes: number;
  /** Fills `target`, which is no longer than what is available. */
  read(target: Buffer): void;
  /** For a source that is still arriving: resolves once so many bytes are available, or no more will come. */
  arrival?(bytes: number): Promise<void> | undefined;
}

/** Bytes that are loaded as they arrive, as from a socket. The load holds all of a string, a stream or a module's value at once. */
export class ArrivingBytes implements ByteSource {
  availableBytes = 0;
  private readonly chunks: Buffer[] = [];
  private hasEnded = false;
  private wantedBytes = 0;
  private notify: (() => void) | undefined;

  /** Whether the load is waiting. Otherwise, whoever pushes may pause while much is available. */
  get isAwaited(): boolean {
    return this.notify !== undefined;
  }

  /** The chunk must not be changed afterwards. */
  push(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.availableBytes += chunk.length;
    if (this.availableBytes >= this.wantedBytes) this.wake();
  }

  end(): void {
    this.hasEnded = true;
    this.wake();
  }

  read(target: Buffer): void {
    const { chunks } = this;
    let used = 0;
    for (let at = 0; at < target.length; ) {
      const chunk = chunks[used]!;
      const copied = chunk.copy(target, at);
      at += copied;
      if (copied === chunk.length) used++;
      else chunks[used] = chunk.subarray(copied);
    }
    chunks.splice(0, used);
    this.availableBytes -= target.length;
  }

  arrival(bytes: number): Promise<void> | undefined {
    if (this.hasEnded) return undefined;
    this.wantedBytes = bytes;
    return new Promise((resolve) => (this.notify = resolve));
  }

  private wake(): void {
    this.notify?.();
    this.notify = undefined;
  }
}
