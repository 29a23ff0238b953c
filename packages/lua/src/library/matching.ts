/** `string.find`, `match`, `gmatch` and `gsub`. */
import { ArgumentError, ScriptError } from '../errors.ts';
import { isDigit, toText } from '../numbers.ts';
import { index } from '../operators.ts';
import type { Runtime, Steps } from '../runtime.ts';
import { LuaTable } from '../table.ts';
import { first, isTruthy, type LuaFunction, NO_VALUES, type Results, typeName } from '../values.ts';
import { type Arguments, intAt, longAt, stringAt } from './arguments.ts';
import { type Library, suspending } from './natives.ts';
import { ByteSets, Pattern } from './pattern.ts';
import { TextBuilder } from './text-builder.ts';

const MOST_CACHED_PATTERNS = 256;
const LONGEST_CACHED_PATTERN = 256;
/** Lua looks for these only up to a NUL. */
const HAS_SPECIALS = /^[^\0]*?[$%(*+\-.?[^]/;

/** Turns a position that may count from the end into one that counts from the start, 1 being the first. */
export function fromStart(position: number, length: number): number {
  return position >= 0 ? position : Math.max(length + position + 1, 0);
}

function startOf(args: Arguments, subject: string): number {
  return Math.min(Math.max(fromStart(longAt(args, 2, 1), subject.length) - 1, 0), subject.length);
}

function capturesOf(pattern: Pattern, subject: string): Results {
  return pattern.captureCount <= 1 ? pattern.capture(subject, 0) : pattern.capturesAfter(subject, []);
}

/** Adds a replacement in which `%1` stands for a capture. */
function expand(result: TextBuilder, template: string, pattern: Pattern, subject: string): void {
  let done = 0;
  for (let at = template.indexOf('%'); at >= 0; at = template.indexOf('%', done)) {
    const character = template[at + 1] ?? '\0';
    result.add(template.slice(done, at));
    if (character === '0') result.add(subject.slice(pattern.start, pattern.end));
    else if (isDigit(character.charCodeAt(0))) result.add(`${pattern.capture(subject, Number(character) - 1)}`);
    else result.add(character);
    done = at + 2;
  }
  result.add(template.slice(done));
}

function* substitute(
  runtime: Runtime,
  subject: string,
  pattern: Pattern,
  replacement: string | LuaTable | LuaFunction,
  limit: number,
): Steps {
  const result = new TextBuilder(runtime.memory);
  let copied = 0;
  let count = 0;
  for (let from = 0; count < limit && pattern.search(subject, from); ) {
    // A replacement function may use the same pattern.
    const { start, end } = pattern;
    result.add(subject.slice(copied, start));
    if (typeof replacement === 'string') expand(result, replacement, pattern, subject);
    else {
      const head = pattern.capture(subject, 0);
      let outcome: Results | null;
      if (replacement instanceof LuaTable) outcome = index(runtime, replacement, head, undefined);
      else if (pattern.captureCount <= 1) outcome = runtime.call(replacement, head);
      else outcome = runtime.call(replacement, ...pattern.capturesAfter(subject, []));
      const value = first(outcome === null ? yield : outcome);
      const text = isTruthy(value) ? toText(value) : subject.slice(start, end);
      if (text === undefined) throw new ScriptError(`invalid replacement value (a ${typeName(value)})`);
      result.add(text);
    }
    count++;
    copied = end;
    from = end > start ? end : end + 1;
    if (pattern.isAnchored) break;
  }
  result.add(subject.slice(copied));
  return [result.finish(), count];
}

export function matchingLibrary(runtime: Runtime): Library {
  const sets = new ByteSets();
  const cache = new Map<string, Pattern>();

  function patternOf(source: string): Pattern {
    let pattern = cache.get(source);
    if (pattern === undefined) {
      runtime.memory.reserve(source.length * 200);
      pattern = new Pattern(source, sets);
      if (cache.size === MOST_CACHED_PATTERNS) cache.clear();
      if (source.length <= LONGEST_CACHED_PATTERN) cache.set(source, pattern);
    }
    return pattern;
  }

  const gmatch: LuaFunction = (...args) => {
    const subject = stringAt(args, 0);
    const source = stringAt(args, 1);
    // Here a leading `^` is an ordinary character.
    const pattern = patternOf(source[0] === '^' ? `%${source}` : source);
    let from = 0;
    return () => {
      if (!pattern.search(subject, from)) return NO_VALUES;
      from = Math.max(pattern.end, pattern.start + 1);
      return capturesOf(pattern, subject);
    };
  };

  return {
    gmatch,
    gfind: gmatch,
    find(...args) {
      const subject = stringAt(args, 0);
      const source = stringAt(args, 1);
      const from = startOf(args, subject);
      if (isTruthy(args[3]) || !HAS_SPECIALS.test(source)) {
        const at = subject.indexOf(source, from);
        return at < 0 ? undefined : [at + 1, at + source.length];
      }
      const pattern = patternOf(source);
      return pattern.search(subject, from)
        ? pattern.capturesAfter(subject, [pattern.start + 1, pattern.end])
        : undefined;
    },
    match(...args) {
      const subject = stringAt(args, 0);
      const pattern = patternOf(stringAt(args, 1));
      return pattern.search(subject, startOf(args, subject)) ? capturesOf(pattern, subject) : undefined;
    },
    gsub: suspending(runtime, (...args) => {
      const subject = stringAt(args, 0);
      const pattern = patternOf(stringAt(args, 1));
      const limit = intAt(args, 3, subject.length + 1);
      const given = args[2];
      const replacement = given instanceof LuaTable || typeof given === 'function' ? given : toText(given);
      if (replacement === undefined) throw new ArgumentError(2, 'string/function/table expected');
      return runtime.runSteps(substitute(runtime, subject, pattern, replacement, limit));
    }),
  };
}
