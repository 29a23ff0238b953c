/** The debugger's end of a client's connection: commands come in as requests, and lines go out as arrays of statuses. */
import { viewOf } from '@cinnabar/bytes';
import { Arguments, type Client } from '@cinnabar/kernel';
import { RequestParser, RequestSource } from '@cinnabar/resp';

const MOST_WAITING_BYTES = 2 ** 20;
const DEFAULT_LONGEST_LINE = 256;
/** A script that logs in a loop has its lines dropped beyond this. */
const MOST_WAITING_LINES = 100_000;

export class DebugConsole {
  /** Where values are cut off; 0 is nowhere. */
  longestLine = DEFAULT_LONGEST_LINE;
  hasHintedAtTrimming = false;
  /** No more commands will come. */
  hasEnded = false;
  /** Why the input can no longer be read. */
  fault: string | undefined;
  private readonly client: Client;
  private readonly parser = new RequestParser();
  private input = Buffer.alloc(0);
  private lines: string[] = [];
  private wake: () => void = () => {};

  constructor(client: Client) {
    this.client = client;
    client.input.divert((bytes) => {
      if (bytes === undefined) this.hasEnded = true;
      else if (this.input.length + bytes.length > MOST_WAITING_BYTES) this.fault = 'max client buffer reached';
      else this.input = Buffer.concat([this.input, bytes]);
      this.wake();
    });
  }

  /** The words of the next command, if a whole one has arrived. */
  read(): string[] | undefined {
    const { parser, input } = this;
    parser.parse(viewOf(input), 0, input.length, new RequestSource());
    if (parser.error !== undefined) this.fault = 'protocol error';
    this.input = input.subarray(parser.inputStarts[Math.min(parser.count, 1)]);
    return parser.count === 0 ? undefined : new Arguments().select(parser, 0).texts(0);
  }

  /** Resolves when there may be more to read. */
  whenReadable(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }

  log(line: string): void {
    if (this.lines.length < MOST_WAITING_LINES) this.lines.push(line);
  }

  logTrimmed(line: string): void {
    const { longestLine } = this;
    if (longestLine === 0 || line.length <= longestLine) return this.log(line);
    this.log(`${line.slice(0, longestLine)} ...`);
    if (!this.hasHintedAtTrimming) this.log("<hint> The above reply was trimmed. Use 'maxlen 0' to disable trimming.");
    this.hasHintedAtTrimming = true;
  }

  flush(): void {
    const { output } = this.client;
    output.writer.array(this.lines.length);
    for (const line of this.lines) output.writer.status(line);
    this.lines = [];
    output.send();
  }
}
