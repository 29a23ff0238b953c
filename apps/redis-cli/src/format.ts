/** Replies as text, in each of redis-cli's formats. */
import { quote } from '@cinnabar/bytes';
import type { ParsedReply } from '@cinnabar/resp';

export type Format = 'standard' | 'raw' | 'csv' | 'json' | 'quoted-json';

export interface Style {
  format: Format;
  /** In the raw format: between the items of a reply, and after each reply. */
  itemDelimiter: string;
  replyDelimiter: string;
}

const EMPTY = { array: 'array', set: 'set', push: 'push', map: 'hash', attribute: 'hash' };
const NUMBER_MARKS = { array: ')', set: '~', push: ')', map: '#', attribute: '#' };

export function itemsOf(reply: ParsedReply | undefined): ParsedReply[] {
  return reply !== undefined && 'items' in reply ? reply.items : [];
}

/** The text of a reply that is not an aggregate. */
export function textOf(reply: ParsedReply | undefined): string {
  if (reply === undefined || !('bytes' in reply)) return '';
  return reply.bytes.toString('latin1', reply.type === 'verbatim' ? 'txt:'.length : 0);
}

function pairsOf(items: readonly ParsedReply[]): [ParsedReply, ParsedReply][] {
  return Array.from({ length: items.length >> 1 }, (_, i) => [items[2 * i]!, items[2 * i + 1]!]);
}

function withoutAttribute(reply: ParsedReply): ParsedReply {
  return reply.type === 'attribute' ? withoutAttribute(reply.items.at(-1)!) : reply;
}

function truthOf(reply: ParsedReply): string {
  return String(textOf(reply) === 't');
}

function takesSeveralLines(reply: ParsedReply): boolean {
  const items = itemsOf(reply);
  return items.length > (reply.type === 'map' ? 2 : 1) || (items.length > 0 && takesSeveralLines(items.at(-1)!));
}

function standard(given: ParsedReply, indent: string): string {
  const reply = withoutAttribute(given);
  if (reply.type === 'null') return '(nil)';
  if (!('items' in reply)) {
    if (reply.type === 'bulk') return quote(textOf(reply));
    if (reply.type === 'boolean') return `(${truthOf(reply)})`;
    if (reply.type === 'status' || reply.type === 'verbatim') return textOf(reply);
    return `(${reply.type.replace('-', ' ')}) ${textOf(reply)}`;
  }
  const { type, items } = reply;
  if (items.length === 0) return `(empty ${EMPTY[type]})`;
  const width = String(type === 'map' ? items.length / 2 : items.length).length;
  const inner = indent + ' '.repeat(width + 2);
  const entry = ([key, value]: [ParsedReply, ParsedReply]): string =>
    `${standard(key, inner)} => ${takesSeveralLines(value) ? `\n${inner}` : ''}${standard(value, inner)}`;
  const rows = type === 'map' ? pairsOf(items).map(entry) : items.map((item) => standard(item, inner));
  return rows.map((row, i) => `${String(i + 1).padStart(width)}${NUMBER_MARKS[type]} ${row}`).join(`\n${indent}`);
}

export function raw(given: ParsedReply, delimiter: string): string {
  const reply = withoutAttribute(given);
  if (reply.type === 'error') return `${textOf(reply)}\n`;
  if (reply.type === 'boolean') return `(${truthOf(reply)})`;
  if (!('items' in reply)) return textOf(reply);
  const show = (item: ParsedReply): string => raw(item, delimiter);
  if (reply.type !== 'map') return reply.items.map(show).join(delimiter);
  return pairsOf(reply.items)
    .map((pair) => pair.map(show).join(' '))
    .join(delimiter);
}

/** What CSV and JSON both leave unquoted. */
function literal(reply: ParsedReply): string | undefined {
  if (reply.type === 'boolean') return truthOf(reply);
  return reply.type === 'integer' || reply.type === 'double' || reply.type === 'big-number' ? textOf(reply) : undefined;
}

export function csv(given: ParsedReply): string {
  const reply = withoutAttribute(given);
  if (reply.type === 'null') return 'NULL';
  if ('items' in reply) return reply.items.map(csv).join(',');
  return literal(reply) ?? (reply.type === 'error' ? 'ERROR,' : '') + quote(textOf(reply));
}

function json(given: ParsedReply, string: (text: string) => string): string {
  const reply = withoutAttribute(given);
  if (reply.type === 'null') return 'null';
  if (!('items' in reply)) return literal(reply) ?? (reply.type === 'error' ? 'error:' : '') + string(textOf(reply));
  if (reply.type !== 'map') return `[${reply.items.map((item) => json(item, string)).join(',')}]`;
  const members = pairsOf(reply.items).map(([key, value]) => {
    const name = json(key, string);
    return `${name.startsWith('"') ? name : `"${name}"`}:${json(value, string)}`;
  });
  return `{${members.join(',')}}`;
}

/** A JSON string that holds the word as redis-cli would quote it. Redis's own is not JSON if the word has a quote. */
function quotedJsonString(text: string): string {
  return JSON.stringify(quote(text).slice(1, -1));
}

export function formatReply(reply: ParsedReply, { format, itemDelimiter, replyDelimiter }: Style): string {
  if (format === 'raw') return raw(reply, itemDelimiter) + replyDelimiter;
  if (format === 'standard') return `${standard(reply, '')}\n`;
  if (format === 'csv') return `${csv(reply)}\n`;
  return `${json(reply, format === 'json' ? JSON.stringify : quotedJsonString)}\n`;
}

export function formatPush(push: ParsedReply, style: Style): string {
  const [kind, keys] = itemsOf(push);
  if (style.format !== 'standard' || textOf(kind) !== 'invalidate' || keys?.type !== 'array') {
    return formatReply(push, style);
  }
  return `-> invalidate: ${keys.items.map((key) => `'${textOf(key)}'`).join(', ')}\n`;
}
