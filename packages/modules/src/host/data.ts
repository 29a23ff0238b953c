/** Between a module's strings, which are Unicode, and the server's, which hold one byte a character. */
import { Slice } from '@cinnabar/bytes';
import type { Data } from '../api/index.ts';

const LONGEST_LOOP = 32;

function isAscii(text: string): boolean {
  if (text.length > LONGEST_LOOP) return Buffer.byteLength(text) === text.length;
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) return false;
  return true;
}

export function encodeUtf8(text: string): string {
  return isAscii(text) ? text : Buffer.from(text).toString('latin1');
}

/** Undefined if the bytes are not UTF-8. */
export function decodeStrictly(bytes: Slice): string | undefined {
  if (bytes.length <= LONGEST_LOOP) {
    const text = bytes.toString();
    if (isAscii(text)) return text;
  }
  const text = bytes.toString('utf8');
  return text.includes('\ufffd') && !Buffer.from(text).equals(bytes.asBuffer()) ? undefined : text;
}

export function toSlice(data: Data): Slice {
  if (data instanceof Slice) return data;
  if (typeof data === 'string') return Slice.fromText(data, 'utf8');
  if (data instanceof Uint8Array) return Slice.of(data);
  throw new TypeError('Expected a string, a Uint8Array, or bytes that came from the server');
}

/** Whatever a module has thrown, as text. */
export function describeFault(fault: unknown): string {
  const message = (fault as { message?: unknown } | null | undefined)?.message ?? fault;
  return typeof message === 'string' ? message : 'it threw something that is not an Error';
}
