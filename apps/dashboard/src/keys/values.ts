/** Reads a value of any type and size, one page at a time. */
import { createHash } from 'node:crypto';
import type { PlainReply, Word } from '@cinnabar/resp';
import { attempt, TopologyError } from '@cinnabar/topology';
import * as v from 'valibot';
import { type Bytes, bytes, pairsOf, query } from '../api/procedure.ts';
import { Refusal } from '../refusal.ts';
import { Keyspace, scopedKey } from './keyspace.ts';

export interface Row {
  /** A field, a member, an index or an entry's id. */
  readonly name: Bytes;
  /** The start of the value, whose whole length is `size`, or a score. */
  readonly value?: Bytes;
  readonly size?: number;
  readonly fields?: [Bytes, Bytes][];
  /** Tells whether a list still has this element at this index. */
  readonly digest?: string;
}

export interface Content {
  /** In elements, or for a text in bytes. */
  readonly length?: number;
  readonly text?: Bytes;
  readonly rows?: Row[];
  readonly facts?: [string, Bytes][];
  readonly points?: [time: number, value: number][];
  /** Where the next page starts. */
  readonly next?: string | undefined;
}

interface Request {
  readonly key: Bytes;
  readonly from: string | undefined;
  readonly pattern: Bytes;
  call<Reply extends PlainReply = PlainReply>(...words: Word[]): Promise<Reply>;
}

type Reader = (request: Request) => Promise<Content>;

const PAGE_ROWS = 100;
const PAGE_BYTES = 256 * 1024;
const MOST_ELEMENT_BYTES = 32 * 1024;
const LARGEST_DOCUMENT_BYTES = 8 * 2 ** 20;
const MOST_POINTS = 1000;
const SEARCH_MS = 100;

export const digestOf = (element: Bytes): string => createHash('sha256').update(element, 'latin1').digest('base64');
const cut = (value: Bytes) => ({ value: value.slice(0, MOST_ELEMENT_BYTES), size: value.length });
const factsOf = (reply: PlainReply): [string, Bytes][] =>
  pairsOf<PlainReply>(reply).map(([name, value]) => [name, Array.isArray(value) ? value.join('; ') : `${value ?? ''}`]);

function offsetOf(from = '0'): number {
  if (!/^\d{1,15}$/.test(from)) throw new Refusal('That is not a position in this value.', 400);
  return Number(from);
}

function scanned(scan: string, measure: string, rowsOf: (items: Bytes[]) => Row[]): Reader {
  return async ({ key, from = '0', pattern, call }) => {
    const deadlineMs = performance.now() + SEARCH_MS;
    const stride = pattern === '*' ? PAGE_ROWS : 10 * PAGE_ROWS;
    let rows: Row[] = [];
    let cursor = from;
    do {
      const [next, items] = await call<[string, Bytes[]]>(scan, key, cursor, 'MATCH', pattern, 'COUNT', stride);
      rows = rows.concat(rowsOf(items));
      cursor = next;
    } while (cursor !== '0' && rows.length < PAGE_ROWS / 2 && performance.now() < deadlineMs);
    return { length: await call<number>(measure, key), rows, next: cursor === '0' ? undefined : cursor };
  };
}

function ranged(
  measure: string,
  size: number,
  read: (request: Request, first: number, last: number) => Promise<Content>,
): Reader {
  return async (request) => {
    const first = offsetOf(request.from);
    const [length, content] = await Promise.all([
      request.call<number>(measure, request.key),
      read(request, first, first + size - 1),
    ]);
    return { ...content, length, next: first + size < length ? String(first + size) : undefined };
  };
}

const scoredRows = (items: Bytes[]): Row[] => pairsOf(items).map(([name, value]) => ({ name, value }));
const searchSortedSet = scanned('ZSCAN', 'ZCARD', scoredRows);
const rankSortedSet = ranged('ZCARD', PAGE_ROWS, async ({ key, call }, first, last) => ({
  rows: scoredRows(await call<Bytes[]>('ZRANGE', key, first, last, 'WITHSCORES')),
}));

