import { lengthOfMessage, MalformedMessage, PREFIX_BYTES } from './codec.ts';

/** Cuts a link's input into messages. It holds only what has arrived, whatever length a message claims. */
export class Framer {
  heldBytes = 0;
  private chunks: Buffer[] = [];
  private wantedBytes = PREFIX_BYTES;

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.heldBytes += chunk.length;
  }

  /** The next whole message, if there is one. */
  take(mostBytes: number): Buffer | undefined {
    if (this.heldBytes < this.wantedBytes) return undefined;
    const held = this.chunks.length === 1 ? this.chunks[0]! : Buffer.concat(this.chunks);
    const length = lengthOfMessage(held);
    if (length > mostBytes) throw new MalformedMessage(`it claims ${length} bytes`);
    const isWhole = held.length >= length;
    const rest = isWhole ? held.subarray(length) : held;
    this.chunks = rest.length === 0 ? [] : [rest];
    this.heldBytes = rest.length;
    this.wantedBytes = isWhole ? PREFIX_BYTES : length;
    return isWhole ? held.subarray(0, length) : undefined;
  }
}
