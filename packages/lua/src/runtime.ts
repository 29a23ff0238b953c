/**
 * Runs compiled code, and suspends and resumes it.
 *
 * A Lua function is a plain JavaScript function. To suspend, it saves its variables in a frame and returns null; its
 * caller sees the null and does the same, until the whole stack has moved to the heap. Later `drive` resumes the frames
 * one at a time, innermost first. Code that is never suspended pays one comparison a call.
 *
 * That one mechanism serves coroutines, a host that interrupts or steps a script, error levels, and recursion deeper
 * than JavaScript's stack, which is thereby never close to full when a script calls its host.
 */
import { asMessage, LuaError, NO_MEMORY_MESSAGE, positionOf, ScriptError } from './errors.ts';
import { MemoryGuard } from './memory.ts';
import type { Site } from './site.ts';
import { LuaTable } from './table.ts';
import { type Frame, LuaFrame, type Thread } from './thread.ts';
import { type LuaFunction, type LuaValue, NO_VALUES, type Outcome, type Results } from './values.ts';

/** Calls that may be on the JavaScript stack at once. The largest frame takes about 2 kB of its 1 MB. */
const STACK_ROOM = 200;
const MAX_CALL_DEPTH = 20_000;
const MAX_NESTED_COROUTINES = 200;
/** Roughly, operations between two looks at the clock and the heap. */
const FUEL = 100_000;

/** Why the stack is being unwound. */
const enum Signal {
  /** To make room on the JavaScript stack. */
  Deepen,
  /** The same, once the depth has been found acceptable. */
  Continue,
  /** The host asked for it, between two operations. */
  Pause,
  /** A native function is waiting for the host. */
  Await,
  Yield,
  /** To raise an error that names the position of a caller. */
  Blame,
}

export interface Host {
  /** Asked every fraction of a millisecond while a script runs. */
  shouldPause(): boolean;
  /** Asked before each line of code that was compiled for stepping. */
  shouldPauseAtLine(line: number): boolean;
}

/** A native function that calls Lua code. It yields when a call returned null, and is then sent the call's results. */
export type Steps = Generator<void, Results, Results>;

export class Runtime {
  /** The call or operation under way; undefined while a native function is calling another. */
  site: Site | undefined = undefined;
  /** How many more calls fit on the JavaScript stack. A caller sets it; the callee checks it. */
  room = STACK_ROOM;
  fuel = FUEL;
  globals = new LuaTable();
  readonly stringMethods = new LuaTable();
  readonly stringMetatable = LuaTable.of({ __index: this.stringMethods });
  /** The native functions, and whether each can be suspended. */
  readonly natives = new Map<LuaFunction, boolean>();
  readonly memory: MemoryGuard;
  /** The coroutine that is running, if any. */
  coroutine: Thread | undefined = undefined;

  readonly #host: Host;
  /** The frames saved by the unwinding that is under way, innermost first. */
  readonly #unwound: Frame[] = [];
  #signal = Signal.Pause;
  #yielded = NO_VALUES;
  #blame = { message: '', level: 0 };
  #nestedCoroutines = 0;

  constructor(host: Host, memoryLimit?: number) {
    this.#host = host;
    this.memory = new MemoryGuard(memoryLimit);
  }

  /** Forgets the last run. `run` does so itself; a host need only if it reserves memory before that. */
  reset(): void {
    this.room = STACK_ROOM;
    this.site = undefined;
    this.memory.beginRun();
  }

  /** Calls `fn`. Gives its results, or null if it was paused, in which case `thread` holds its frames. */
  run(thread: Thread, fn: LuaFunction, ...args: LuaValue[]): Outcome {
    this.reset();
    let outcome: Outcome;
    try {
      outcome = fn(...args);
    } catch (thrown) {
      throw this.caught(thrown);
    }
    return outcome === null ? this.#drive(thread, null) : outcome;
  }

  /** Carries on after a pause. `results` are for the native function that asked for it, if one did. */
  resume(thread: Thread, results: Results): Outcome {
    return this.#drive(thread, results);
  }

  /** What a `catch` in a native function has caught, as a Lua error. Throws anything that is not the script's fault. */
  caught(thrown: unknown): LuaError {
    if (thrown instanceof LuaError) return thrown.placeAt(this.site);
    if (!(thrown instanceof RangeError)) throw thrown;
    const isStack = thrown.message.includes('call stack');
    return (isStack ? new ScriptError('stack overflow') : new LuaError(NO_MEMORY_MESSAGE)).placeAt(this.site);
  }

  /** A call from a native function, which must `hold` its own place if the outcome is null. */
  call(fn: LuaFunction, ...args: LuaValue[]): Outcome {
    const { room, site } = this;
    if (room < 0) return this.#callLater(fn, args);
    this.room = room - 2 - (args.length >> 5);
    this.site = undefined;
    const outcome = fn(...args);
    this.room = room;
    this.site = site;
    return outcome;
  }

