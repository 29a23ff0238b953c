/** The commands that `redis-cli --ldb` sends while a script is stopped. */
import { displayText, first, LuaError, type LuaFunction, Thread } from '@cinnabar/lua';
import { describeError } from '../runner.ts';
import { showValue } from './display.ts';
import type { DebugSession } from './session.ts';

const MOST_BREAKPOINTS = 64;
const DEFAULT_CONTEXT_LINES = 5;
const SHORTEST_LINE_LIMIT = 60;
/** `eval` cannot be stopped part-way, and holds up the server meanwhile. */
const EVAL_LIMIT_MS = 500;

type Verdict = 'proceed' | 'abort' | undefined | void;

interface DebuggerCommand {
  /** It can also be called by its first letter. */
  readonly name: string;
  readonly syntax?: string;
  readonly summary: string;
  run(session: DebugSession, args: string[]): Verdict;
}

function step(session: DebugSession): Verdict {
  session.isStepping = true;
  return 'proceed';
}

function list(session: DebugSession, center: number, context: number): void {
  const last = Math.min(center + context, session.sourceLines.length);
  for (let line = Math.max(center - context, 1); line <= last; line++) session.logSourceLine(line);
}

function toInteger(word: string | undefined, fallback: number): number {
  return word === undefined ? fallback : Number.parseInt(word, 10) || 0;
}

function print({ console, runner }: DebugSession, [name, ...more]: string[]): void {
  const frames = runner.thread.luaFrames();
  if (name === undefined || more.length > 0) {
    const locals = frames[0]?.locals() ?? [];
    for (const local of locals) console.logTrimmed(`<value> ${local.name} = ${showValue(local.value)}`);
    if (locals.length === 0) console.log('No local variables in the current context.');
    return;
  }
  const global = name === 'KEYS' || name === 'ARGV' ? { value: runner.globals.ofScripts.get(name) } : undefined;
  const found = frames.flatMap((frame) => frame.locals().reverse()).find((local) => local.name === name) ?? global;
  console.logTrimmed(found === undefined ? 'No such variable.' : `<value> ${showValue(found.value)}`);
}

function changeBreakpoint(session: DebugSession, word: string): void {
  const { breakpoints, console } = session;
  const line = Number(word);
  if (!/^-?\d+$/.test(word)) console.log(`Invalid argument:'${word}'`);
  else if (line < 0)
    console.log(breakpoints.delete(-line) ? 'Breakpoint removed.' : 'No breakpoint in the specified line.');
  else if (line === 0) {
    breakpoints.clear();
    console.log('All breakpoints removed.');
  } else if (breakpoints.size === MOST_BREAKPOINTS) console.log('Too many breakpoints set.');
  else if (line > session.sourceLines.length || breakpoints.has(line)) console.log('Wrong line number.');
  else {
    breakpoints.add(line);
    list(session, line, 1);
  }
}

function setBreakpoints(session: DebugSession, args: string[]): void {
  const { breakpoints, console } = session;
  for (const word of args) changeBreakpoint(session, word);
  if (args.length > 0) return;
  console.log(
    breakpoints.size > 0 ? `${breakpoints.size} breakpoints set:` : "No breakpoints set. Use 'b <line>' to add one.",
  );
  for (const line of breakpoints) session.logSourceLine(line);
}

function trace(session: DebugSession): void {
  const frames = session.runner.thread.luaFrames();
  for (const [level, { site }] of frames.entries()) {
    session.console.log(`${level === 0 ? 'In' : 'From'} ${frames[level + 1]?.site.left?.name ?? 'top level'}:`);
    session.logSourceLine(site.line);
  }
}

