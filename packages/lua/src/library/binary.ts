/** Numbers as bytes in a string, for `struct` and `cmsgpack`. All are big-endian here. */

const SCRATCH = new DataView(new ArrayBuffer(8));

function scratchText(size: number): string {
  let text = '';
  for (let i = 0; i < size; i++) text += String.fromCharCode(SCRATCH.getUint8(i));
  return text;
}

/** `size` is 4 or 8. */
export function encodeFloat(value: number, size: number): string {
  if (size === 4) SCRATCH.setFloat32(0, value);
  else SCRATCH.setFloat64(0, value);
  return scratchText(size);
}

export function decodeFloat(text: string, at: number, size: number): number {
  for (let i = 0; i < size; i++) SCRATCH.setUint8(i, text.charCodeAt(at + i));
  return size === 4 ? SCRATCH.getFloat32(0) : SCRATCH.getFloat64(0);
}

/** The last `size` bytes of the integer's 64 bits, with zeros before them if it is wider. */
export function encodeInteger(value: number, size: number): string {
  SCRATCH.setInt32(0, Math.floor(value / 2 ** 32));
  SCRATCH.setInt32(4, value);
  return size <= 8 ? scratchText(8).slice(8 - size) : scratchText(8).padStart(size, '\0');
}

/** Reads at most the last 8 of the `size` bytes. */
export function decodeInteger(text: string, at: number, size: number, isSigned: boolean): number {
  const end = at + size;
  const start = Math.max(at, end - 8);
  let high = 0;
  let low = 0;
  for (let i = start; i < end; i++) {
    const byte = text.charCodeAt(i);
    const digit = isSigned && i === start && byte >= 0x80 ? byte - 0x100 : byte;
    if (i < end - 4) high = high * 0x100 + digit;
    else low = low * 0x100 + digit;
  }
  return high * 2 ** 32 + low;
}
