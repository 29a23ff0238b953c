import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { decodeUtf8, Glob, Slice } from '@cinnabar/bytes';
import { dir } from './dir.ts';
import { ConfigError } from './errors.ts';
import type { Parameter } from './parameter.ts';
import { formatValue, parseValue } from './values.ts';

type Values = Map<Parameter<unknown>, unknown>;

/** A promise only if some watcher is asynchronous, so that most changes finish within the command that makes them. */
type Completion = Promise<void> | undefined;

interface Watcher {
  readonly parameters: readonly Parameter<unknown>[];
  readonly apply: (changed: Parameter<unknown>) => unknown;
}

/** Words the error of a change that was refused because of `parameter`. */
type Blame = (parameter: Parameter<unknown>, error: ConfigError) => ConfigError;

/**
 * One server's settings.
 *
 * A change is all or nothing: every new value is stored, then the watchers run in the order they were added. If one
 * refuses, the old values return and the watchers that ran are run again. The caller must let an asynchronous change
 * settle before it starts another.
 */
export class Config {
  /** The absolute path of the file that the settings came from, which CONFIG REWRITE updates. */
  file: string | undefined;

  readonly #values: Values = new Map();
  readonly #byName = new Map<string, Parameter<unknown>>();
  readonly #sources = new Map<Parameter<unknown>, () => unknown>();
  readonly #watchers: Watcher[] = [];
  readonly #followers: [parameter: Parameter<unknown>, follow: () => void][] = [];

