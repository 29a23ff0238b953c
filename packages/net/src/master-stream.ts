import type { Socket } from 'node:net';
import { ServerError } from '@cinnabar/resp';

const LONGEST_LINE = 4096;

/** A snapshot's length, or the mark that follows its last byte. */
export type SnapshotEnd = number | string;

/** For tools that pose as a replica. After SYNC a master sends lines, a snapshot that is not RESP, and then commands. */
export class MasterStream {
  private readonly chunks: AsyncIterator<Buffer>;
  private unread: Buffer = Buffer.alloc(0);

  /** Takes the socket that `RespClient.sendLast` leaves. */
  constructor(socket: Socket) {
    this.chunks = socket[Symbol.asyncIterator]();
  }

  /** Reads the line that opens a snapshot. */
  static endOf(line: string): SnapshotEnd {
    const [, mark, length] = /^\$(?:EOF:(.{40})|(\d+))$/s.exec(line) ?? [];
    if (mark === undefined && length === undefined) throw new Error('The master sent no snapshot');
    return mark ?? Number(length);
  }

  /** The next line that is not empty: a master sends empty ones while it prepares. A refusal is a ServerError. */
  async line(): Promise<string> {
    for (;;) {
      const end = this.unread.indexOf('\n');
      if (end < 0 && this.unread.length > LONGEST_LINE) throw new Error('The master sent no snapshot');
      if (end < 0) await this.readMore();
      const bytes = this.take(end + 1);
      const line = bytes.toString('latin1').trim();
      if (line.startsWith('-')) throw new ServerError(line.slice(1));
      if (line !== '') return line;
    }
  }

  async *snapshot(end: SnapshotEnd): AsyncGenerator<Buffer> {
    const markLength = typeof end === 'string' ? end.length : 0;
    for (let length = 0; ; await this.readMore()) {
      const at = typeof end === 'string' ? this.unread.indexOf(end, 0, 'latin1') : end - length;
      const isWhole = at >= 0 && at <= this.unread.length;
      const bytes = this.take(isWhole ? at : Math.max(this.unread.length - markLength, 0));
      length += bytes.length;
      yield bytes;
      if (isWhole) return void this.take(markLength);
    }
  }

  /** Whatever follows. It ends only by throwing. */
  async *rest(): AsyncGenerator<Buffer> {
    for (; ; await this.readMore()) yield this.take(this.unread.length);
  }

  private take(count: number): Buffer {
    const bytes = this.unread.subarray(0, count);
    this.unread = this.unread.subarray(count);
    return bytes;
  }

  private async readMore(): Promise<void> {
    const { done, value } = await this.chunks.next();
    if (done) throw new Error('Server closed the connection');
    this.unread = Buffer.concat([this.unread, value]);
  }
}
