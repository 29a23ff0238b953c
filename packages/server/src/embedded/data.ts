/** A server's data as the bytes of an RDB file. */
import type { Kernel } from '@cinnabar/kernel';
import { Loading, Snapshots } from '@cinnabar/persistence';
import { ArrivingBytes } from '@cinnabar/rdb';

/** Only between commands. */
export function saveData(kernel: Kernel): Buffer {
  const chunks: Buffer[] = [];
  kernel.get(Snapshots).writeNow((bytes) => chunks.push(Buffer.from(bytes)));
  return Buffer.concat(chunks);
}

/** Clients see the old data until the new is whole. */
export async function loadData(kernel: Kernel, snapshot: Uint8Array): Promise<void> {
  const loading = kernel.get(Loading);
  const source = new ArrivingBytes();
  source.push(Buffer.from(snapshot.buffer, snapshot.byteOffset, snapshot.length));
  source.end();
  const end = loading.begin({ isServing: true });
  try {
    await loading.run(loading.snapshot(source, { dropsOverdue: kernel.role === 'master' }));
  } finally {
    kernel.guard(end);
  }
}
