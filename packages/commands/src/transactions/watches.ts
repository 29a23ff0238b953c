/** WATCH: which clients depend on which keys, and whether any of those has changed. */
import { ByteMap, type Slice } from '@cinnabar/bytes';
import type { Client } from '@cinnabar/kernel';
import type { Database, Keyspace, KeyTable } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';

interface WatchedKey {
  readonly db: Database;
  readonly key: Slice;
  /** For each watcher, whether it saw the key as missing only because its deadline had passed. */
  readonly watchers: Map<Watcher, boolean>;
}

interface Watcher {
  readonly keys: WatchedKey[];
  isBroken: boolean;
}

export class Watches {
  readonly watchers = new Map<Client, Watcher>();
  keyCount = 0;
  private readonly keyspace: Keyspace;
  private readonly keysByDatabase = new Map<Database, ByteMap<WatchedKey>>();
  private stopListening: (() => void) | undefined;

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    keyspace.keysReplaced.add((db, formerKeys) => this.onKeysReplaced(db, formerKeys));
  }

  add(client: Client, db: Database, key: Slice): void {
    const watcher = this.watchers.get(client) ?? { keys: [], isBroken: false };
    if (watcher.isBroken) return;
    const watched = this.watchedKey(db, key);
    if (watched.watchers.has(watcher)) return;
    watched.watchers.set(watcher, isOverdue(watched));
    watcher.keys.push(watched);
    this.watchers.set(client, watcher);
    // Listening only while something is watched keeps every write free of this.
    this.stopListening ??= this.keyspace.keyModified.add((changedDb, changed) => this.onModified(changedDb, changed));
  }

  /** Whether every key that the client watches is as it was. One that has expired is not, even if it is still there. */
  areIntact(client: Client): boolean {
    const watcher = this.watchers.size === 0 ? undefined : this.watchers.get(client);
    if (watcher === undefined) return true;
    return !watcher.isBroken && watcher.keys.every((watched) => watched.watchers.get(watcher) || !isOverdue(watched));
  }

  forget(client: Client): void {
    const watcher = this.watchers.size === 0 ? undefined : this.watchers.get(client);
    if (watcher === undefined) return;
    this.watchers.delete(client);
    this.withdraw(watcher);
  }

  private watchedKey(db: Database, key: Slice): WatchedKey {
    if (!this.keysByDatabase.has(db)) this.keysByDatabase.set(db, new ByteMap());
    const byKey = this.keysByDatabase.get(db)!;
    let watched = byKey.get(key);
    if (watched === undefined) {
      watched = { db, key: key.clone(), watchers: new Map() };
      byKey.set(key, watched);
      this.keyCount++;
    }
    return watched;
  }

  private withdraw(watcher: Watcher): void {
    for (const { db, key, watchers } of watcher.keys.splice(0)) {
      watchers.delete(watcher);
      if (watchers.size > 0) continue;
      this.keysByDatabase.get(db)!.delete(key);
      this.keyCount--;
    }
    if (this.keyCount > 0) return;
    this.stopListening?.();
    this.stopListening = undefined;
  }

  private break(watcher: Watcher): void {
    watcher.isBroken = true;
    this.withdraw(watcher);
  }

  private onModified(db: Database, key: Slice): void {
    const watchers = this.keysByDatabase.get(db)?.get(key)?.watchers;
    if (watchers === undefined) return;
    for (const [watcher, wasOverdue] of watchers) {
      // The removal of a key that had expired already changes nothing that the client could see.
      if (wasOverdue && db.keys.table.find(key) === NULL) watchers.set(watcher, false);
      else this.break(watcher);
    }
  }

  private onKeysReplaced(db: Database, formerKeys: KeyTable): void {
    for (const [key, watched] of [...(this.keysByDatabase.get(db) ?? [])]) {
      const wasThere = formerKeys.table.find(key) !== NULL;
      const isThere = db.keys.table.find(key) !== NULL;
      const isAlive = isThere && !isOverdue(watched);
      for (const [watcher, wasOverdue] of watched.watchers) {
        if (isAlive || (wasThere && !wasOverdue)) this.break(watcher);
        else watched.watchers.set(watcher, isThere);
      }
    }
  }
}

function isOverdue({ db, key }: WatchedKey): boolean {
  return db.isOverdue(db.keys.table.find(key));
}
