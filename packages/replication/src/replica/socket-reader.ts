import type { Socket } from 'node:net';

const LONGEST_LINE = 1024;

/** Reads a paused socket a piece at a time, for the part of a sync that is not RESP. */
export class SocketReader {
  private readonly socket: Socket;

  constructor(socket: Socket) {
    this.socket = socket;
  }

  /** Whatever has arrived, once something has. Rejects if the connection ends. */
  async chunk(): Promise<Buffer> {
    const { socket } = this;
    for (;;) {
      const chunk = socket.read() as Buffer | null;
      if (chunk !== null) return chunk;
      if (socket.destroyed || socket.readableEnded)
        throw socket.errored ?? new Error('The master closed the connection');
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          socket.off('readable', wake).off('close', wake).off('end', wake);
          resolve();
        };
        socket.on('readable', wake).on('close', wake).on('end', wake);
      });
    }
  }

  /** The next line that is not empty: a master sends bare line breaks to show that it is alive. */
  async line(): Promise<string> {
    for (let text = ''; text.length <= LONGEST_LINE; ) {
      const chunk = await this.chunk();
      const end = chunk.indexOf('\n') + 1 || chunk.length;
      this.putBack(chunk.subarray(end));
      text = (text + chunk.toString('latin1', 0, end)).trimStart();
      if (text.endsWith('\n')) return text.trimEnd();
    }
    throw new Error('The master sent a line that is too long');
  }

  putBack(bytes: Buffer): void {
    if (bytes.length > 0) this.socket.unshift(bytes);
  }
}
