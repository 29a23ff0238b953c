/** A key, a password or a line of a file may hold any bytes, so it travels as a byte string: one character a byte. */

export function decodeUtf8(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

export function encodeUtf8(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function withoutByteOrderMark(bytes: string): string {
  return bytes.replace(/^\xef\xbb\xbf/, '');
}
