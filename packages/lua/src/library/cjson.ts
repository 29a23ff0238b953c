import { Block } from '@cinnabar/bytes';
import { ArgumentError } from '../errors.ts';
import type { Runtime } from '../runtime.ts';
import { LuaTable } from '../table.ts';
import { JSON_NULL, type LuaFunction, type LuaValue } from '../values.ts';
import { type Arguments, intAt, optionAt, stringAt } from './arguments.ts';
import { JsonDecoder } from './json-decoder.ts';
import { BUFFER_BYTES, JsonEncoder } from './json-encoder.ts';
import { JsonSettings } from './json-settings.ts';
import type { Library } from './natives.ts';
import { Shapes } from './shapes.ts';

const MAX_INT = 2 ** 31 - 1;
/** About what an instance takes, with its table and its functions. */
const INSTANCE_BYTES = 4096;

/** Reads a setting's new value from the arguments. */
type Reader<T> = (args: Arguments, index: number) => T;

const onOrOff: Reader<boolean> = (args, index) => {
  const value = args[index];
  return typeof value === 'boolean' ? value : optionAt(args, index, ['off', 'on']) === 'on';
};

const onOffOrNull: Reader<boolean | 'null'> = (args, index) => (args[index] === 'null' ? 'null' : onOrOff(args, index));

function between(least: number, most: number): Reader<number> {
  return (args, index) => {
    const value = intAt(args, index);
    if (value < least || value > most) throw new ArgumentError(0, `expected integer between ${least} and ${most}`);
    return value;
  };
}

function onlyArgument(args: Arguments): LuaValue {
  if (args.length !== 1) throw new ArgumentError(0, 'expected 1 argument');
  return args[0];
}

/** An instance of `cjson`, with its own settings. */
export class Cjson {
  readonly #runtime: Runtime;
  readonly #encoder: JsonEncoder;
  readonly #scratch: Block;
  readonly #shapes: Shapes;
  #settings = new JsonSettings();
  #isChanged = false;

  constructor(runtime: Runtime, scratch = new Block(BUFFER_BYTES), shapes = new Shapes()) {
    this.#scratch = scratch;
    this.#shapes = shapes;
    this.#runtime = runtime;
    this.#encoder = new JsonEncoder(runtime.memory, scratch.bytes);
  }

  /** Undoes a script's changes, so that they do not reach the next. */
  reset(): void {
    if (this.#isChanged) this.#settings = new JsonSettings();
    this.#isChanged = false;
  }

  library(): Library {
    return {
      _NAME: 'cjson',
      _VERSION: '2.1.0',
      null: JSON_NULL,
      new: () => {
        this.#runtime.memory.reserve(INSTANCE_BYTES);
        return LuaTable.of(new Cjson(this.#runtime, this.#scratch, this.#shapes).library());
      },
      encode: (...args) => this.#encoder.encode(onlyArgument(args), this.#settings),
      decode: (...args) => {
        onlyArgument(args);
        return new JsonDecoder(
          stringAt(args, 0),
          this.#settings,
          this.#runtime.memory,
          this.#shapes,
          this.#scratch,
        ).decode();
      },
      encode_sparse_array: this.#accessor({
        convertsSparse: onOrOff,
        sparseRatio: between(0, MAX_INT),
        sparseSafeLength: between(0, MAX_INT),
      }),
      encode_max_depth: this.#accessor({ encodeDepth: between(1, MAX_INT) }),
      decode_max_depth: this.#accessor({ decodeDepth: between(1, MAX_INT) }),
      encode_number_precision: this.#accessor({ precision: between(1, 14) }),
      encode_keep_buffer: this.#accessor({ keepsBuffer: onOrOff }),
      encode_invalid_numbers: this.#accessor({ encodesInvalidNumbers: onOffOrNull }),
      decode_invalid_numbers: this.#accessor({ decodesInvalidNumbers: onOrOff }),
      decode_array_with_array_mt: this.#accessor({ marksArrays: onOrOff }),
    };
  }

  /** A function that changes the settings for which it is given a value, and returns them all. */
  #accessor(readers: { [Name in keyof JsonSettings]?: Reader<JsonSettings[Name]> }): LuaFunction {
    const names = Object.keys(readers) as (keyof JsonSettings)[];
    return (...args) => {
      if (args.length > names.length) throw new ArgumentError(names.length, 'found too many arguments');
      this.#isChanged = true;
      return names.map((name, index) => {
        if (args[index] !== undefined) Object.assign(this.#settings, { [name]: readers[name]!(args, index) });
        return this.#settings[name];
      });
    };
  }
}
