/**
 * What the two filters share. Each is a list of byte arrays, which grows, and some numbers that describe it: its
 * shape. A saved filter is the shape and then the arrays, and so is one that is copied with SCANDUMP.
 */
import {
  type Arguments,
  type Call,
  type CommandDefinition,
  CommandError,
  type Data,
  defineType,
  OK,
  type Reply,
  type ValueType,
} from '../api/index.ts';
import type { ItemHash } from './item-hash.ts';

export const LARGEST_LAYER = 2 ** 29;
const LARGEST_FILTER = 2 ** 31;
export const LARGEST_CAPACITY = 2 ** 30;
export const LARGEST_EXPANSION = 32768;
const LONGEST_SHAPE = 8192;
const LARGEST_CHUNK = 2 ** 24;
const LAYER_OVERHEAD_BYTES = 256;
const HEADER_CURSOR = 1;

export const NOT_FOUND = new CommandError('ERR not found');
export const EXISTS = new CommandError('ERR item exists');
export const TOO_LARGE = new CommandError('ERR the filter would be too large');
const BAD_DATA = new CommandError('ERR received bad data');

export type FilterCommand = CommandDefinition<ItemHash>;
export type FilterCall = Call<ItemHash>;

export abstract class LayeredFilter<Layer extends { readonly bytes: Uint8Array } = { readonly bytes: Uint8Array }> {
  readonly layers: Layer[] = [];
  byteLength = 0;

  abstract get shape(): number[];

  abstract has(hash: ItemHash): boolean;

  get memoryBytes(): number {
    return this.byteLength + this.layers.length * LAYER_OVERHEAD_BYTES;
  }

  hasRoomFor(bytes: number): boolean {
    return bytes <= LARGEST_LAYER && this.byteLength + bytes <= LARGEST_FILTER;
  }

  addLayer(layer: Layer): void {
    this.layers.push(layer);
    this.byteLength += layer.bytes.length;
  }
}

/** Reads a shape that a client may have forged. */
export class ShapeReader {
  private readonly numbers: readonly number[];
  private readonly provide: (length: number) => Uint8Array;
  private next = 0;

  constructor(numbers: readonly number[], provide: (length: number) => Uint8Array) {
    this.numbers = numbers;
    this.provide = provide;
  }

  get hasMore(): boolean {
    return this.next < this.numbers.length;
  }

  number(min: number, max: number): number {
    const value = this.numbers[this.next++];
    if (value !== undefined && value >= min && value <= max) return value;
    throw BAD_DATA;
  }

  integer(min: number, max = Number.MAX_SAFE_INTEGER): number {
    const value = this.number(min, max);
    if (!Number.isInteger(value)) throw BAD_DATA;
    return value;
  }

  /** The array of the filter's next layer. */
  bytesFor(filter: LayeredFilter, length: number): Uint8Array {
    const bytes = filter.hasRoomFor(length) ? this.provide(length) : undefined;
    if (bytes?.length !== length) throw BAD_DATA;
    return bytes;
  }
}

export function defineFilterType<Filter extends LayeredFilter>(name: string, build: (shape: ShapeReader) => Filter) {
  return defineType<Filter, ItemHash>({
    name,
    version: 1,
    save({ shape, layers }, writer) {
      writer.number(shape.length);
      for (const number of shape) writer.number(number);
      for (const { bytes } of layers) writer.data(bytes);
    },
    load(reader) {
      const shape = Array.from({ length: reader.integer(1, LONGEST_SHAPE) }, () => reader.number());
      return build(new ShapeReader(shape, () => reader.bytes()));
    },
    size: (filter) => filter.memoryBytes,
  });
}

export function mustRead<Filter>(call: FilterCall, type: ValueType<Filter, never>, key: Data): Filter {
  const filter = call.read(type, key);
  if (filter === undefined) throw NOT_FOUND;
  return filter;
}

