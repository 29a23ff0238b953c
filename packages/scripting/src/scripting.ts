import { humanBytes } from '@cinnabar/bytes';
import { type Call, type Client, Hook, type Kernel, ReplyError } from '@cinnabar/kernel';
import { LuaError } from '@cinnabar/lua';
import { readScriptHeader } from './flags.ts';
import { Libraries } from './functions/libraries.ts';
import { busyError, Runner } from './runner.ts';
import { Script } from './script.ts';
import { ScriptCache, sha1Of } from './script-cache.ts';

const PER_RUN_GLOBALS = new Set(['KEYS', 'ARGV']);

/** Makes a server with the same commands and no data, which is never started. */
export type CreateScratchServer = (model: Kernel) => Kernel;

/** A server's scripts and functions. */
export class Scripting {
  readonly cache = new ScriptCache();
  readonly libraries = new Libraries(() => this.runner);
  /** The clients whose next EVAL goes to the debugger. */
  readonly debugModes = new Map<Client, 'yes' | 'sync'>();
  /** The compiler is about to start on a script of so many bytes, or has ended. */
  readonly compiling = new Hook<boolean, number>();
  readonly createScratchServer: CreateScratchServer;
  private readonly kernel: Kernel;
  private madeRunner: Runner | undefined = undefined;

  constructor(kernel: Kernel, createScratchServer: CreateScratchServer) {
    this.kernel = kernel;
    this.createScratchServer = createScratchServer;
    kernel.clients.released.add((client) => this.debugModes.delete(client));
    kernel.info.add('Memory', () => this.memoryFields());
    kernel.info.add('Stats', () => ({ evicted_scripts: this.cache.evictedCount }));
    kernel.statisticsReset.add(() => (this.cache.evictedCount = 0));
  }

  /** Made on first use, so that a server with no scripts has no Lua. */
  get runner(): Runner {
    this.madeRunner ??= new Runner(this.kernel);
    return this.madeRunner;
  }

  get running(): Script | undefined {
    return this.madeRunner?.script;
  }

  /** The script whose source is the word at `index`, from the cache if it is there. */
  scriptOf(call: Call, index: number): Script {
    const source = call.args.at(index);
    return this.cache.findBySource(source) ?? this.cache.add(source, this.compile(call.args.text(index), false));
  }

  compile(source: string, isStepped: boolean): Script {
    const { flags, code } = readScriptHeader(source);
    this.compiling.emit(true, source.length);
    const { lua, globals } = this.runner;
    lua.runtime.globals = globals.ofScripts;
    try {
      const main = lua.compile(code, '@user_script', {
        changingGlobals: PER_RUN_GLOBALS,
        isExposed: false,
        isStepped,
      });
      return new Script('eval', sha1Of(Buffer.from(source, 'latin1')), main, flags);
    } catch (thrown) {
      if (!(thrown instanceof LuaError)) throw thrown;
      throw new ReplyError(`ERR Error compiling script (new function): ${thrown.value as string}`);
    } finally {
      this.compiling.emit(false, source.length);
    }
  }

  /** SCRIPT KILL and FUNCTION KILL. */
  kill(kind: Script['kind']): void {
    const { running } = this;
    if (running === undefined) throw new ReplyError('NOTBUSY No scripts in execution right now.');
    if (this.runner.call.client.isReplaying) {
      throw new ReplyError(
        'UNKILLABLE The busy script was sent by a master instance in the context of replication and cannot be killed.',
      );
    }
    if (this.runner.hasWritten) {
      throw new ReplyError(
        'UNKILLABLE Sorry the script already executed write commands against the dataset. You can either wait the ' +
          'script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.',
      );
    }
    if (running.kind !== kind) throw busyError(running);
    this.runner.isKilled = true;
  }

  /** Lua's values share the V8 heap with the server, so what is known is the size of the sources. */
  private memoryFields(): Record<string, string | number> {
    const { cache, libraries } = this;
    const total = cache.bytes + libraries.bytes;
    return {
      used_memory_lua: cache.bytes,
      used_memory_vm_eval: cache.bytes,
      used_memory_lua_human: humanBytes(cache.bytes),
      used_memory_scripts_eval: cache.bytes,
      number_of_cached_scripts: cache.size,
      number_of_functions: libraries.functionCount,
      number_of_libraries: libraries.size,
      used_memory_vm_functions: libraries.bytes,
      used_memory_vm_total: total,
      used_memory_vm_total_human: humanBytes(total),
      used_memory_functions: libraries.bytes,
      used_memory_scripts: total,
      used_memory_scripts_human: humanBytes(total),
    };
  }
}