const readStream: Reader = async ({ key, from = '+', call }) => {
  const entries = await call<[string, Bytes[]][]>('XREVRANGE', key, from, '-', 'COUNT', PAGE_ROWS + 1);
  const rows = entries.slice(0, PAGE_ROWS).map(([name, fields]) => ({
    name,
    fields: pairsOf(fields.map((text) => (text.length > MOST_ELEMENT_BYTES ? `${cut(text).value}...` : text))),
  }));
  return { length: await call<number>('XLEN', key), rows, next: entries[PAGE_ROWS]?.[0] };
};

const readDocument: Reader = async ({ key, call }) => {
  const memory = await call<number>('MEMORY', 'USAGE', key);
  if (memory > LARGEST_DOCUMENT_BYTES) {
    return { facts: [['Too large to show', 'Read parts of it with JSON.GET in the console.']] };
  }
  const text = await call<Bytes>('JSON.GET', key);
  return { text, length: text.length };
};

const readSeries: Reader = async ({ key, call }) => {
  const info = await call('TS.INFO', key);
  const { totalSamples = 0, firstTimestamp, lastTimestamp } = Object.fromEntries(pairsOf<number>(info));
  const bucketMs = Math.ceil((Number(lastTimestamp) - Number(firstTimestamp) + 1) / MOST_POINTS);
  const thinning = totalSamples > MOST_POINTS ? ['AGGREGATION', 'avg', bucketMs] : [];
  const samples = await call<[number, string][]>('TS.RANGE', key, '-', '+', ...thinning);
  const points = samples.map(([time, value]): [number, number] => [Number(time), Number(value)]);
  return { length: totalSamples, facts: factsOf(info), points };
};

/** By the name that TYPE gives. */
const READERS: Readonly<Record<string, Reader>> = {
  string: ranged('STRLEN', PAGE_BYTES, async ({ key, call }, first, last) => ({
    text: await call<Bytes>('GETRANGE', key, first, last),
  })),
  list: ranged('LLEN', PAGE_ROWS, async ({ key, call }, first, last) => {
    const elements = await call<Bytes[]>('LRANGE', key, first, last);
    return { rows: elements.map((item, at) => ({ name: String(first + at), ...cut(item), digest: digestOf(item) })) };
  }),
  hash: scanned('HSCAN', 'HLEN', (items) => pairsOf(items).map(([name, value]) => ({ name, ...cut(value) }))),
  set: scanned('SSCAN', 'SCARD', (items) => items.map((name) => ({ name }))),
  zset: (request) => (request.pattern === '*' ? rankSortedSet(request) : searchSortedSet(request)),
  stream: readStream,
  'ReJSON-RL': readDocument,
  'TSDB-TYPE': readSeries,
  'MBbloom--': async ({ key, call }) => ({ facts: factsOf(await call('BF.INFO', key)) }),
  MBbloomCF: async ({ key, call }) => ({ facts: factsOf(await call('CF.INFO', key)) }),
};

export const readKey = query(
  { ...scopedKey, from: v.optional(bytes), pattern: v.optional(bytes) },
  async (site, { key, from, pattern = '*', ...scope }) => {
    const keyspace = new Keyspace(site, scope);
    const call = <Reply extends PlainReply>(...words: Word[]) => keyspace.call(key, ...words) as Promise<Reply>;
    const ifAllowed = async <Reply extends PlainReply>(...words: Word[]) => {
      const reply = await attempt(call<Reply>(...words));
      return reply instanceof TopologyError ? null : reply;
    };
    const [type, ttlMs, memory, encoding] = await Promise.all([
      call<string>('TYPE', key),
      call('PTTL', key),
      ifAllowed<number>('MEMORY', 'USAGE', key),
      ifAllowed<string>('OBJECT', 'ENCODING', key),
    ]);
    const content: Content = (await READERS[type]?.({ key, from, pattern, call })) ?? {};
    return { type, ttlMs: Number(ttlMs), memory, encoding, node: keyspace.ownerOf(key), ...content };
  },
);