  /** Saves the place of a native function whose call was suspended. */
  hold(resume: (results: Results) => Outcome, recover?: (error: LuaError) => Outcome): null {
    this.#unwound.push({ site: this.site, isNative: true, resume, recover });
    return null;
  }

  runSteps(steps: Steps, results?: Results): Outcome {
    const step = steps.next(results);
    return step.done ? step.value : this.hold((later) => this.runSteps(steps, later));
  }

  /** For a native function to return: hands control back to the host. */
  pause(): null {
    this.#signal = Signal.Await;
    return null;
  }

  /** For a native function to return: raises `message` with the position of the caller `level` calls up. */
  blame(message: string, level: number): null {
    this.#signal = Signal.Blame;
    this.#blame = { message, level };
    return null;
  }

  yield(values: readonly LuaValue[]): null {
    if (this.coroutine === undefined) throw cannotYield();
    this.#signal = Signal.Yield;
    this.#yielded = values;
    return null;
  }

  /** Runs `coroutine` until it yields, returns or fails, and gives what `finish` makes of that. */
  enter(coroutine: Thread, input: Results, finish: (end: Results | LuaError) => Results): Outcome {
    if (this.#nestedCoroutines >= MAX_NESTED_COROUTINES) return finish(new LuaError('C stack overflow'));
    const { coroutine: resumer, site } = this;
    let end: Outcome | LuaError;
    coroutine.status = 'active';
    this.coroutine = coroutine;
    this.#nestedCoroutines++;
    try {
      end = this.#drive(coroutine, input);
    } catch (thrown) {
      end = this.caught(thrown);
    } finally {
      this.#nestedCoroutines--;
      this.coroutine = resumer;
    }
    this.site = site;
    if (end === null && this.#signal !== Signal.Yield)
      return this.hold((later) => this.enter(coroutine, later, finish));
    coroutine.status = end === null ? 'suspended' : 'dead';
    return finish(end === null ? this.#yielded : end);
  }

  /** Compiled code calls this when it is out of fuel or room. True means that it must suspend. */
  poll(site: Site, room: number): boolean {
    if (room < 0) {
      this.#signal = Signal.Deepen;
      return true;
    }
    this.fuel = FUEL;
    this.site = site;
    this.memory.check(0);
    this.#signal = Signal.Pause;
    return this.#host.shouldPause();
  }

  /** Code compiled for stepping calls this before each line. True means that it must suspend. */
  step(site: Site): boolean {
    this.#signal = Signal.Pause;
    return this.#host.shouldPauseAtLine(site.line);
  }

  /** Compiled code calls this to suspend, and puts its variables in the array. */
  save(site: Site): unknown[] {
    const frame = new LuaFrame(site);
    this.#unwound.push(frame);
    return frame.saved;
  }

  #callLater(fn: LuaFunction, args: LuaValue[]): null {
    this.#signal = Signal.Deepen;
    return this.hold(() => this.call(fn, ...args));
  }

  /** Resumes the frames of `thread` until none is left or it is suspended. A null `input` means that it just was. */
  #drive(thread: Thread, input: Outcome): Outcome {
    const isMain = this.coroutine === undefined;
    const room = isMain ? STACK_ROOM : this.room;
    let outcome = input;
    let error: LuaError | undefined;
    for (;;) {
      if (outcome === null) {
        while (this.#unwound.length > 0) thread.push(this.#unwound.pop()!);
        error = this.#errorAfterUnwinding(thread);
        if (error === undefined && !(isMain && this.#signal === Signal.Continue)) return null;
        outcome = NO_VALUES;
      }
      const frame = thread.pop();
      if (frame === undefined) break;
      this.room = room;
      this.site = frame.site;
      try {
        if (error === undefined) outcome = frame.resume(outcome);
        else if (frame.recover !== undefined) {
          outcome = frame.recover(error);
          error = undefined;
        }
      } catch (thrown) {
        error = this.caught(thrown);
      }
    }
    if (error !== undefined) throw error;
    return outcome;
  }

  #errorAfterUnwinding(thread: Thread): LuaError | undefined {
    switch (this.#signal) {
      case Signal.Deepen:
      case Signal.Pause:
        if (this.#signal === Signal.Deepen) this.#signal = Signal.Continue;
        return thread.depth > MAX_CALL_DEPTH ? new ScriptError('stack overflow').placeAt(this.site) : undefined;
      case Signal.Yield:
        return thread.canYield ? undefined : cannotYield().placeAt(this.site);
      case Signal.Blame: {
        const frame = thread.frameAt(this.#blame.level);
        const position = frame === undefined || frame.isNative ? '' : positionOf(frame.site);
        return new LuaError(position + asMessage(this.#blame.message)).placeAt(this.site);
      }
      default:
        return undefined;
    }
  }
}

function cannotYield(): LuaError {
  return new LuaError('attempt to yield across metamethod/C-call boundary');
}
