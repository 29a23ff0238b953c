/** A server's data as the bytes of an RDB file. */
import { type Feature, type Kernel, ReplyError } from '@cinnabar/kernel';
import { Aof, Loading, Persistence, Snapshots } from '@cinnabar/persistence';
import { ArrivingBytes, type ByteSource } from '@cinnabar/rdb';
import { Replication } from '@cinnabar/replication';

/** The settings by which a caller asks for data files. */
export const DATA_SETTINGS = ['dir', 'dbfilename', 'save', 'appendonly'];

function sourceOf(snapshot: Uint8Array): ByteSource {
  const source = new ArrivingBytes();
  source.push(Buffer.from(snapshot.buffer, snapshot.byteOffset, snapshot.length));
  source.end();
  return source;
}

/** Only between commands. Returns an Error if a module could not save a value, which must not stop the server. */
export function saveData(kernel: Kernel): Buffer | Error {
  const chunks: Buffer[] = [];
  try {
    kernel.get(Snapshots).writeNow((bytes) => chunks.push(Buffer.from(bytes)));
  } catch (error) {
    if (!(error instanceof ReplyError)) throw error;
    return new Error(Buffer.from(error.text, 'latin1').toString());
  }
  return Buffer.concat(chunks);
}

/** For a master. Clients see the old data until the new is whole. */
export async function loadData(kernel: Kernel, snapshot: Uint8Array): Promise<void> {
  const loading = kernel.get(Loading);
  const end = loading.begin({ isServing: true });
  // No stream of writes leads to the new data, so replicas need a full sync.
  const stopListening = loading.dataReplaced.add(() => kernel.get(Replication).history.forgetPast());
  try {
    await loading.run(loading.snapshot(sourceOf(snapshot), { dropsOverdue: true }));
  } finally {
    stopListening();
    kernel.guard(end);
  }
  // Until the AOF has been rebuilt, the server cannot be closed. A failure is logged and tried again, as ever.
  await kernel.get(Aof).rewrite?.done.catch(() => {});
}

/** Has a server start from these bytes, or empty, instead of a file. It goes before replication, which resumes from them. */
export function startFrom(snapshot: Uint8Array | undefined): Feature {
  return {
    install(kernel) {
      kernel.get(Persistence).loadsAtStart = false;
      if (snapshot === undefined) return;
      const loading = kernel.get(Loading);
      const end = loading.begin();
      kernel.lifecycle.starting.add(async () => {
        const { fields } = await loading.run(loading.snapshot(sourceOf(snapshot), { dropsOverdue: false }));
        loading.provenance = { fields };
        end();
      });
    },
  };
}
