import { createReadStream, fstatSync } from 'node:fs';
import type { Readable } from 'node:stream';

const FILE_CHUNK_BYTES = 2 ** 20;

/** `process.stdin` reads a file in small pieces, and passes a folder off as an empty file. */
export function openStandardInput(): Readable {
  const stats = fstatSync(0);
  if (!stats.isFile() && !stats.isDirectory()) return process.stdin;
  return createReadStream('', { fd: 0, highWaterMark: FILE_CHUNK_BYTES });
}
