/**
 * Configuration files and CONFIG SET carry bytes, and a password may hold any of them. So text travels through this
 * package as byte strings (latin1: one character a byte), and is decoded as UTF-8 only on its way into a parameter.
 */

export function decodeUtf8(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

export function encodeUtf8(text: string): string {
  return Buffer.from(text).toString('latin1');
}
