import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Keyspace } from '@cinnabar/keyspace';

/** V8 sees no reason to collect when only buffers have become garbage, so the OS would not get them back. */
export function collectReleasedMemory({ compactor }: Keyspace): void {
  let collect: (() => void) | undefined;
  compactor.released.add(() => {
    if (collect === undefined) {
      setFlagsFromString('--expose-gc');
      collect = runInNewContext('gc') as () => void;
    }
    collect();
  });
}
