/** Views of bytes. Each view that can be edited gives back exactly the bytes that it was made from. */
import type { Bytes } from '../src/api/procedure.ts';

/** A text field would drop or change these: it turns CRLF into LF, for one. */
const UNEDITABLE = /[^\P{Cc}\n\t]/u;
/** A sequence that is shaped like one UTF-8 character, or any other byte that is not printable ASCII. */
const NOT_ASCII = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^ -~]/g;
const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
const DEEPEST_INDENT = 32;

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const hexOf = (byte: string): string => byte.charCodeAt(0).toString(16).padStart(2, '0');

function decode(bytes: Bytes): string | undefined {
  try {
    return decoder.decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  } catch {
    return undefined;
  }
}

export function fromText(text: string): Bytes {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('');
}

/** Undefined if editing it as text would change other bytes. */
export function toText(bytes: Bytes): string | undefined {
  const text = decode(bytes);
  return text === undefined || UNEDITABLE.test(text) ? undefined : text;
}

/** For reading only: what is not a visible character appears as an escape. */
export function show(bytes: Bytes, keepsLines = false): string {
  return bytes.replace(NOT_ASCII, (sequence) => {
    if (keepsLines && (sequence === '\n' || sequence === '\t')) return sequence;
    const character = decode(sequence);
    if (character !== undefined && !/[\p{Cc}\p{Bidi_Control}\ufeff\u200b]/u.test(character)) return character;
    return ESCAPES[sequence] ?? Array.from(sequence, (byte) => `\\x${hexOf(byte)}`).join('');
  });
}

export function toHex(bytes: Bytes): string {
  return Array.from(bytes, (byte, at) => hexOf(byte) + (at % 16 === 15 ? '\n' : ' '))
    .join('')
    .trimEnd();
}

export function fromHex(hex: string): Bytes | undefined {
  const digits = hex.replace(/\s/g, '');
  if (digits.length % 2 === 1 || /[^\da-f]/i.test(digits)) return undefined;
  return digits.replace(/../g, (pair) => String.fromCharCode(Number.parseInt(pair, 16)));
}

/** Changes only the white space: parsing and printing would round big numbers and reorder keys. */
export function layOutJson(text: string, layout: 'indented' | 'compact'): string | undefined {
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  const tokens = text.match(JSON_TOKEN) ?? [];
  if (layout === 'compact') return tokens.join('');
  let depth = 0;
  const newLine = (change: number) => {
    depth += change;
    return `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  };
  const laidOut = tokens.map((token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    if (token === ',') return token + newLine(0);
    return token === ':' ? ': ' : token;
  });
  return laidOut.join('');
}

export function patternOfPrefix(prefix: Bytes): Bytes {
  return `${prefix.replace(/[*?[\]\\]/g, '\\$&')}*`;
}
