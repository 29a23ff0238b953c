/** Reads what a server sends, in RESP2 or RESP3, from chunks that may be cut anywhere. */
import { parseDouble, Slice } from '@cinnabar/bytes';

type AggregateType = 'array' | 'set' | 'push' | 'map' | 'attribute';
type ScalarType = 'status' | 'error' | 'integer' | 'double' | 'boolean' | 'big-number' | 'bulk' | 'verbatim';

/** A reply that is a run of bytes. It only points into the input, as making a Buffer costs more than parsing it. */
export class ScalarReply {
  readonly type: ScalarType;
  readonly input: Buffer;
  /** Past the name of a verbatim string's format. */
  readonly start: number;
  readonly end: number;

  constructor(type: ScalarType, input: Buffer, start: number, end: number) {
    this.type = type;
    this.input = input;
    this.start = type === 'verbatim' ? Math.min(start + VERBATIM_PREFIX_BYTES, end) : start;
    this.end = end;
  }

  get bytes(): Buffer {
    return this.input.subarray(this.start, this.end);
  }

  text(encoding: BufferEncoding = 'latin1'): string {
    return this.input.toString(encoding, this.start, this.end);
  }
}

/** A reply as it came. A map's items alternate keys and values; an attribute's do too, then end with its reply. */
export type ParsedReply =
  { readonly type: AggregateType; readonly items: ParsedReply[] } | ScalarReply | { readonly type: 'null' };

/** A reply that is the same in both protocols: a map is a flat array, and an integer is a bigint only from 2^53. */
export type PlainReply = string | number | bigint | boolean | null | ServerError | PlainReply[];

/** An error reply. Its message starts with the code, such as ERR or MOVED. */
export class ServerError extends Error {}

/** For looking up by the byte that starts a reply. */
function byMarker<Type>(types: Readonly<Record<string, Type>>): readonly (Type | undefined)[] {
  return Array.from({ length: 128 }, (_, byte) => types[String.fromCharCode(byte)]);
}

const AGGREGATES = byMarker<AggregateType>({ '*': 'array', '~': 'set', '>': 'push', '%': 'map', '|': 'attribute' });
const SIZED = byMarker<ScalarType>({ $: 'bulk', '=': 'verbatim', '!': 'error' });
const LINES = byMarker<ScalarType | 'null'>({
  '+': 'status',
  '-': 'error',
  ':': 'integer',
  ',': 'double',
  '#': 'boolean',
  '(': 'big-number',
  _: 'null',
});

const NULL_REPLY: ParsedReply = { type: 'null' };
const NO_BYTES: Buffer = Buffer.alloc(0);
const CR = 0x0d;
const LF = 0x0a;
const PLUS = 0x2b;
const MINUS = 0x2d;
const ZERO = 0x30;
/** Up to here a loop finds the end of a line sooner than a call into Node. */
const SHORT_LINE = 32;
const LONGEST_LINE = 2 ** 20;
const LARGEST_DECLARED = 2 ** 31 - 1;
/** Code that walks a reply recurses. */
const DEEPEST_NESTING = 1024;
/** An array that starts empty takes room for 17, which is most of a reply of many pairs. Longer ones grow as items arrive. */
const MOST_RESERVED_ITEMS = 16;
const VERBATIM_PREFIX_BYTES = 'txt:'.length;

interface OpenAggregate {
  readonly type: AggregateType;
  readonly items: ParsedReply[];
  readonly size: number;
  filled: number;
}

export class ReplyParser {
  private input = NO_BYTES;
  private at = 0;
  /** What has come since `input`. It is joined to that only once it is enough, so a long string is copied once. */
  private later: Buffer[] = [];
  private missingBytes = 0;
  private readonly open: OpenAggregate[] = [];

  /** The chunk must not be changed afterwards, as replies point into it. */
  feed(chunk: Buffer): void {
    this.later.push(chunk);
    this.missingBytes -= chunk.length;
  }