/** Runs Lua apart from the script, and logs its error if it has one. */
function runAside({ runner, console }: DebugSession, make: () => LuaFunction, onResult?: typeof showValue): void {
  const { limitMs } = runner;
  runner.setLimit(EVAL_LIMIT_MS);
  try {
    const outcome = runner.lua.run(new Thread(), make());
    if (outcome === null) console.log('<error> The code took too long.');
    else if (onResult !== undefined) console.logTrimmed(`<retval> ${onResult(first(outcome))}`);
  } catch (thrown) {
    if (!(thrown instanceof LuaError)) throw thrown;
    const { value } = thrown;
    console.log(`<error> ${typeof value === 'object' ? describeError(value) : displayText(value)}`);
  } finally {
    runner.setLimit(limitMs);
  }
}

function evaluate(session: DebugSession, args: string[]): void {
  const options = { changingGlobals: undefined, isExposed: true, isStepped: false };
  const compile = (code: string) => session.runner.lua.compile(code, '@ldb_eval', options);
  const expressionOrStatements = () => {
    try {
      return compile(`return ${args.join(' ')}`);
    } catch {
      return compile(args.join(' '));
    }
  };
  runAside(session, expressionOrStatements, showValue);
}

function callRedis(session: DebugSession, words: string[]): void {
  session.isStepping = true;
  runAside(session, () => () => session.runner.command(words, false));
  session.isStepping = false;
}

function setLongestLine({ console }: DebugSession, args: string[]): void {
  if (args.length === 1) {
    const length = toInteger(args[0], 0);
    console.longestLine = length === 0 ? 0 : Math.max(length, SHORTEST_LINE_LIMIT);
    console.hasHintedAtTrimming = true;
  }
  const { longestLine } = console;
  console.log(`<value> replies are ${longestLine === 0 ? 'unlimited' : `truncated at ${longestLine} bytes`}.`);
}

function help({ console }: DebugSession): void {
  console.log('Lua debugger commands:');
  for (const { name, syntax = '', summary } of COMMANDS) {
    console.log(`${`[${name[0]}]${name.slice(1)} ${syntax}`.padEnd(26)}${summary}`);
  }
  console.log('In a script, redis.debug(...) prints values here, and redis.breakpoint() stops at the next line.');
}

const COMMANDS: readonly DebuggerCommand[] = [
  { name: 'help', summary: 'Shows this list.', run: help },
  { name: 'step', summary: 'Runs one line.', run: step },
  { name: 'next', summary: 'The same as step.', run: step },
  { name: 'continue', summary: 'Runs to the next breakpoint.', run: () => 'proceed' },
  {
    name: 'list',
    syntax: '[line] [context]',
    summary: 'Shows the source around a line, by default the current one.',
    run: (session, [line, context]) =>
      list(session, Math.max(toInteger(line, 0), 0) || session.line, toInteger(context, DEFAULT_CONTEXT_LINES)),
  },
  { name: 'whole', summary: 'Shows all of the source.', run: (session) => list(session, 1, Number.POSITIVE_INFINITY) },
  { name: 'print', syntax: '[name]', summary: 'Shows a local variable, KEYS or ARGV; or all the locals.', run: print },
  {
    name: 'break',
    syntax: '[line | -line | 0]',
    summary: 'Lists the breakpoints, adds one, removes one, or removes all.',
    run: setBreakpoints,
  },
  { name: 'trace', summary: 'Shows the calls that led here.', run: trace },
  { name: 'eval', syntax: 'code', summary: "Runs Lua, which does not see the script's locals.", run: evaluate },
  { name: 'redis', syntax: 'command', summary: 'Runs a Redis command.', run: callRedis },
  { name: 'maxlen', syntax: '[length]', summary: 'Sets where values are cut off; 0 is nowhere.', run: setLongestLine },
  { name: 'abort', summary: 'Ends the script. Under SYNC, what it has written stays.', run: () => 'abort' },
];

export function runDebuggerCommand(session: DebugSession, [word, ...args]: string[]): Verdict {
  const given = word!.toLowerCase();
  const command = COMMANDS.find(({ name }) => given === name || given === name[0]);
  if (command !== undefined && !(command.run === callRedis && args.length === 0)) return command.run(session, args);
  session.console.log('<error> Unknown Redis Lua debugger command or wrong number of arguments.');
}
