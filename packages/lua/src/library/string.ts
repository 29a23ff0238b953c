import { ArgumentError, ScriptError } from '../errors.ts';
import type { Runtime } from '../runtime.ts';
import { type Arguments, functionAt, intAt, longAt, MAX_NATIVE_VALUES, stringAt } from './arguments.ts';
import { format } from './format.ts';
import { fromStart, matchingLibrary } from './matching.ts';
import type { Library } from './natives.ts';

const HAS_HIGH_BYTES = /[\x80-\xff]/;
/** What Lua's bytecode starts with. There is no bytecode here to follow it, and Redis would refuse to load any. */
const DUMP_HEADER = '\x1bLuaQ\0\x01\x04\x08\x04\x08\0';

/** Flips the case of the 26 letters from `firstLetter` on, and of no byte that only Latin-1 takes for a letter. */
function flipCase(text: string, firstLetter: number): string {
  const bytes = Buffer.from(text, 'latin1');
  for (let i = 0; i < bytes.length; i++)
    if (bytes[i]! >= firstLetter && bytes[i]! < firstLetter + 26) bytes[i]! ^= 0x20;
  return bytes.toString('latin1');
}

export function stringLibrary(runtime: Runtime): Library {
  const { memory } = runtime;

  /** The first argument, of which the caller will make a copy. */
  function copied(args: Arguments): string {
    const text = stringAt(args, 0);
    memory.reserve(text.length);
    return text;
  }

  return {
    ...matchingLibrary(runtime),
    len: (...args) => stringAt(args, 0).length,
    format: (...args) => format(memory, args),
    reverse: (...args) => Buffer.from(copied(args), 'latin1').reverse().toString('latin1'),
    lower(...args) {
      const text = copied(args);
      return HAS_HIGH_BYTES.test(text) ? flipCase(text, 0x41) : text.toLowerCase();
    },
    upper(...args) {
      const text = copied(args);
      return HAS_HIGH_BYTES.test(text) ? flipCase(text, 0x61) : text.toUpperCase();
    },
    sub(...args) {
      const text = stringAt(args, 0);
      const start = Math.max(fromStart(longAt(args, 1), text.length), 1);
      return text.slice(start - 1, fromStart(longAt(args, 2, -1), text.length));
    },
    rep: (...args) => memory.settle(stringAt(args, 0).repeat(Math.max(intAt(args, 1), 0))),
    byte(...args) {
      const text = stringAt(args, 0);
      const given = fromStart(longAt(args, 1, 1), text.length);
      const start = Math.max(given, 1);
      const end = Math.min(fromStart(longAt(args, 2, given), text.length), text.length);
      if (start === end) return text.charCodeAt(start - 1);
      if (end - start + 1 + args.length > MAX_NATIVE_VALUES)
        throw new ScriptError('stack overflow (string slice too long)');
      const bytes = [];
      for (let at = start - 1; at < end; at++) bytes.push(text.charCodeAt(at));
      return bytes;
    },
    char(...args) {
      const bytes = args.map((_, index) => {
        const byte = intAt(args, index);
        if (byte < 0 || byte > 0xff) throw new ArgumentError(index, 'invalid value');
        return byte;
      });
      return String.fromCharCode(...bytes);
    },
    dump(...args) {
      if (runtime.natives.has(functionAt(args, 0))) throw new ScriptError('unable to dump given function');
      return DUMP_HEADER;
    },
  };
}
