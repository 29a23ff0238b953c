/** WATCH: which clients depend on which keys, and whether any of those has changed. */
import { ByteMap, Slice } from '@cinnabar/bytes';
import { Bag, type BagItem, type Client, HeapCharge } from '@cinnabar/kernel';
import type { Database, Keyspace, KeyTable } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';

const LONGEST_REUSED_KEY = 64;
const MOST_SPARE_KEYS = 256;
/** About what a watch takes on the V8 heap, if it is its key's only one. */
const WATCH_BYTES = 600;

/** Most watches last for one round trip, so these are reused: copying a key to new memory costs as much as a command. */
class WatchedKey {
  db: Database;
  readonly key: Slice;
  readonly watches = new Bag<Watch>();

  constructor(db: Database, capacity: number) {
    this.db = db;
    this.key = Slice.of(Buffer.allocUnsafe(capacity));
  }

  assign(db: Database, key: Slice): this {
    this.db = db;
    key.copyTo(this.key.view, 0);
    this.key.set(this.key.view, 0, key.length).knownHash = key.knownHash;
    return this;
  }
}

interface Watcher {
  readonly watches: Watch[];
  isBroken: boolean;
}

interface Watch extends BagItem {
  readonly watcher: Watcher;
  readonly watched: WatchedKey;
  /** Whether the watcher saw the key as missing only because its deadline had passed. */
  wasOverdue: boolean;
}

export class Watches {
  readonly watchers = new Map<Client, Watcher>();
  keyCount = 0;
  private readonly keyspace: Keyspace;
  private readonly charge: HeapCharge;
  private readonly keysByDatabase: (ByteMap<WatchedKey> | undefined)[] = [];
  private readonly spares: WatchedKey[] = [];
  private stopListening: (() => void) | undefined;

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    this.charge = new HeapCharge(keyspace.kernel, WATCH_BYTES);
    keyspace.keysReplaced.add((db, formerKeys) => this.onKeysReplaced(db, formerKeys));
    keyspace.kernel.everyTick.add(() => {
      if (this.keyCount > 0) return;
      this.stopListening?.();
      this.stopListening = undefined;
    });
  }

  /** Throws a `ReplyError` if the heap cannot hold so many more. The next EXEC, which may be on its way, then fails. */
  expectRoom(client: Client, count: number): void {
    const watcher = this.watchers.get(client) ?? this.addWatcher(client);
    try {
      this.charge.expectRoom(watcher.watches.length, count);
    } catch (error) {
      this.break(watcher);
      throw error;
    }
  }

  add(client: Client, db: Database, key: Slice): void {
    const watcher = this.watchers.get(client) ?? this.addWatcher(client);
    if (watcher.isBroken) return;
    const watched = this.watchedKey(db, key);
    if (isWatching(watcher, watched)) return;
    const watch = { watcher, watched, place: 0, wasOverdue: isOverdue(watched) };
    watched.watches.add(watch);
    const count = watcher.watches.push(watch);
    this.charge.recount(count - 1, count);
    // Listening only from now until a tick finds nothing watched keeps other writes free of this.
    this.stopListening ??= this.keyspace.keyModified.add((changedDb, changed) => this.onModified(changedDb, changed));
  }

  /** Whether every key that the client watches is as it was. One that has expired is not, even if it is still there. */
  areIntact(client: Client): boolean {
    const watcher = this.watchers.size === 0 ? undefined : this.watchers.get(client);
    if (watcher === undefined) return true;
    return !watcher.isBroken && watcher.watches.every(({ watched, wasOverdue }) => wasOverdue || !isOverdue(watched));
  }

  forget(client: Client): void {
    const watcher = this.watchers.size === 0 ? undefined : this.watchers.get(client);
    if (watcher === undefined) return;
    watcher.isBroken = false;
    this.withdraw(watcher);
  }

  /** Forgets the watcher too, which otherwise stays, since a client that watches once tends to again. */
  release(client: Client): void {
    this.forget(client);
    this.watchers.delete(client);
  }

  private addWatcher(client: Client): Watcher {
    const watcher = { watches: [], isBroken: false };
    this.watchers.set(client, watcher);
    return watcher;
  }

  private watchedKey(db: Database, key: Slice): WatchedKey {
    this.keysByDatabase[db.index] ??= new ByteMap();
    const byKey = this.keysByDatabase[db.index]!;
    let watched = byKey.get(key);
    if (watched === undefined) {
      const spare = key.length <= LONGEST_REUSED_KEY ? this.spares.pop() : undefined;
      watched = (spare ?? new WatchedKey(db, Math.max(key.length, LONGEST_REUSED_KEY))).assign(db, key);
      byKey.insert(watched.key, watched);
      this.keyCount++;
    }
    return watched;
  }

  private withdraw(watcher: Watcher): void {
    this.charge.recount(watcher.watches.length, 0);
    for (let watch = watcher.watches.pop(); watch !== undefined; watch = watcher.watches.pop()) {
      const { watched } = watch;
      const { db, key, watches } = watched;
      watches.delete(watch);
      if (watches.items.length > 0) continue;
      this.keysByDatabase[db.index]!.delete(key);
      this.keyCount--;
      if (key.length <= LONGEST_REUSED_KEY && this.spares.length < MOST_SPARE_KEYS) this.spares.push(watched);
    }
  }

  private break(watcher: Watcher): void {
    watcher.isBroken = true;
    this.withdraw(watcher);
  }

  private onModified(db: Database, key: Slice): void {
    if (this.keyCount === 0) return;
    const watches = this.keysByDatabase[db.index]?.get(key)?.watches.items;
    if (watches === undefined) return;
    for (let place = watches.length - 1; place >= 0; place--) {
      const watch = watches[place]!;
      // The removal of a key that had expired already changes nothing that the client could see.
      if (watch.wasOverdue && db.keys.table.find(key) === NULL) watch.wasOverdue = false;
      else this.break(watch.watcher);
    }
  }

  private onKeysReplaced(db: Database, formerKeys: KeyTable): void {
    for (const [key, watched] of [...(this.keysByDatabase[db.index] ?? [])]) {
      const wasThere = formerKeys.table.find(key) !== NULL;
      const isThere = db.keys.table.find(key) !== NULL;
      const isAlive = isThere && !isOverdue(watched);
      for (const watch of [...watched.watches.items]) {
        if (isAlive || (wasThere && !watch.wasOverdue)) this.break(watch.watcher);
        else watch.wasOverdue = isThere;
      }
    }
  }
}

function isWatching(watcher: Watcher, watched: WatchedKey): boolean {
  const { items } = watched.watches;
  const fewer = watcher.watches.length < items.length ? watcher.watches : items;
  return fewer.some((watch) => watch.watcher === watcher && watch.watched === watched);
}

function isOverdue({ db, key }: WatchedKey): boolean {
  return db.isOverdue(db.keys.table.find(key));
}
