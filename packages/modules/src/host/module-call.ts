import { encodeUtf8, Slice } from '@cinnabar/bytes';
import { Arguments, type Call as KernelCall, ReplyError } from '@cinnabar/kernel';
import { type Database, type ModuleEvent, Type, WRONG_TYPE } from '@cinnabar/keyspace';
import { Codecs, dumpValue } from '@cinnabar/rdb';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { Call, CommandDefinition, Data, DatabaseView, Reply, ValueType } from '../api/index.ts';
import { ArgumentCursor } from './arguments.ts';
import { describeFault, toByteString, toSlice } from './data.ts';
import { checkReply, isMarked, writeReply } from './replies.ts';
import { Box, type ModuleCursor, type ModuleValues, type OwnedType } from './values.ts';

/** What a call needs of its module. */
interface CallOwner {
  readonly state: unknown;
  readonly types: ReadonlyMap<object, OwnedType>;
  viewOf(db: Database): DatabaseView;
  report(what: string, fault: unknown): void;
}

/** The boundary between dispatch and a module's handler. A module has one, since its commands never nest. */
export class ModuleCall implements Call<unknown> {
  readonly args = new ArgumentCursor(new Arguments());
  private readonly owner: CallOwner;
  private readonly values: ModuleValues;
  private running: KernelCall<Database> | undefined;
  /** The keys that the handler may have changed, and their values. The first `openedCount` are this call's. */
  private readonly openedKeys: (Slice | undefined)[] = [];
  private readonly openedBoxes: (Box | undefined)[] = [];
  private openedCount = 0;
  private hasPropagated = false;
  private hasCreated = false;
  private changeCountBefore = 0;

  constructor(owner: CallOwner, values: ModuleValues) {
    this.owner = owner;
    this.values = values;
  }

  get state(): unknown {
    return this.owner.state;
  }

  get now(): number {
    return this.call.kernel.nowMs;
  }

  get protocol(): 2 | 3 {
    return this.call.reply.protocol;
  }

  get isPropagating(): boolean {
    return this.call.isPropagating;
  }

  get database(): DatabaseView {
    return this.owner.viewOf(this.call.db);
  }

  private get call(): KernelCall<Database> {
    if (this.running === undefined) throw new Error('A call cannot be used after its handler has returned');
    return this.running;
  }

  /** Dispatch has let the command in as a read or as a write, and a replica or a snapshot relies on that. */
  private get dbForWrite(): Database {
    const { command, db } = this.call;
    if (!command.isWrite) throw new Error("a command whose access is 'read' cannot write");
    return db;
  }

  run(command: CommandDefinition<unknown>, call: KernelCall<Database>): void {
    const { effects } = call.kernel;
    let reply: Reply;
    this.running = call;
    this.changeCountBefore = effects.changeCount;
    this.args.request = call.args;
    this.args.position = 1;
    this.hasPropagated = this.hasCreated = false;
    try {
      reply = command.run(this);
      checkReply(reply);
      if (!command.isDeterministic && !this.hasPropagated && effects.changeCount !== this.changeCountBefore)
        this.propagateValues();
    } catch (fault) {
      throw this.fail(fault);
    } finally {
      this.close();
    }
    writeReply(call.reply, reply);
  }

  read<Value>(type: ValueType<Value, never>, key: Data): Value | undefined {
    const { db } = this.call;
    const entry = db.read(toSlice(key));
    return entry === NULL ? undefined : (this.boxOf(db, entry, type).value as Value);
  }

  write<Value>(type: ValueType<Value, never>, key: Data): Value | undefined {
    const db = this.dbForWrite;
    const slice = toSlice(key);
    const entry = db.write(slice);
    if (entry === NULL) return undefined;
    const box = this.boxOf(db, entry, type);
    this.open(slice, box);
    return box.value as Value;
  }

