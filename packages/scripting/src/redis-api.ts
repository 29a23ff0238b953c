/** The `redis` library, and the three sets of globals that it is part of. */
import { decodeUtf8 } from '@cinnabar/bytes';
import { Audience, type Log, REDIS_VERSION } from '@cinnabar/kernel';
import {
  type Arguments,
  type Library,
  LuaError,
  type LuaFunction,
  LuaTable,
  NO_VALUES,
  protectedCall,
  type Results,
  ScriptError,
  toNumber,
  toText,
  upToNul,
} from '@cinnabar/lua';
import { apiError, errorFieldOf, errorTable } from './error-table.ts';
import type { Runner } from './runner.ts';
import { sha1Of } from './script-cache.ts';

const LOG_LEVELS = ['debug', 'verbose', 'notice', 'warning'] as const;

export interface Globals {
  readonly ofScripts: LuaTable;
  readonly ofFunctions: LuaTable;
  /** Sets KEYS and ARGV, which are false between scripts. */
  setArguments(keys: LuaTable | false, rest: LuaTable | false): void;
  /** For the top level of a library, which may do little but call `register`. */
  whileLoading(register: LuaFunction): LuaTable;
}

function missingGlobal(...args: Arguments): never {
  if (args.length !== 2) throw new ScriptError('Wrong number of arguments to luaProtectedTableError');
  const name = toText(args[1]);
  if (name === undefined) throw new ScriptError('Second argument to luaProtectedTableError must be a string or number');
  throw new ScriptError(`Script attempted to access nonexistent global variable '${upToNul(name)}'`);
}

/** Redis's `pcall` gives the text of an error table, where Lua's would give the table. */
function failureAsText({ value }: LuaError): Results {
  if (!(value instanceof LuaTable)) return [false, value];
  const field = errorFieldOf(value);
  return toText(field) === undefined ? [false, value, field] : [false, field];
}

function onlyInteger(args: Arguments, name: string): number {
  if (args.length !== 1) throw apiError(`redis.${name}() requires one argument.`);
  return Math.trunc(toNumber(args[0]) ?? 0);
}

function fromOnlyString(make: (text: string) => LuaTable): LuaFunction {
  return (...args) =>
    args.length === 1 && typeof args[0] === 'string'
      ? make(args[0])
      : errorTable('ERR wrong number or type of arguments');
}

/** What a library may use while it loads, too. */
function basics(log: Log): Library {
  return {
    REDIS_VERSION,
    REDIS_VERSION_NUM: REDIS_VERSION.split('.').reduce((number, part) => number * 256 + Number(part), 0),
    ...Object.fromEntries(LOG_LEVELS.map((level, number) => [`LOG_${level.toUpperCase()}`, number])),
    log(...args) {
      if (args.length < 2) throw apiError('redis.log() requires two arguments or more.');
      const number = toNumber(args[0]);
      if (number === undefined) throw apiError('First argument must be a number (log level).');
      const level = LOG_LEVELS[Math.trunc(number)];
      if (level === undefined) throw apiError('Invalid log level.');
      const message = args.slice(1).flatMap((part) => toText(part) ?? []);
      log[level](decodeUtf8(message.join(' ')));
      return NO_VALUES;
    },
  };
}

function commands(runner: Runner): Library {
  const { lua } = runner;
  return {
    REPL_NONE: Audience.Nobody,
    REPL_AOF: Audience.Log,
    REPL_SLAVE: Audience.Replicas,
    REPL_REPLICA: Audience.Replicas,
    REPL_ALL: Audience.All,
    call: lua.suspending((...words) => runner.command(words, true)),
    pcall: lua.suspending((...words) => {
      try {
        return runner.command(words, false);
      } catch (thrown) {
        if (thrown instanceof LuaError && thrown.value instanceof LuaTable) return thrown.value;
        throw thrown;
      }
    }),
    error_reply: fromOnlyString((text) => errorTable(upToNul(text).replace(/^-/, ''))),
    status_reply: fromOnlyString((ok) => LuaTable.of({ ok })),
    sha1hex(...args) {
      if (args.length !== 1) throw apiError('wrong number of arguments');
      return sha1Of(Buffer.from(toText(args[0]) ?? '', 'latin1'));
    },
    setresp(...args) {
      const version = onlyInteger(args, 'setresp');
      if (version !== 2 && version !== 3) throw apiError('RESP version must be 2 or 3.');
      runner.replies.protocol = version;
      return NO_VALUES;
    },
    set_repl(...args) {
      const audience = onlyInteger(args, 'set_repl');
      if (!(audience >= Audience.Nobody && audience <= Audience.All)) {
        throw apiError('Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.');
      }
      runner.nested.audience = audience;
      return NO_VALUES;
    },
    acl_check_cmd(...words) {
      const { command } = runner.prepare(words);
      const { args, client } = runner.nested;
      if (command === undefined) throw apiError('Invalid command passed to redis.acl_check_cmd()');
      if (!command.accepts(args.count)) throw apiError('Wrong number of args for redis.acl_check_cmd()');
      return client.user?.profile.check(command, args) === undefined;
    },
  };
}

function evalOnly(runner: Runner): Library {
  return {
    // Scripts always replicate as their effects.
    replicate_commands: () => true,
    breakpoint() {
      runner.session?.breakAtNextLine();
      return runner.session !== undefined;
    },
    debug(...values) {
      runner.session?.logValues(values);
      return NO_VALUES;
    },
  };
}

export function createGlobals(runner: Runner): Globals {
  const { lua } = runner;
  const always = basics(runner.kernel.log);
  const running = { ...always, ...commands(runner) };
  const pcall = lua.suspending((...args) => protectedCall(lua.runtime, args[0], args.slice(1), failureAsText));
  const forScripts = lua.library({ ...running, ...evalOnly(runner) });
  const ofScripts = strict(lua.createGlobals({ redis: forScripts, pcall, KEYS: false, ARGV: false }));
  const keysAt = ofScripts.positionOf('KEYS')!;
  const restAt = ofScripts.positionOf('ARGV')!;
  return {
    ofScripts,
    setArguments(keys, rest) {
      ofScripts.replaceAt(keysAt, keys);
      ofScripts.replaceAt(restAt, rest);
    },
    ofFunctions: strict(lua.createGlobals({ redis: lua.library(running), pcall })),
    whileLoading: (register) =>
      strict(LuaTable.of({ redis: strict(LuaTable.of({ ...always, register_function: register })) })),
  };
}

/** Makes `table` read-only, and an error of reading what it lacks. */
function strict(table: LuaTable): LuaTable {
  table.metatable = LuaTable.of({ __index: missingGlobal });
  return table.freeze();
}
