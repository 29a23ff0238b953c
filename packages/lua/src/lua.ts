import { compile } from './compiler/compile.ts';
import type { CompileOptions } from './compiler/unit.ts';
import { baseLibrary } from './library/base.ts';
import { bitLibrary } from './library/bit.ts';
import { Cjson } from './library/cjson.ts';
import { cmsgpackLibrary } from './library/cmsgpack.ts';
import { coroutineLibrary } from './library/coroutine.ts';
import { mathLibrary } from './library/math.ts';
import { addLibrary, type Library, suspending, tableOfLibrary } from './library/natives.ts';
import { stringLibrary } from './library/string.ts';
import { structLibrary } from './library/struct.ts';
import { tableLibrary } from './library/table.ts';
import { type Host, Runtime } from './runtime.ts';
import type { LuaTable } from './table.ts';
import type { Thread } from './thread.ts';
import type { LuaFunction, LuaValue, Outcome } from './values.ts';

/** A Lua state with its libraries. */
export class Lua {
  readonly runtime: Runtime;
  readonly #standard: Library;
  readonly #cjson: Cjson;

  /** `memoryLimit` is how many bytes one run may add to the heap. */
  constructor(host: Host, memoryLimit?: number) {
    const runtime = new Runtime(host, memoryLimit);
    this.runtime = runtime;
    this.#cjson = new Cjson(runtime);
    this.#standard = {
      ...baseLibrary(runtime),
      string: addLibrary(runtime, runtime.stringMethods, stringLibrary(runtime)),
      table: this.library(tableLibrary(runtime)),
      math: this.library(mathLibrary()),
      coroutine: this.library(coroutineLibrary(runtime)),
      os: this.library({ clock: cpuSeconds }),
      bit: this.library(bitLibrary),
      cjson: this.library(this.#cjson.library()),
      cmsgpack: this.library(cmsgpackLibrary(runtime)),
      struct: this.library(structLibrary(runtime)),
    };
    runtime.stringMetatable.freeze();
  }

  library(members: Library): LuaTable {
    return tableOfLibrary(this.runtime, members);
  }

  /** Marks a native function that can return null. */
  suspending(fn: LuaFunction): LuaFunction {
    return suspending(this.runtime, fn);
  }

  /** The standard globals and `additions`. The caller must freeze the table, since compiled code counts on that. */
  createGlobals(additions: Library): LuaTable {
    const globals = this.library({ ...this.#standard, ...additions });
    globals.set('_G', globals);
    return globals;
  }

  /** Compiles against `runtime.globals`. Throws a `LuaError` if the source is faulty. */
  compile(source: string, name: string, options: CompileOptions): LuaFunction {
    this.runtime.memory.beginCompiling();
    return compile(this.runtime, source, name, options);
  }

  /** Gives the results of `fn`, or null if it paused, in which case `thread` holds its frames. Throws a `LuaError`. */
  run(thread: Thread, fn: LuaFunction, ...args: LuaValue[]): Outcome {
    this.#cjson.reset();
    return this.runtime.run(thread, fn, ...args);
  }
}

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}
