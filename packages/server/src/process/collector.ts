import type { Keyspace } from '@cinnabar/keyspace';
import { collectGarbage } from '@cinnabar/structures';

/** V8 sees no reason to collect when only buffers have become garbage, so the OS would not get them back. */
export function collectReleasedMemory({ compactor }: Keyspace): void {
  compactor.released.add(collectGarbage);
}
