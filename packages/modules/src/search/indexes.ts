import { type Bytes, CommandError, type ModuleServer, type Room } from '../api/index.ts';
import type { Schema } from './schema.ts';
import { SearchIndex } from './search-index.ts';
import { Tokenizer } from './words.ts';

/** So many steps of a scan are taken at once, which covers a small database before the reply. */
const IMMEDIATE_STEPS = 16;
const NO_ROOM = new CommandError('OOM there is no room to index the document');

/** One index, and the work that keeps it up to date. */
export class Follower {
  readonly index: SearchIndex;
  /** How far its scan of the keys has come, from 0 to 1. */
  progress = 1;
  private readonly server: ModuleServer;
  private chargedBytes = 0;
  private scan: Generator<void> | undefined;
  private catchingUp: Generator<void> | undefined;

  constructor(server: ModuleServer, index: SearchIndex) {
    this.server = server;
    this.index = index;
  }

  get isScanning(): boolean {
    return this.scan !== undefined;
  }

  /** Indexes every key again, in slices. */
  startScan(): void {
    this.scan?.return(undefined);
    this.scan = this.scanKeys();
    for (let step = 0; step < IMMEDIATE_STEPS; step++) this.scan?.next();
    if (this.scan !== undefined) this.server.inBackground(this.scan);
  }

  follow(key: Bytes, name: string, event = ''): void {
    const { index } = this;
    if (!index.covers(name)) return;
    if (event === 'expire' || event === 'persist') return index.updateDeadline(key, name);
    index.update(key, name);
    if (index.table.needsRenumbering) {
      while (this.catchingUp?.next().done === false);
      index.table.renumber();
      this.catchingUp = index.catchUp();
      this.server.inBackground(this.catchingUp);
    }
    this.chargeFor(index.table.bytes);
  }

  stop(): void {
    for (const job of [this.scan, this.catchingUp]) job?.return(undefined);
    this.chargeFor(0);
  }

  private chargeFor(bytes: number): void {
    this.server.charge(bytes - this.chargedBytes);
    this.chargedBytes = bytes;
  }

  private *scanKeys(): Generator<void> {
    const { database } = this.index;
    let [cursor, count] = [0, 0];
    do {
      cursor = database.scan(cursor, (key) => {
        count++;
        this.follow(key, key.toString('latin1'));
      });
      this.progress = cursor === 0 ? 1 : Math.min(0.99, count / database.size);
      if (cursor !== 0) yield;
    } while (cursor !== 0);
    this.scan = undefined;
  }
}

/** The indexes of one server. As in Redis, they cover database 0, and go when it is flushed. */
export class Indexes implements Room {
  readonly byName = new Map<string, Follower>();
  private readonly server: ModuleServer;
  private readonly tokenizer = new Tokenizer();
  private stopListening: (() => void) | undefined;

  constructor(server: ModuleServer) {
    this.server = server;
    server.onKeysReplaced(({ index }, wasSwapped) => {
      if (index === 0) this.replaceAll(wasSwapped ? this.schemas : []);
    });
  }

  get schemas(): Schema[] {
    return [...this.byName.values()].map(({ index }) => index.schema);
  }

  /** Indexing is no part of a command, and what it makes stays. */
  reserve(bytes: number): void {
    if (this.server.isHeapFull(bytes)) throw NO_ROOM;
  }

  create(schema: Schema): Follower {
    const { server, byName } = this;
    const follower = new Follower(server, new SearchIndex(schema, server.database(0), this.tokenizer, this));
    byName.set(schema.name, follower);
    this.stopListening ??= server.onKeyChanged(({ index }, key, event) => {
      if (index !== 0) return;
      const name = key.toString('latin1');
      for (const each of byName.values()) each.follow(key, name, event);
    });
    return follower;
  }

  drop(name: string): void {
    this.byName.get(name)?.stop();
    this.byName.delete(name);
    if (this.byName.size > 0) return;
    this.stopListening?.();
    this.stopListening = undefined;
  }

  replaceAll(schemas: readonly Schema[]): void {
    for (const name of this.byName.keys()) this.drop(name);
    for (const schema of schemas) this.create(schema).startScan();
  }
}
