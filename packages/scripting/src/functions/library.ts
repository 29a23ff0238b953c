/** Loading a library: its header, and the run of its top level, which registers its functions. */
import { ReplyError } from '@cinnabar/kernel';
import {
  type Arguments,
  LuaError,
  type LuaFunction,
  LuaTable,
  type LuaValue,
  NO_VALUES,
  Thread,
  toText,
} from '@cinnabar/lua';
import { apiError } from '../error-table.ts';
import { isScriptFlag, SCRIPT_FLAGS, type ScriptFlag, splitShebang } from '../flags.ts';
import { describeError, type Runner } from '../runner.ts';
import { Script } from '../script.ts';

const NAME = /^\w+$/;
const BAD_NAME =
  'Library names can only contain letters, numbers, or underscores(_) and must be at least one character long';

export interface LibraryFunction {
  readonly script: Script;
  readonly description: string | undefined;
}

export interface Library {
  readonly name: string;
  readonly source: string;
  /** By name in lower case. */
  readonly functions: ReadonlyMap<string, LibraryFunction>;
}

interface Registration {
  name?: string;
  callback?: LuaFunction;
  description?: string;
  flags?: ScriptFlag[];
}

export function readLibraryHeader(source: string): { name: string; code: string } {
  if (!source.startsWith('#!')) throw new ReplyError('ERR Missing library metadata');
  const shebang = splitShebang(source);
  const [first, ...options] = shebang?.words ?? [];
  if (shebang === undefined || first === undefined) throw new ReplyError('ERR Invalid library metadata');
  let name: string | undefined;
  for (const option of options) {
    if (!/^name=/i.test(option)) throw new ReplyError(`ERR Invalid metadata value given: ${option}`);
    if (name !== undefined) throw new ReplyError('ERR Invalid metadata value, name argument was given multiple times');
    name = option.slice('name='.length);
  }
  if (name === undefined) throw new ReplyError('ERR Library name was not given');
  if (!NAME.test(name)) throw new ReplyError(`ERR ${BAD_NAME}`);
  if (first.toLowerCase() !== '#!lua') throw new ReplyError(`ERR Engine '${first.slice(2)}' not found`);
  return { name, code: shebang.code };
}

/** `limitMs` is how long the top level may run; 0 is for ever. */
export function loadLibrary(runner: Runner, source: string, limitMs: number): Library {
  const { name, code } = readLibraryHeader(source);
  const { lua } = runner;
  const functions = new Map<string, LibraryFunction>();
  let isLoading = true;
  let isCompiled = false;
  lua.runtime.globals = runner.globals.whileLoading((...args) => {
    if (!isLoading) throw apiError('redis.register_function can only be called on FUNCTION LOAD command');
    register(functions, args);
    return NO_VALUES;
  });
  try {
    // The globals differ between loading and running, so none can be looked up ahead.
    const main = lua.compile(code, '@user_function', {
      changingGlobals: undefined,
      isExposed: false,
      isStepped: false,
    });
    isCompiled = true;
    runner.setLimit(limitMs);
    if (lua.run(new Thread(), main) === null) throw apiError('FUNCTION LOAD timeout');
  } catch (thrown) {
    if (!(thrown instanceof LuaError)) throw thrown;
    const { value } = thrown;
    if (!isCompiled) throw new ReplyError(`ERR Error compiling function: ${value as string}`);
    throw new ReplyError(`ERR Error registering functions: ${describeError(value)}`);
  } finally {
    isLoading = false;
  }
  if (functions.size === 0) throw new ReplyError('ERR No functions registered');
  return { name, source, functions };
}

function register(functions: Map<string, LibraryFunction>, args: Arguments): void {
  if (args.length < 1 || args.length > 2) throw apiError('wrong number of arguments to redis.register_function');
  const { name, callback, description, flags = [] } = args.length === 1 ? readNamed(args[0]) : readPositional(args);
  if (name === undefined) throw apiError('redis.register_function must get a function name argument');
  if (callback === undefined) throw apiError('redis.register_function must get a callback argument');
  if (!NAME.test(name)) throw apiError(BAD_NAME);
  if (functions.has(name.toLowerCase())) throw apiError('Function already exists in the library');
  functions.set(name.toLowerCase(), { script: new Script('function', name, callback, flags), description });
}

function readPositional([first, callback]: Arguments): Registration {
  const name = toText(first);
  if (name === undefined) throw apiError('first argument to redis.register_function must be a string');
  if (typeof callback !== 'function') throw apiError('second argument to redis.register_function must be a function');
  return { name, callback };
}

function readNamed(fields: LuaValue): Registration {
  if (!(fields instanceof LuaTable)) {
    throw apiError(
      'calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).',
    );
  }
  const registration: Registration = {};
  for (const [field, value] of fields.entries()) {
    const key = toText(field)?.toLowerCase();
    const mustBe = (type: string): never => {
      throw apiError(`${key} argument given to redis.register_function must be a ${type}`);
    };
    if (key === undefined) throw apiError('named argument key given to redis.register_function is not a string');
    if (key === 'function_name') registration.name = toText(value) ?? mustBe('string');
    else if (key === 'description') registration.description = toText(value) ?? mustBe('string');
    else if (key === 'callback') registration.callback = typeof value === 'function' ? value : mustBe('function');
    else if (key === 'flags') registration.flags = readFlags(value);
    else throw apiError('unknown argument given to redis.register_function');
  }
  return registration;
}

function readFlags(list: LuaValue): ScriptFlag[] {
  if (!(list instanceof LuaTable)) {
    throw apiError('flags argument to redis.register_function must be a table representing function flags');
  }
  const given = new Set<string>();
  for (let index = 1; list.get(index) !== undefined; index++) {
    const name = toText(list.get(index))?.toLowerCase() ?? '';
    if (!isScriptFlag(name)) throw apiError('unknown flag given');
    given.add(name);
  }
  return SCRIPT_FLAGS.filter((flag) => given.has(flag));
}
