/**
 * Replies as they were on the wire. The harness has a reader of its own, and a strict one, so that a
 * misunderstanding of the protocol in the server cannot cancel out in its tests.
 */

const MARKERS = {
  simple: '+',
  error: '-',
  integer: ':',
  double: ',',
  boolean: '#',
  'big-number': '(',
  null: '_',
  bulk: '$',
  verbatim: '=',
  'bulk-error': '!',
  array: '*',
  set: '~',
  push: '>',
  map: '%',
  attribute: '|',
} as const;

type MarkedType = keyof typeof MARKERS;
type AggregateType = 'array' | 'set' | 'push' | 'map' | 'attribute';
type ScalarType = Exclude<MarkedType, AggregateType> | 'null-bulk' | 'null-array';

/** A map's items alternate keys and values. An attribute's do too, and end with the reply that it describes. */
type Aggregate = { type: AggregateType; items: Reply[] };
export type Reply = Aggregate | { type: ScalarType; bytes: Buffer };
export type Value = string | number | bigint | boolean | null | Error | Value[] | { [key: string]: Value };

const TYPES = new Map(Object.entries(MARKERS).map(([type, marker]) => [marker.charCodeAt(0), type as MarkedType]));
const NO_BYTES = Buffer.alloc(0);
const CR = 13;
const LF = 10;

const hasLength = (type: string) => type === 'bulk' || type === 'verbatim' || type === 'bulk-error';

function isAggregate(type: MarkedType): type is AggregateType {
  return type === 'array' || type === 'set' || type === 'push' || type === 'map' || type === 'attribute';
}

function parseLength(line: Buffer): number {
  const text = line.toString('latin1');
  if (!/^(-1|0|[1-9]\d*)$/.test(text)) throw new Error(`Bad length in a reply: ${JSON.stringify(text)}`);
  return Number(text);
}

export class ReplyReader {
  private chunks: Buffer[] = [];
  private buffered = 0;
  /** Chunks are joined only once this many bytes are there, so a huge value is copied once. */
  private awaited = 0;
  private readonly open: { reply: Aggregate; size: number }[] = [];

  constructor(private readonly onReply: (reply: Reply) => void) {}

  feed(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.buffered += chunk.length;
    if (this.buffered < this.awaited) return;
    const input = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks);
    this.awaited = 0;
    let at = 0;
    for (let next = this.readItem(input, at); next > at; next = this.readItem(input, at)) at = next;
    this.chunks = at < input.length ? [input.subarray(at)] : [];
    this.buffered = input.length - at;
  }

  /** Returns the offset after the scalar or header at `start`, or `start` if it has not arrived whole. */
  private readItem(input: Buffer, start: number): number {
    let end = start;
    while (end < input.length && input[end] !== LF) end++;
    if (end === input.length) return start;
    const type = TYPES.get(input[start]!);
    if (!type || input[end - 1] !== CR) {
      throw new Error(`Not a reply: ${JSON.stringify(input.toString('latin1', start, end + 1))}`);
    }
    const line = input.subarray(start + 1, end - 1);
    const next = end + 1;
    if (isAggregate(type)) this.begin(type, parseLength(line));
    else if (!hasLength(type)) this.complete({ type, bytes: line });
    else {
      const length = parseLength(line);
      if (length >= 0) return this.readBody(type, input, start, next, next + length);
      this.complete({ type: 'null-bulk', bytes: NO_BYTES });
    }
    return next;
  }

  private readBody(type: ScalarType, input: Buffer, header: number, start: number, end: number): number {
    if (end + 2 > input.length) {
      this.awaited = end + 2 - header;
      return header;
    }
    if (input[end] !== CR || input[end + 1] !== LF) throw new Error('A bulk reply is longer than declared');
    this.complete({ type, bytes: input.subarray(start, end) });
    return end + 2;
  }

  private begin(type: AggregateType, count: number): void {
    const size = type === 'map' ? 2 * count : type === 'attribute' ? 2 * count + 1 : count;
    if (count < 0) this.complete({ type: 'null-array', bytes: NO_BYTES });
    else if (size === 0) this.complete({ type, items: [] });
    else this.open.push({ reply: { type, items: [] }, size });
  }

  private complete(reply: Reply): void {
    const parent = this.open.at(-1);
    if (!parent) return this.onReply(reply);
    if (parent.reply.items.push(reply) === parent.size) this.complete(this.open.pop()!.reply);
  }
}

/** The reply's exact bytes, one character for each. */
export function toWire(reply: Reply): string {
  if ('items' in reply) {
    const paired = reply.type === 'map' || reply.type === 'attribute';
    return `${MARKERS[reply.type]}${reply.items.length >> (paired ? 1 : 0)}\r\n${reply.items.map(toWire).join('')}`;
  }
  if (reply.type === 'null-bulk') return '$-1\r\n';
  if (reply.type === 'null-array') return '*-1\r\n';
  const length = hasLength(reply.type) ? `${reply.bytes.length}\r\n` : '';
  return `${MARKERS[reply.type]}${length}${reply.bytes.toString('latin1')}\r\n`;
}

/** The reply as a client library would give it: UTF-8 strings, numbers, arrays, objects for maps, and Errors. */
export function toValue(reply: Reply): Value {
  if ('items' in reply) {
    const values = reply.items.map(toValue);
    if (reply.type === 'attribute') return values.at(-1)!;
    if (reply.type !== 'map') return values;
    return Object.fromEntries(values.flatMap((value, i) => (i % 2 ? [[values[i - 1], value]] : [])));
  }
  const text = reply.bytes.toString();
  switch (reply.type) {
    case 'simple':
    case 'bulk':
      return text;
    case 'verbatim':
      return text.slice('txt:'.length);
    case 'error':
    case 'bulk-error':
      return new Error(text);
    case 'integer':
    case 'big-number':
      return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
    case 'double':
      return Number(text.replace('inf', 'Infinity'));
    case 'boolean':
      return text === 't';
    default:
      return null;
  }
}
