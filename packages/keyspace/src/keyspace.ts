import { Slice } from '@cinnabar/bytes';
import { INT32_MAX, parameter } from '@cinnabar/config';
import { type Call, GatePlace, Hook, type Kernel, ReplyError } from '@cinnabar/kernel';
import { READ_BYTES } from '@cinnabar/net';
import { Arena, MAX_SEGMENTS, offsetOf, type Pointer, readKey, SEGMENT_BYTES } from '@cinnabar/structures';
import { Access } from './access.ts';
import { Compactor } from './compactor.ts';
import { Database } from './database.ts';
import { ENTRY_PREFIX_BYTES } from './entry.ts';
import { Expiry } from './expiry.ts';
import { HeapAccount } from './heap.ts';
import type { KeyEvent } from './key-events.ts';
import { KeyTable } from './key-table.ts';
import { Prefetcher } from './prefetcher.ts';
import { Reclaimer } from './reclaimer.ts';
import { RoutedKey } from './slot-index.ts';
import { UnfinishedValues } from './snapshot/unfinished-values.ts';
import { stringType } from './string-value.ts';
import { Values } from './values.ts';

export const databases = parameter.integer({
  name: 'databases',
  default: 16,
  min: 1,
  max: INT32_MAX,
  immutable: true,
  summary: 'How many databases there are.',
});

export const OUT_OF_MEMORY = new ReplyError("OOM command not allowed when used memory > 'maxmemory'.");

/** What an empty server counts as using: the buffer that it reads into. */
export const STARTUP_BYTES = READ_BYTES;

/** An allocation cannot fail in the middle of a command, so growth stops while 4 of the 32 GiB are left. */
const MOST_ADDRESSED_BYTES = (MAX_SEGMENTS - 128) * SEGMENT_BYTES;
/** A load may go further, so that a server which stopped growing can read its own snapshot. */
const MOST_LOADED_BYTES = (MAX_SEGMENTS - 64) * SEGMENT_BYTES;
const LONGEST_REUSED_KEY = 1024;

/** All of a server's data, and the hooks by which other features follow it. */
export class Keyspace {
  readonly kernel: Kernel;
  readonly effects: Kernel['effects'];
  readonly arena: Arena;
  readonly routedKey = new RoutedKey();
  readonly heap: HeapAccount;
  readonly values: Values;
  readonly access: Access;
  readonly expiry: Expiry;
  readonly reclaimer: Reclaimer;
  readonly prefetcher: Prefetcher;
  readonly compactor: Compactor;
  readonly databases: readonly Database[];
  readonly unfinishedValues = new UnfinishedValues();

  /** A key's value or deadline has changed, or it has gone. A listener must not change any key. */
  readonly keyModified = new Hook<Database, Slice, KeyEvent | void>();
  /** What keyspace notifications report. */
  readonly keyEvent = new Hook<Database, Slice, KeyEvent>();
  /** Which of a hash's fields the `keyEvent` just before was about. */
  readonly fieldEvent = new Hook<Database, Slice, { event: KeyEvent; fields: readonly Slice[] }>();
  /** A flush or a swap has given the database other keys. The table that it had is still whole. */
  readonly keysReplaced = new Hook<Database, KeyTable>();
  /** FLUSHALL has emptied every database. */
  readonly allFlushed = new Hook();

  hits = 0;
  misses = 0;
  hasRoomToLoad = true;
  private readonly keyCopy = Slice.of(new Uint8Array(LONGEST_REUSED_KEY));

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.effects = kernel.effects;
    this.arena = new Arena((bytes) => {
      kernel.gates.set(GatePlace.AddressSpace, bytes >= MOST_ADDRESSED_BYTES);
      this.hasRoomToLoad = bytes < MOST_LOADED_BYTES;
    });
    this.heap = kernel.heapGuard = new HeapAccount(kernel);
    this.arena.onCharge = (bytes) => this.heap.count(bytes);
    this.values = new Values(this);
    this.access = new Access(kernel, this.arena);
    this.expiry = new Expiry(this);
    this.reclaimer = new Reclaimer(this);
    this.prefetcher = new Prefetcher(this.arena);
    this.compactor = new Compactor(this);
    this.databases = Array.from({ length: kernel.config.get(databases) }, (_, index) => new Database(this, index));
    this.values.register(stringType);
    kernel.firstDatabase = this.databases[0]!;
    kernel.gates.install(GatePlace.AddressSpace, {
      before: ({ command }: Call) => (command.has('denyoom') ? OUT_OF_MEMORY : undefined),
    });
  }

  /** A database that no client can reach, to be filled and then given to `flush` or to `reclaimer.releaseKeys`. */
  createSideDatabase(index: number): Database {
    return new Database(this, index);
  }

  /** What `maxmemory` limits. */
  get usedBytes(): number {
    return this.arena.usedBytes + this.kernel.clients.heldBytes + STARTUP_BYTES;
  }

  /** Empties a database at once, or gives it other keys. The memory of its own is freed in the background. */
  flush(db: Database, replacement = new KeyTable(this)): void {
    const { keys } = db;
    this.effects.changeCount += keys.table.size;
    db.keys = replacement;
    if (db.size > 0) this.expiry.watch();
    this.keysReplaced.emit(db, keys);
    this.reclaimer.releaseKeys(keys);
  }

  swap(a: Database, b: Database): void {
    if (a === b) return;
    [a.keys, b.keys] = [b.keys, a.keys];
    this.effects.changeCount++;
    this.keysReplaced.emit(a, b.keys);
    this.keysReplaced.emit(b, a.keys);
  }

  /** The entry's key in place, good while the entry is. */
  keyOf(entry: Pointer, into: Slice): Slice {
    return readKey(this.arena.viewOf(entry), offsetOf(entry) + ENTRY_PREFIX_BYTES, into);
  }

  /** A copy of the entry's key, for code that is about to remove the entry. Good until the next call. */
  copyKeyOf(entry: Pointer): Slice {
    const { keyCopy } = this;
    const key = this.keyOf(entry, new Slice());
    if (key.length > LONGEST_REUSED_KEY) return key.clone();
    key.copyTo(keyCopy.view, 0);
    return keyCopy.set(keyCopy.view, 0, key.length);
  }

  /** Drops every lingering view of the arena, so that the segments that it has let go of can be collected. */
  forgetViews(): void {
    this.values.forgetCursors();
    this.reclaimer.forgetCursors();
    for (const db of this.databases) db.strings.forgetScratch();
  }
}