  create<Value>(type: ValueType<Value, never>, key: Data, value: Value): Value {
    const db = this.dbForWrite;
    const slice = toSlice(key);
    const owned = this.owner.types.get(type);
    if (owned === undefined) throw new Error(`the type '${type.name}' is not among the module's types`);
    const box = new Box(owned, value as object);
    const entry = db.write(slice);
    db.store(slice, entry, (db.keyspace.values.blank(Type.Module) as ModuleCursor).hold(box), undefined);
    this.open(slice, box);
    this.hasCreated = true;
    return value;
  }

  changed(key: Data, event?: string): void {
    const name = event === undefined ? this.call.command.name : toByteString(event);
    this.dbForWrite.changed(toSlice(key), name as ModuleEvent);
  }

  delete(key: Data): boolean {
    const db = this.dbForWrite;
    const slice = toSlice(key);
    const entry = db.write(slice);
    if (entry === NULL) return false;
    this.open(slice, undefined);
    db.delete(slice, entry);
    return true;
  }

  expireAt(key: Data, deadline: number): void {
    const db = this.dbForWrite;
    const slice = toSlice(key);
    const ms = Math.ceil(deadline);
    if (!Number.isSafeInteger(ms) || ms <= 0) throw new RangeError(`${deadline} is not a time`);
    const entry = db.write(slice);
    if (entry === NULL) return;
    this.open(slice, undefined);
    db.setDeadline(slice, entry, ms);
    db.changed(slice, 'expire');
  }

  reserve(bytes: number): void {
    this.values.heap.reserve(bytes);
  }

  propagate(words: readonly Data[]): void {
    const { effects } = this.dbForWrite.keyspace;
    this.hasPropagated = true;
    // A change outside the keys must also count as unsaved.
    if (effects.changeCount === this.changeCountBefore) effects.changeCount++;
    if (effects.isActive) this.call.propagateAll(words.map(toSlice));
  }

  private boxOf(db: Database, entry: Pointer, type: object): Box {
    const box = this.values.boxOf(db, entry, type);
    if (box === undefined) throw WRONG_TYPE;
    return box;
  }

  private open(key: Slice, box: Box | undefined): void {
    this.openedKeys[this.openedCount] = key;
    this.openedBoxes[this.openedCount++] = box;
  }

  private close(): void {
    const { openedKeys, openedBoxes } = this;
    for (let i = 0; i < this.openedCount; i++) {
      const box = openedBoxes[i];
      if (box !== undefined) this.values.measure(box);
      openedKeys[i] = openedBoxes[i] = undefined;
    }
    this.openedCount = 0;
    this.running = undefined;
  }

  private distinctOpenedKeys(): Slice[] {
    const names = new Set(this.openedKeys.slice(0, this.openedCount).map((key) => key!.toString()));
    return [...names].map((name) => Slice.fromText(name));
  }

  /** Has the AOF and replicas make each opened key what it now is here. */
  private propagateValues(): void {
    const { call } = this;
    const { db, kernel } = call;
    if (!call.isPropagating) return;
    call.propagate();
    for (const key of this.distinctOpenedKeys()) {
      const entry = db.keys.table.find(key);
      if (entry === NULL) call.propagate('DEL', key);
      else {
        const payload = dumpValue(kernel.get(Codecs), db.keyspace.values.of(entry));
        call.propagate('RESTORE', key, db.deadlineOf(entry) ?? 0, payload, 'REPLACE', 'ABSTTL');
      }
    }
  }

  /** A handler that stopped part-way might stop elsewhere if it were replayed, so its work is sent as values. */
  private fail(fault: unknown): ReplyError {
    const { command, db, kernel } = this.call;
    const isRefusal = fault instanceof ReplyError || isMarked(fault);
    if (!isRefusal) this.owner.report(command.name, fault);
    if (!isRefusal || this.hasCreated) {
      for (const key of this.distinctOpenedKeys()) db.changed(key, command.name as ModuleEvent);
    }
    if (kernel.effects.changeCount !== this.changeCountBefore) this.propagateValues();
    if (fault instanceof ReplyError) return fault;
    const message = describeFault(fault);
    return new ReplyError(encodeUtf8(isRefusal ? message : `ERR the command '${command.name}' failed: ${message}`));
  }
}
