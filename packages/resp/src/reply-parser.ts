/** Reads what a server sends, in RESP2 or RESP3, from chunks that may be cut anywhere. */
import { parseDouble, parseInt64, Slice } from '@cinnabar/bytes';

type AggregateType = 'array' | 'set' | 'push' | 'map' | 'attribute';
type ScalarType = 'status' | 'error' | 'integer' | 'double' | 'boolean' | 'big-number' | 'bulk' | 'verbatim';

/** A reply as it came. A map's items alternate keys and values; an attribute's do too, then end with its reply. */
export type ParsedReply =
  | { readonly type: AggregateType; readonly items: ParsedReply[] }
  | { readonly type: ScalarType; readonly bytes: Buffer }
  | { readonly type: 'null' };

/** A reply that is the same in both protocols: a map is a flat array, and an integer is a bigint only from 2^53. */
export type PlainReply = string | number | bigint | boolean | null | ServerError | PlainReply[];

/** An error reply. Its message starts with the code, such as ERR or MOVED. */
export class ServerError extends Error {}

const AGGREGATES: Readonly<Record<string, AggregateType>> = {
  '*': 'array',
  '~': 'set',
  '>': 'push',
  '%': 'map',
  '|': 'attribute',
};
const LINES: Readonly<Record<string, ScalarType>> = {
  '+': 'status',
  '-': 'error',
  ':': 'integer',
  ',': 'double',
  '#': 'boolean',
  '(': 'big-number',
};
const SIZED: Readonly<Record<string, ScalarType>> = { $: 'bulk', '=': 'verbatim', '!': 'error' };

const NULL_REPLY: ParsedReply = { type: 'null' };
const OK_REPLY: ParsedReply = { type: 'status', bytes: Buffer.from('OK') };
const OK_LINE = Buffer.from('+OK\r\n');
const NO_BYTES: Buffer = Buffer.alloc(0);
const CR = 0x0d;
const LF = 0x0a;
const LONGEST_LINE = 2 ** 20;
const LARGEST_DECLARED = 2 ** 31 - 1;
/** Code that walks a reply recurses. */
const DEEPEST_NESTING = 1024;
const VERBATIM_PREFIX_BYTES = 'txt:'.length;

export class ReplyParser {
  private input = NO_BYTES;
  private at = 0;
  /** What has come since `input`. It is joined to that only once it is enough, so a long string is copied once. */
  private later: Buffer[] = [];
  private missingBytes = 0;
  private readonly open: { readonly type: AggregateType; readonly items: ParsedReply[]; readonly size: number }[] = [];

  /** The chunk must not be changed afterwards, as replies point into it. */
  feed(chunk: Buffer): void {
    this.later.push(chunk);
    this.missingBytes -= chunk.length;
  }

  /** The next reply, if it has arrived whole. Throws if the input is not RESP. */
  next(): ParsedReply | undefined {
    if (this.missingBytes > 0) return undefined;
    if (this.later.length > 0) this.input = this.takeUnread();
    for (let reply = this.readElement(); reply !== undefined; reply = this.readElement()) {
      let parent = this.open.at(-1);
      for (; parent !== undefined && parent.items.push(reply) === parent.size; parent = this.open.at(-1)) {
        reply = { type: parent.type, items: parent.items };
        this.open.pop();
      }
      if (parent === undefined) return reply;
    }
    return undefined;
  }

  /** Gives up the bytes after the last reply, for a connection that stops speaking RESP. */
  takeUnread(): Buffer {
    const chunks = this.at < this.input.length ? [this.input.subarray(this.at), ...this.later] : this.later;
    this.input = NO_BYTES;
    this.at = this.missingBytes = 0;
    this.later = [];
    return chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
  }

