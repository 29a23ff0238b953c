/** Modules' values in the keyspace. They live on the V8 heap, and an entry's payload is the number of a slot. */
import { encodeUtf8, type Slice } from '@cinnabar/bytes';
import { ReplyError } from '@cinnabar/kernel';
import {
  type Database,
  HEAP_FULL,
  type HeapAccount,
  type Keyspace,
  Type,
  type Value,
  type ValueRef,
  type ValueType,
} from '@cinnabar/keyspace';
import { RdbError, RdbReader, RdbWriter } from '@cinnabar/rdb';
import { type Pointer, Slots } from '@cinnabar/structures';
import type { ValueType as TypeDefinition } from '../api/index.ts';
import { describeFault } from './data.ts';
import { ItemReader, ItemWriter } from './items.ts';

/** What the server itself holds for each value. */
const BOX_BYTES = 64;

/** The module that a type belongs to. */
export interface TypeOwner {
  /** Runs some of the module's code with its state, and logs an exception. */
  guard(what: string, work: (state: unknown) => void): void;
  placed(box: Box, db: Database, key: Slice): void;
}

export interface OwnedType {
  readonly definition: TypeDefinition<object, unknown>;
  readonly owner: TypeOwner;
  readonly savedId: bigint;
}

export class Box {
  readonly type: OwnedType;
  readonly value: object;
  chargedBytes = 0;
  isFreed = false;

  constructor(type: OwnedType, value: object) {
    this.type = type;
    this.value = value;
  }

  /** A module's exception becomes a ReplyError, which fails a command or a snapshot. */
  save(writer: RdbWriter): void {
    const { definition } = this.type;
    const items = new ItemWriter(writer);
    try {
      definition.save(this.value, items);
    } catch (fault) {
      throw failure(definition, 'saved', fault);
    }
    items.end();
  }

  copy(heap: HeapAccount): Box {
    const { definition } = this.type;
    heap.expectRoom();
    if (definition.copy !== undefined) heap.reserve(this.chargedBytes);
    try {
      if (definition.copy !== undefined) return new Box(this.type, definition.copy(this.value));
      const writer = new RdbWriter();
      definition.save(this.value, new ItemWriter(writer));
      const items = new ItemReader(new RdbReader(writer.written), heap);
      return new Box(this.type, definition.load(items, definition.version));
    } catch (fault) {
      throw fault === HEAP_FULL ? fault : failure(definition, 'copied', fault);
    }
  }
}

function failure({ name }: OwnedType['definition'], what: string, fault: unknown): ReplyError {
  return new ReplyError(encodeUtf8(`ERR a value of the type '${name}' could not be ${what}: ${describeFault(fault)}`));
}

export class ModuleCursor implements Value {
  readonly ref: ValueRef;
  readonly encodingName = 'raw';
  private readonly values: ModuleValues;

  constructor(ref: ValueRef, values: ModuleValues) {
    this.ref = ref;
    this.values = values;
  }

  get box(): Box {
    return this.values.boxes.at(this.ref.payload);
  }

  initialize(): void {
    throw new RdbError("a module's value cannot be made without its module");
  }

  hold(box: Box): this {
    this.ref.update(0, this.values.boxes.add(box));
    this.values.measure(box);
    return this;
  }

  copyFrom(source: this): void {
    this.hold(source.box.copy(this.values.heap));
  }

  placeIn(db: Database, key: Slice): void {
    const { box } = this;
    if (box.type.definition.placed !== undefined) box.type.owner.placed(box, db, key);
  }

  release(): undefined {
    const { box, values } = this;
    const { definition, owner } = box.type;
    box.isFreed = true;
    values.boxes.remove(this.ref.payload);
    values.arena.charge(-box.chargedBytes);
    if (definition.freed !== undefined) owner.guard('freed', (state) => definition.freed?.(box.value, state));
  }

  memoryUsage(): number {
    return this.box.chargedBytes;
  }

  compact(): number {
    return 0;
  }
}

export class ModuleValues implements ValueType<ModuleCursor> {
  readonly id = Type.Module;
  readonly name = 'module';
  readonly boxes = new Slots<Box>();
  /** By name, padded as it is in a saved id. */
  readonly types = new Map<string, OwnedType>();
  readonly arena: Keyspace['arena'];
  readonly heap: HeapAccount;
  private readonly keyspace: Keyspace;
  private readonly ref: ValueRef;

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    this.arena = keyspace.arena;
    this.heap = keyspace.heap;
    keyspace.values.register(this);
    this.ref = keyspace.values.createRef(Type.Module);
  }

  createCursor(ref: ValueRef): ModuleCursor {
    return new ModuleCursor(ref, this);
  }

  nameOf(payload: number): string {
    return this.boxes.at(payload).type.definition.name;
  }

  /** Undefined unless the entry holds a value of this type. */
  boxOf(db: Database, entry: Pointer, definition: object): Box | undefined {
    if (!db.holds(entry, Type.Module)) return undefined;
    const box = this.boxes.at(this.keyspace.values.point(this.ref, entry).payload);
    return box.type.definition === definition ? box : undefined;
  }

  /** Brings what is counted for a value up to date. */
  measure(box: Box): void {
    if (box.isFreed) return;
    try {
      const bytes = BOX_BYTES + Math.ceil(box.type.definition.size(box.value));
      if (bytes === box.chargedBytes) return;
      if (!Number.isSafeInteger(bytes) || bytes < BOX_BYTES) throw new RangeError('the size is not a number of bytes');
      this.arena.charge(bytes - box.chargedBytes);
      box.chargedBytes = bytes;
    } catch (fault) {
      this.keyspace.kernel.log.warning(failure(box.type.definition, 'measured', fault).text);
    }
  }
}
