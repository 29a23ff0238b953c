import { displayText, Lua, LuaError, Thread } from '../src/index.ts';

/** Runs `source`, and gives its results as text, or its error. `pauses` has it suspended at every chance. */
export function run(source, { pauses = false, isStepped = false, memoryLimit = undefined } = {}) {
  const shouldPause = () => {
    if (pauses) lua.runtime.fuel = 0;
    return pauses;
  };
  const lua = new Lua({ shouldPause, shouldPauseAtLine: () => true }, memoryLimit);
  const thread = new Thread();
  lua.runtime.globals = lua.createGlobals({}).freeze();
  if (pauses) lua.runtime.fuel = 0;
  try {
    let outcome = lua.run(
      thread,
      lua.compile(source, '@s', { changingGlobals: new Set(), isExposed: false, isStepped }),
    );
    while (outcome === null) outcome = lua.runtime.resume(thread, []);
    return [outcome].flat().map(displayText).join(' ');
  } catch (error) {
    if (!(error instanceof LuaError)) throw error;
    return `error: ${displayText(error.value)}`;
  }
}