/** A reply for each remaining argument. */
export function eachItem({ args, state }: FilterCall, answer: (hash: ItemHash) => Reply): Reply[] {
  const replies: Reply[] = [];
  while (args.remaining > 0) replies.push(answer(state.of(args.bytes())));
  return replies;
}

/** Passes over ITEMS if it is next. It must come, and some must follow. */
export function reachesItems(args: Arguments): boolean {
  if (args.remaining < 2) throw new CommandError('ERR wrong number of arguments: ITEMS and an item are needed');
  return args.accept('items');
}

/** The bytes from `offset` to the end of their layer, as if the layers were one array. */
function bytesFrom({ layers }: LayeredFilter, offset: number): Uint8Array | undefined {
  let left = offset;
  for (const { bytes } of layers) {
    if (left >= 0 && left < bytes.length) return bytes.subarray(left);
    left -= bytes.length;
  }
  return undefined;
}

function dumpChunk(filter: LayeredFilter, cursor: number): Reply {
  if (cursor === 0) return [HEADER_CURSOR, filter.shape.join(' ')];
  const chunk = bytesFrom(filter, cursor - HEADER_CURSOR)?.subarray(0, LARGEST_CHUNK);
  return chunk === undefined ? [0, ''] : [cursor + chunk.length, chunk];
}

/** The commands that differ only in the kind of filter. */
export function sharedCommands<Filter extends LayeredFilter>(
  prefix: string,
  category: 'bloom' | 'cuckoo',
  type: ValueType<Filter, ItemHash>,
  build: (shape: ShapeReader) => Filter,
): Record<string, FilterCommand> {
  const reading = { access: 'read', keys: { first: 1 }, category } as const;
  return {
    [`${prefix}.exists`]: {
      ...reading,
      summary: 'Tells whether an item may have been added. A no is certain.',
      syntax: 'key item',
      arity: 3,
      isFast: true,
      run: (call) => call.read(type, call.args.bytes())?.has(call.state.of(call.args.bytes())) ?? false,
    },
    [`${prefix}.mexists`]: {
      ...reading,
      summary: 'Tells whether each item may have been added.',
      syntax: 'key item...',
      arity: -3,
      run(call) {
        const filter = call.read(type, call.args.bytes());
        return eachItem(call, (hash) => filter?.has(hash) ?? false);
      },
    },
    [`${prefix}.scandump`]: {
      ...reading,
      summary: 'Returns a part of a filter for LOADCHUNK, and an iterator, which starts and ends at 0.',
      syntax: 'key iterator:integer',
      arity: 3,
      run: (call) => dumpChunk(mustRead(call, type, call.args.bytes()), call.args.integer(0)),
    },
    [`${prefix}.loadchunk`]: {
      ...reading,
      summary: 'Restores a part of a filter from SCANDUMP.',
      syntax: 'key iterator:integer data',
      arity: 4,
      access: 'grow',
      isDeterministic: true,
      run(call) {
        const [key, cursor, chunk] = [call.args.bytes(), call.args.integer(HEADER_CURSOR), call.args.bytes()];
        const filter = call.write(type, key);
        if (cursor === HEADER_CURSOR) {
          if (filter !== undefined) throw EXISTS;
          if (chunk.length > LONGEST_SHAPE * 32) throw BAD_DATA;
          const shape = chunk.toString('latin1').split(' ').map(Number);
          call.create(type, key, build(new ShapeReader(shape, (length) => new Uint8Array(length))));
        } else {
          if (filter === undefined) throw NOT_FOUND;
          const target = bytesFrom(filter, cursor - HEADER_CURSOR - chunk.length);
          if (target === undefined || target.length < chunk.length) throw BAD_DATA;
          target.set(new Uint8Array(chunk.view.buffer, chunk.view.byteOffset + chunk.start, chunk.length));
        }
        call.changed(key);
        return OK;
      },
    },
  };
}