  constructor(parameters: readonly Parameter<unknown>[]) {
    for (const parameter of new Set([dir, ...parameters])) {
      this.#values.set(parameter, parameter.default);
      for (const name of [parameter.name, ...(parameter.aliases ?? [])]) {
        if (this.#byName.has(name)) throw new Error(`Two parameters are named ${name}`);
        this.#byName.set(name, parameter);
      }
    }
  }

  get parameters(): Parameter<unknown>[] {
    return [...this.#values.keys()];
  }

  /** Finds a parameter by its name or an old one, in any letter case. */
  find(name: string): Parameter<unknown> | undefined {
    return this.#byName.get(name.toLowerCase());
  }

  /** Costs a map lookup. A hot path keeps its own copy of the value, with `watch`. */
  get<T>(parameter: Parameter<T>): T {
    if (!this.#values.has(parameter)) throw new Error(`The parameter ${parameter.name} is not registered`);
    const source = this.#sources.get(parameter);
    return (source ? source() : this.#values.get(parameter)) as T;
  }

  /** From now on `source` gives the value: for a `fileOnly` setting that mirrors a feature's state, such as its users. */
  derive<T>(parameter: Parameter<T>, source: () => NoInfer<T>): void {
    this.#sources.set(parameter, source);
  }

  /** Makes a path absolute, taking a relative one to be inside `dir`. */
  resolvePath(path: string): string {
    return resolve(this.get(dir), path);
  }

  /**
   * Calls `apply` now, and after each change. It may return a promise, and may refuse a change by throwing or
   * rejecting with a `ConfigError`. Returns what the first call returns.
   */
  watch<T, Result>(parameter: Parameter<T>, apply: (value: T) => Result): Result {
    return this.watchAll([parameter], () => apply(this.get(parameter)));
  }

  /** Like `watch`, for settings that are applied together: a change to several of them calls `apply` once. */
  watchAll<Result>(parameters: readonly Parameter<unknown>[], apply: () => Result): Result {
    this.onChange(parameters, () => apply());
    return apply();
  }

  /** Like `watchAll`, without the first call. `apply` is told the first of `parameters` that changed. */
  onChange(parameters: readonly Parameter<unknown>[], apply: Watcher['apply']): void {
    this.#watchers.push({ parameters, apply });
  }

  /** Calls `follow` once a change can no longer be rolled back: for what the old value would not undo. It cannot refuse. */
  afterChange(parameter: Parameter<unknown>, follow: () => void): void {
    this.#followers.push([parameter, follow]);
  }

  /** Changes a value from code. The value is trusted, and the parameter may be immutable; watchers may still refuse. */
  set<T>(parameter: Parameter<T>, value: NoInfer<T>): Completion {
    return runEagerly(this.#change(new Map([[parameter, value]]), (_, error) => error));
  }

  /** CONFIG GET: the settings that match any of the patterns, by name. Patterns and values are byte strings. */
  getByPattern(patterns: readonly string[]): Map<string, string> {
    const found = new Map<string, string>();
    const add = (name: string, parameter: Parameter<unknown> | undefined) => {
      if (parameter && !parameter.fileOnly) found.set(name, formatValue(parameter, this.get(parameter)));
    };
    for (const pattern of patterns) {
      if (!/[*?[]/.test(pattern)) {
        add(pattern, this.find(pattern));
        continue;
      }
      const glob = new Glob(Slice.fromText(pattern), true);
      for (const [name, parameter] of this.#byName) {
        if (!parameter.hidden && glob.matches(Slice.fromText(name))) add(name, parameter);
      }
    }
    return found;
  }

  /** CONFIG SET. Names and values are byte strings. A refusal is a `ConfigError` with Redis's message. */
  setByName(pairs: readonly (readonly [name: string, value: string])[], { allowProtected = false } = {}): Completion {
    const texts = new Map<Parameter<unknown>, string>();
    for (const [name, text] of pairs) {
      const parameter = this.find(name);
      if (!parameter || parameter.fileOnly) {
        throw new ConfigError(`Unknown option or number of arguments for CONFIG SET - '${decodeUtf8(name)}'`);
      }
      if (parameter.immutable) throw setFailed(name, "can't set immutable config");
      if (parameter.protected && !allowProtected) throw setFailed(name, "can't set protected config");
      if (texts.has(parameter)) throw setFailed(name, 'duplicate parameter');
      texts.set(parameter, text);
    }

    const blame: Blame = (parameter, error) => setFailed(parameter.name, error.message);
    const values: Values = new Map();
    for (const [parameter, text] of texts) {
      try {
        values.set(parameter, parseValue(parameter, [text], this.get(parameter)));
      } catch (error) {
        throw error instanceof ConfigError ? blame(parameter, error) : error;
      }
    }
    return runEagerly(this.#change(values, blame));
  }

  /** Yields each watcher's result, to be awaited if it is a promise. */
  *#change(values: Values, blame: Blame): Generator<unknown, void> {
    const previous: Values = new Map();
    for (const [parameter, value] of values) {
      const current = this.get(parameter);
      if (!parameter.volatile && isDeepStrictEqual(value, current)) continue;
      previous.set(parameter, current);
      this.#values.set(parameter, value);
    }

    const started: (() => unknown)[] = [];
    for (const watcher of [...this.#watchers]) {
      const cause = watcher.parameters.find((parameter) => previous.has(parameter));
      if (!cause) continue;
      const apply = () => watcher.apply(cause);
      started.push(apply);
      try {
        yield apply();
      } catch (error) {
        const failures = yield* this.#rollBack(previous, started);
        if (!(error instanceof ConfigError)) throw error;
        throw blame(cause, new ConfigError([error.message, ...failures].join(' ')));
      }
    }
    for (const [parameter, follow] of this.#followers) if (previous.has(parameter)) follow();
  }

  /** Returns a sentence for each watcher that cannot go back, as when another process has taken the old port. */
  *#rollBack(previous: Values, watchers: readonly (() => unknown)[]): Generator<unknown, string[]> {
    for (const [parameter, value] of previous) this.#values.set(parameter, value);
    const failures: string[] = [];
    for (const apply of watchers) {
      try {
        yield apply();
      } catch (error) {
        if (!(error instanceof ConfigError)) throw error;
        failures.push(`(Restoring the previous value failed too: ${error.message})`);
      }
    }
    return failures;
  }
}

function setFailed(name: string, reason: string): ConfigError {
  return new ConfigError(`CONFIG SET failed (possibly related to argument '${name}') - ${reason}`);
}

/** Runs `steps` as an async function would, except that it stays synchronous until a step yields a promise. */
function runEagerly(steps: Generator<unknown, void>, first = steps.next()): Completion {
  for (let step = first; !step.done; step = steps.next()) {
    if (step.value instanceof Promise) {
      return step.value.then(
        () => runEagerly(steps),
        (error) => runEagerly(steps, steps.throw(error)),
      );
    }
  }
  return undefined;
}
