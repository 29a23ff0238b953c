/** A module's saved data: items that each start with a tag, as in Redis, so that tools can pass over them. */
import { Slice } from '@cinnabar/bytes';
import { ModuleTag, moduleIdOf, RdbError, type RdbReader, type RdbWriter } from '@cinnabar/rdb';
import type { Data, Room, ValueReader, ValueWriter } from '../api/index.ts';
import { toSlice } from './data.ts';

/**
 * Our versions are saved with this added. The built-in types have the names of Redis's but not their layouts, and this
 * way each side refuses the other's values rather than misreading them.
 */
export const VERSION_BASE = 512;

/** The most that a module is likely to build for one item, such as an empty Map. */
const ITEM_BYTES = 128;

export function savedIdOf(name: string, version: number): bigint {
  return moduleIdOf(name, VERSION_BASE + version);
}

export class ItemWriter implements ValueWriter {
  private readonly writer: RdbWriter;

  constructor(writer: RdbWriter) {
    this.writer = writer;
  }

  number(value: number): void {
    const isSize = Number.isSafeInteger(value) && value >= 0 && !Object.is(value, -0);
    this.writer.size(isSize ? ModuleTag.Unsigned : ModuleTag.Double);
    if (isSize) this.writer.size(value);
    else this.writer.double(value);
  }

  data(value: Data): void {
    this.writer.size(ModuleTag.String);
    this.writer.string(toSlice(value));
  }

  end(): void {
    this.writer.size(ModuleTag.End);
  }
}

export class ItemReader implements ValueReader {
  private readonly reader: RdbReader;
  private readonly room: Room;
  private readonly scratch = new Slice();

  constructor(reader: RdbReader, room: Room) {
    this.reader = reader;
    this.room = room;
  }

  number(): number {
    const tag = this.reader.size();
    this.room.reserve(ITEM_BYTES);
    if (tag === ModuleTag.Unsigned) return this.reader.size();
    if (tag === ModuleTag.Double) return this.reader.double();
    throw new RdbError("a module's item is not the number that it should be");
  }

  integer(min: number, max: number): number {
    const value = this.number();
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new RdbError(`a module's item is ${value}, not a whole number from ${min} to ${max}`);
  }

  text(): string {
    const bytes = this.string();
    this.room.reserve(ITEM_BYTES + 2 * bytes.length);
    return bytes.toString('utf8');
  }

  bytes(): Uint8Array {
    return new Uint8Array(this.string().asBuffer());
  }

  end(): void {
    if (this.reader.size() !== ModuleTag.End) throw new RdbError('a module has left some of its items unread');
  }

  private string(): Slice {
    if (this.reader.size() === ModuleTag.String) return this.reader.string(this.scratch);
    throw new RdbError("a module's item is not the string that it should be");
  }
}