  /** Opens aggregates until it comes to an element that is whole. */
  private readElement(): ParsedReply | undefined {
    const { input } = this;
    for (;;) {
      // A master sends bare line feeds to show that it is alive while it prepares a snapshot.
      while (input[this.at] === LF && this.open.length === 0) this.at++;
      const start = this.at;
      // A bulk load gets little else, and a view of each would be most of its cost.
      if (isOkAt(input, start)) {
        this.at += OK_LINE.length;
        return OK_REPLY;
      }
      const next = input.indexOf(LF, start) + 1;
      if (next === 0) {
        if (input.length - start > LONGEST_LINE) throw protocolError('a line is too long');
        this.missingBytes = 1;
        return undefined;
      }
      if (input[next - 2] !== CR) throw protocolError('a line does not end in CRLF');
      const marker = String.fromCharCode(input[start]!);
      const line = input.subarray(start + 1, next - 2);
      const sized = SIZED[marker];
      if (sized !== undefined) return this.readSized(sized, lengthOf(line), next);
      this.at = next;
      const type = AGGREGATES[marker];
      const element = type === undefined ? replyOfLine(marker, line) : this.openAggregate(type, lengthOf(line));
      if (element !== undefined) return element;
    }
  }

  private readSized(type: ScalarType, length: number, start: number): ParsedReply | undefined {
    const { input } = this;
    const end = length < 0 ? start - 2 : start + length;
    this.missingBytes = end + 2 - input.length;
    if (this.missingBytes > 0) return undefined;
    if (input[end] !== CR || input[end + 1] !== LF) throw protocolError('a string is longer than it declared');
    this.at = end + 2;
    return length < 0 ? NULL_REPLY : { type, bytes: input.subarray(start, end) };
  }

  /** Returns the aggregate if it has no elements to wait for. */
  private openAggregate(type: AggregateType, count: number): ParsedReply | undefined {
    if (count < 0) return NULL_REPLY;
    const size = type === 'map' ? 2 * count : type === 'attribute' ? 2 * count + 1 : count;
    if (size === 0) return { type, items: [] };
    if (this.open.push({ type, items: [], size }) > DEEPEST_NESTING)
      throw protocolError('a reply is nested too deeply');
    return undefined;
  }
}

function isOkAt(input: Buffer, start: number): boolean {
  if (start + OK_LINE.length > input.length) return false;
  for (let i = 0; i < OK_LINE.length; i++) if (input[start + i] !== OK_LINE[i]) return false;
  return true;
}

function protocolError(cause: string): Error {
  return new Error(`Protocol error: ${cause}`);
}

function lengthOf(line: Buffer): number {
  const length = parseInt64(Slice.of(line));
  if (length === undefined || length < -1 || length > LARGEST_DECLARED) throw protocolError('invalid length');
  return Number(length);
}

function replyOfLine(marker: string, bytes: Buffer): ParsedReply {
  if (marker === '_') return NULL_REPLY;
  const type = LINES[marker];
  if (type === undefined) throw protocolError(`got ${JSON.stringify(marker)} as reply type byte`);
  if ((type === 'integer' || type === 'big-number') && !/^[-+]?\d+$/.test(bytes.toString('latin1')))
    throw protocolError('invalid integer');
  return { type, bytes };
}

/** By default strings hold one byte a character, as the words of a command do. Attributes are dropped. */
export function toPlainReply(reply: ParsedReply, encoding: BufferEncoding = 'latin1'): PlainReply {
  if (reply.type === 'null') return null;
  if ('items' in reply) {
    const items = reply.items.map((item) => toPlainReply(item, encoding));
    return reply.type === 'attribute' ? items.at(-1)! : items;
  }
  if (reply.type === 'double') return parseDouble(Slice.of(reply.bytes));
  const text = reply.bytes.toString(encoding, reply.type === 'verbatim' ? VERBATIM_PREFIX_BYTES : 0);
  if (reply.type === 'error') return new ServerError(text);
  if (reply.type === 'boolean') return text === 't';
  if (reply.type !== 'integer' && reply.type !== 'big-number') return text;
  return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
}
