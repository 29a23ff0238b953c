import { ArgumentError, LuaError, ScriptError } from '../errors.ts';
import { toText } from '../numbers.ts';
import type { Runtime } from '../runtime.ts';
import { Thread } from '../thread.ts';
import { listOf, type Outcome, type Results } from '../values.ts';
import type { Arguments } from './arguments.ts';
import { success } from './base.ts';
import { type Library, suspending } from './natives.ts';

function coroutineAt(args: Arguments): Thread {
  if (!(args[0] instanceof Thread)) throw new ArgumentError(0, 'coroutine expected');
  return args[0];
}

function asStatusAndValues(end: Results | LuaError): Results {
  return end instanceof LuaError ? [false, end.value] : success(end);
}

function asValuesOrError(end: Results | LuaError): Results {
  if (!(end instanceof LuaError)) return end;
  const message = toText(end.value);
  throw message === undefined ? new LuaError(end.value) : new ScriptError(message);
}

export function coroutineLibrary(runtime: Runtime): Library {
  function create([body]: Arguments): Thread {
    if (typeof body !== 'function' || runtime.natives.has(body)) throw new ArgumentError(0, 'Lua function expected');
    const coroutine = new Thread();
    coroutine.push({ site: undefined, isNative: true, resume: (input) => body(...listOf(input)) });
    return coroutine;
  }

  function statusOf(coroutine: Thread): string {
    if (coroutine.status !== 'active') return coroutine.status;
    return coroutine === runtime.coroutine ? 'running' : 'normal';
  }

  function resume(coroutine: Thread, input: Arguments, finish: typeof asValuesOrError): Outcome {
    if (coroutine.status === 'suspended') return runtime.enter(coroutine, input, finish);
    return finish(new LuaError(`cannot resume ${statusOf(coroutine)} coroutine`));
  }

  return {
    create: (...args) => create(args),
    resume: suspending(runtime, (...args) => resume(coroutineAt(args), args.slice(1), asStatusAndValues)),
    running: () => runtime.coroutine,
    status: (...args) => statusOf(coroutineAt(args)),
    wrap(...args) {
      const coroutine = create(args);
      return (...input) => resume(coroutine, input, asValuesOrError);
    },
    yield: suspending(runtime, (...args) => runtime.yield(args)),
  };
}
