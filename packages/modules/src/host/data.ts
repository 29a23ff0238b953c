/** Between a module's strings, which are Unicode, and the server's, which hold one byte a character. */
import { isUtf8 } from 'node:buffer';
import { encodeUtf8, Slice } from '@cinnabar/bytes';
import type { Data } from '../api/index.ts';

const LONGEST_LOOP = 32;

function isAscii(text: string): boolean {
  if (text.length > LONGEST_LOOP) return Buffer.byteLength(text) === text.length;
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) return false;
  return true;
}

/** Spares the usual reply a Buffer. */
export function toByteString(text: string): string {
  return isAscii(text) ? text : encodeUtf8(text);
}

/** Undefined if the bytes are not UTF-8. */
export function decodeStrictly(bytes: Slice): string | undefined {
  if (bytes.length <= LONGEST_LOOP) {
    const text = bytes.toString();
    if (isAscii(text)) return text;
  }
  const buffer = bytes.asBuffer();
  return isUtf8(buffer) ? buffer.toString() : undefined;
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