  /** The next reply, if it has arrived whole. Throws if the input is not RESP. */
  next(): ParsedReply | undefined {
    if (this.missingBytes > 0) return undefined;
    if (this.later.length > 0) this.input = this.takeUnread();
    const { open } = this;
    for (let reply = this.readElement(); reply !== undefined; reply = this.readElement()) {
      for (;;) {
        if (open.length === 0) return reply;
        const aggregate = open[open.length - 1]!;
        const { type, items, size } = aggregate;
        items[aggregate.filled++] = reply;
        if (aggregate.filled < size) break;
        reply = { type, items };
        open.pop();
      }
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
      while (this.open.length === 0 && this.at < input.length && input[this.at] === LF) this.at++;
      const start = this.at;
      const next = findLineFeed(input, start) + 1;
      if (next === 0) {
        if (input.length - start > LONGEST_LINE) throw protocolError('a line is too long');
        this.missingBytes = 1;
        return undefined;
      }
      if (input[next - 2] !== CR) throw protocolError('a line does not end in CRLF');
      const marker = input[start]!;
      const sized = SIZED[marker];
      if (sized !== undefined) return this.readSized(sized, lengthOf(input, start + 1, next - 2), next);
      this.at = next;
      const type = AGGREGATES[marker];
      if (type === undefined) return replyOfLine(marker, input, start + 1, next - 2);
      const element = this.openAggregate(type, lengthOf(input, start + 1, next - 2));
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
    return length < 0 ? NULL_REPLY : new ScalarReply(type, input, start, end);
  }

  /** Returns the aggregate if it has no elements to wait for. */
  private openAggregate(type: AggregateType, count: number): ParsedReply | undefined {
    if (count < 0) return NULL_REPLY;
    const size = type === 'map' ? 2 * count : type === 'attribute' ? 2 * count + 1 : count;
    if (size === 0) return { type, items: [] };
    const items = new Array<ParsedReply>(Math.min(size, MOST_RESERVED_ITEMS));
    if (this.open.push({ type, items, size, filled: 0 }) > DEEPEST_NESTING)
      throw protocolError('a reply is nested too deeply');
    return undefined;
  }
}

function protocolError(cause: string): Error {
  return new Error(`Protocol error: ${cause}`);
}

function findLineFeed(input: Buffer, start: number): number {
  const end = Math.min(start + SHORT_LINE, input.length);
  for (let at = start; at < end; at++) if (input[at] === LF) return at;
  return input.indexOf(LF, end);
}

/** NaN unless it is digits with an optional sign. From 2^53 it is only close. */
function integerIn(input: Buffer, start: number, end: number): number {
  const first = input[start] === MINUS || input[start] === PLUS ? start + 1 : start;
  let value = first < end ? 0 : Number.NaN;
  for (let at = first; at < end; at++) {
    const digit = input[at]! - ZERO;
    if (digit < 0 || digit > 9) return Number.NaN;
    value = value * 10 + digit;
  }
  return input[start] === MINUS ? 0 - value : value;
}

function lengthOf(input: Buffer, start: number, end: number): number {
  const length = integerIn(input, start, end);
  if (length >= -1 && length <= LARGEST_DECLARED) return length | 0;
  throw protocolError('invalid length');
}

function replyOfLine(marker: number, input: Buffer, start: number, end: number): ParsedReply {
  const type = LINES[marker];
  if (type === 'null') return NULL_REPLY;
  if (type === undefined) throw protocolError(`got ${JSON.stringify(String.fromCharCode(marker))} as reply type byte`);
  if ((type === 'integer' || type === 'big-number') && Number.isNaN(integerIn(input, start, end)))
    throw protocolError('invalid integer');
  return new ScalarReply(type, input, start, end);
}

/** By default strings hold one byte a character, as the words of a command do. Attributes are dropped. */
export function toPlainReply(reply: ParsedReply, encoding: BufferEncoding = 'latin1'): PlainReply {
  if (reply.type === 'null') return null;
  if ('items' in reply) {
    const items = reply.items.map((item) => toPlainReply(item, encoding));
    return reply.type === 'attribute' ? items.at(-1)! : items;
  }
  if (reply.type === 'double') return parseDouble(Slice.of(reply.bytes));
  if (reply.type === 'integer' || reply.type === 'big-number') {
    const value = integerIn(reply.input, reply.start, reply.end);
    return Number.isSafeInteger(value) ? value : BigInt(reply.text());
  }
  const text = reply.text(encoding);
  if (reply.type === 'error') return new ServerError(text);
  return reply.type === 'boolean' ? text === 't' : text;
}
