import type { Slice } from '@cinnabar/bytes';
import type { KeyEvent, Value } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';
import type { DataCall } from './call.ts';

/** Ends a STORE command: gives `key` a collection that no key holds, or deletes it if that is empty, and replies. */
export function storeResult(
  call: DataCall,
  key: Slice,
  result: Value & { readonly size: number },
  event: KeyEvent,
): void {
  const { db, reply } = call;
  const { size } = result;
  const entry = db.write(key);
  if (size > 0) {
    db.store(key, entry, result, undefined);
    db.changed(key, event);
  } else {
    db.keyspace.reclaimer.discard(result);
    if (entry !== NULL) {
      db.delete(key, entry);
      // Valkey does not find every range empty that Redis does, such as one with a negative offset.
      call.propagate('DEL', key);
    }
  }
  reply.integer(size);
}
