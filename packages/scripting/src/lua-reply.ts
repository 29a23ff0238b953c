import { formatDouble, type Int64, type Slice } from '@cinnabar/bytes';
import { LuaError, LuaTable, type LuaValue, type MemoryGuard, NO_MEMORY_MESSAGE } from '@cinnabar/lua';
import type { Aggregate, Protocol, Reply } from '@cinnabar/resp';
import { countedErrorTable } from './error-table.ts';
import type { RecentTexts } from './recent-texts.ts';

/** About what an element takes besides its bytes. */
export const ELEMENT_BYTES = 40;
const LENGTH_TO_COME = -1;
const MOST_RESERVED_ELEMENTS = 1024;

interface OpenAggregate {
  readonly kind: Aggregate;
  readonly length: number;
  readonly elements: LuaValue[];
  count: number;
  readonly parent: OpenAggregate | undefined;
}

/** Makes Lua values of what a command replies, with no RESP in between. */
export class LuaReply implements Reply {
  protocol: Protocol = 2;
  /** The reply does not fit in memory. That cannot be raised until the command has ended. */
  isDiscarding = false;
  value: LuaValue = undefined;
  private isError = false;
  private open: OpenAggregate | undefined = undefined;
  private readonly memory: MemoryGuard;
  private readonly texts: RecentTexts;
  /** Copying a table is quicker than building one. */
  private readonly okTable = LuaTable.of({ ok: 'OK' });

  constructor(memory: MemoryGuard, texts: RecentTexts) {
    this.texts = texts;
    this.memory = memory;
  }

  /** Hands over the finished reply, and makes ready for the next. */
  take(): LuaValue {
    const { value, isDiscarding } = this;
    this.value = this.open = undefined;
    this.isError = this.isDiscarding = false;
    if (isDiscarding) throw new LuaError(NO_MEMORY_MESSAGE);
    return value;
  }

  /** Like `take`, but throws an error reply as a `LuaError`. */
  takeOrRaise(): LuaValue {
    const { isError } = this;
    const value = this.take();
    if (isError) throw new LuaError(value);
    return value;
  }

  ok(): void {
    this.add(this.okTable.cloneNodes());
  }

  status(text: string): void {
    const table = this.okTable.cloneNodes();
    table.replaceAt(1, text);
    this.add(table);
  }

  error(text: string): void {
    this.isError = this.open === undefined;
    this.add(countedErrorTable(text.replace(/[\r\n]/g, ' ')));
  }

  integer(value: Int64): void {
    this.add(typeof value === 'number' ? value : Number(value));
  }

  bulk(bytes: Slice): void {
    if (this.hasRoomFor(bytes.length)) this.add(this.texts.textOf(bytes));
  }

  bulkText(text: string): void {
    this.add(text);
  }

  bulkInteger(value: Int64): void {
    this.add(`${value}`);
  }

  double(value: number): void {
    this.add(this.protocol === 2 ? formatDouble(value) : LuaTable.of({ double: value }));
  }

  boolean(value: boolean): void {
    this.add(this.protocol === 2 ? Number(value) : value);
  }

  bigNumber(digits: string): void {
    this.add(this.protocol === 2 ? digits : LuaTable.of({ big_number: digits }));
  }

  verbatim(text: string, format = 'txt'): void {
    this.add(this.protocol === 2 ? text : LuaTable.of({ verbatim_string: LuaTable.of({ string: text, format }) }));
  }

  null(): void {
    this.add(this.protocol === 2 ? false : undefined);
  }

  nullArray(): void {
    this.null();
  }

  array(length: number): void {
    this.start('array', length);
  }

  map(pairs: number): void {
    this.start('map', pairs * 2);
  }

  set(length: number): void {
    this.start('set', length);
  }

  push(length: number): void {
    this.start('array', length);
  }

  begin(): number {
    this.start('array', LENGTH_TO_COME);
    return 0;
  }

  end(_mark: number, kind: Aggregate): void {
    if (!this.isDiscarding) this.close(kind);
  }

  private hasRoomFor(bytes: number): boolean {
    try {
      if (!this.isDiscarding) this.memory.reserve(bytes);
    } catch {
      this.isDiscarding = true;
    }
    return !this.isDiscarding;
  }

  private start(kind: Aggregate, length: number): void {
    if (!this.hasRoomFor(ELEMENT_BYTES)) return;
    const elements = new Array<LuaValue>(Math.max(Math.min(length, MOST_RESERVED_ELEMENTS), 0));
    this.open = { kind, length, elements, count: 0, parent: this.open };
    if (length === 0) this.close(kind);
  }

  private add(value: LuaValue): void {
    const { open } = this;
    if (open === undefined) this.value = value;
    else if (this.hasRoomFor(ELEMENT_BYTES)) {
      open.elements[open.count++] = value;
      if (open.count === open.length) this.close(open.kind);
    }
  }

  private close(kind: Aggregate): void {
    const { elements, parent } = this.open!;
    this.open = parent;
    try {
      this.add(this.protocol === 2 ? LuaTable.sequence(elements) : resp3Table(kind, elements));
    } catch {
      this.isDiscarding = true; // Too many entries for one table.
    }
  }
}

function resp3Table(kind: Aggregate, elements: LuaValue[]): LuaTable {
  const table = new LuaTable();
  for (let i = 0; i < elements.length; i++) {
    if (kind === 'map') table.set(elements[i], elements[++i]);
    else if (kind === 'set') table.set(elements[i], true);
    else table.set(i + 1, elements[i]);
  }
  return kind === 'map' || kind === 'set' ? LuaTable.of({ [kind]: table }) : table;
}
