/**
 * Empties spans of their entries without visiting every key. The arena does not know what a cell holds, so each is read
 * as if it were an entry: if a key table has that very cell under the hash of that key, then it was one.
 */
import { hashOf, Slice } from '@cinnabar/bytes';
import { NULL, offsetOf, type Pointer, type Span, UNIT_BYTES } from '@cinnabar/structures';
import type { Keyspace } from './keyspace.ts';

const CELLS_A_STEP = 128;

export function* moveEntriesOutOf(keyspace: Keyspace, spans: readonly Span[]): Generator<void> {
  const cells = new Int32Array(CELLS_A_STEP);
  const hashes = new Int32Array(CELLS_A_STEP);
  for (const span of spans) {
    // Once a span is empty its pages are anyone's.
    for (let first = 0; first < span.capacity && span.usedCells > 0; first += CELLS_A_STEP) {
      const count = Math.min(CELLS_A_STEP, span.capacity - first);
      readCells(keyspace, span, first, count, cells, hashes);
      for (const { keys, size } of keyspace.databases) if (size > 0) keys.relocateAmong(cells, hashes, count);
      yield;
    }
  }
}

/** Gives NULL for a cell that cannot be an entry. */
function readCells(
  keyspace: Keyspace,
  span: Span,
  first: number,
  count: number,
  cells: Int32Array,
  hashes: Int32Array,
): void {
  const { cellBytes } = span;
  const key = new Slice();
  for (let i = 0; i < count; i++) {
    const cell: Pointer = (span.start + (first + i) * (cellBytes / UNIT_BYTES)) | 0;
    const { start, length } = keyspace.keyOf(cell, key);
    const fits = length >= 0 && start + length <= offsetOf(cell) + cellBytes;
    cells[i] = fits ? cell : NULL;
    hashes[i] = fits ? hashOf(key) : 0;
  }
}
