import type { Keyspace } from '@cinnabar/keyspace';
import { collectGarbage, usedHeapBytes } from '@cinnabar/structures';

/** V8 sees no reason to collect when only buffers have become garbage, so the OS would not get them back. */
export function collectReleasedMemory({ compactor }: Keyspace): void {
  let garbageBytes = 0;
  compactor.released.add((bytes) => {
    garbageBytes += bytes;
    // The pause grows with the heap, which may hold gigabytes of modules' values. V8 collects that in its own time.
    if (garbageBytes < usedHeapBytes()) return;
    garbageBytes = 0;
    collectGarbage();
  });
}
