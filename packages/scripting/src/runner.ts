/** Runs one script at a time: its commands, its pauses, and its reply. */
import { Slice } from '@cinnabar/bytes';
import {
  Audience,
  afterIo,
  type Call,
  type Command,
  type Ending,
  GatePlace,
  type Kernel,
  ReplyError,
  type SelectedDatabase,
  Suspended,
  stopwatchMs,
} from '@cinnabar/kernel';
import {
  displayText,
  first,
  Lua,
  LuaError,
  LuaTable,
  type LuaValue,
  NO_VALUES,
  type Outcome,
  Thread,
} from '@cinnabar/lua';
import type { DebugSession } from './debugger/session.ts';
import { errorTable, errorTextOf, isCounted, lineOf } from './error-table.ts';
import { ELEMENT_BYTES, LuaReply } from './lua-reply.ts';
import { busyReplyThreshold } from './parameters.ts';
import { RecentTexts } from './recent-texts.ts';
import { createGlobals, type Globals } from './redis-api.ts';
import { type KnownKey, type Request, RequestBuilder } from './request-builder.ts';
import type { Script } from './script.ts';
import { writeError, writeResult } from './write-result.ts';

/** Once a script is overdue, it runs this long between turns of the event loop. */
const SLICE_MS = 2;
/** What a command counts as, in the operations by which Lua meters a script. */
const COMMAND_FUEL = 100;
/** One that is not constant-time may take milliseconds, and a loop of them must still reach BUSY soon. */
const SLOW_COMMAND_FUEL = 1000;
const LARGE_REQUEST_BYTES = 2 ** 15;
const NO_BYTES = new Slice().view;

/** A script cannot be left half done, so once it has written, nothing that would refuse a write is asked again. */
const WAIVED_AFTER_WRITE =
  (1 << GatePlace.Eviction) |
  (1 << GatePlace.DiskError) |
  (1 << GatePlace.Standing) |
  (1 << GatePlace.ReplicaCount) |
  (1 << GatePlace.ReadOnlyReplica);

const UNKNOWN_COMMAND = new ReplyError('ERR Unknown Redis command called from script');
const WRONG_ARITY = new ReplyError('ERR Wrong number of args calling Redis command from script');
const NOT_FOR_SCRIPTS = new ReplyError('ERR This Redis command is not allowed from script');
const NO_WRITES = new ReplyError('ERR Write commands are not allowed from read-only scripts.');

export function busyError({ kind }: Script): ReplyError {
  return new ReplyError(`BUSY Redis is busy running a script. You can only call ${killerOf(kind)} or SHUTDOWN NOSAVE.`);
}

function killerOf(kind: Script['kind']): string {
  return kind === 'eval' ? 'SCRIPT KILL' : 'FUNCTION KILL';
}

/** A fault of the server that came up inside a script, wrapped so that Lua cannot take it for one of its own. */
class CommandFault extends Error {}

export class Runner {
  readonly kernel: Kernel;
  readonly lua: Lua;
  readonly globals: Globals;
  readonly thread = new Thread();
  readonly replies: LuaReply;
  /** The script that is running. The fields below describe it. */
  script: Script | undefined = undefined;
  call!: Call;
  /** The frame of its commands. */
  nested!: Call;
  hasWritten = false;
  isKilled = false;
  session: DebugSession | undefined = undefined;
  /** DEBUG SET-DISABLE-DENY-SCRIPTS. */
  allowsAnyCommand = false;
  /** How long Lua may run before it is paused; 0 is for ever. */
  limitMs = 0;

  private readonly requests: RequestBuilder;
  private readonly texts = new RecentTexts();
  private readonly firstKey: KnownKey = { text: undefined, bytes: new Slice() };
  private isReadOnly = false;
  private callersDatabase!: SelectedDatabase;
  /** Read when Lua first asks whether to pause, which a short script never does. */
  private startedMs = 0;
  private pausedMs = 0;
  /** A command of the script that has itself been suspended. */
  private awaited: Suspended | undefined = undefined;
  private thresholdMs = 0;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.requests = new RequestBuilder(kernel);
    this.lua = new Lua({
      shouldPause: () => this.shouldPause(),
      shouldPauseAtLine: (line) => this.session!.shouldStopAt(line),
    });
    this.replies = new LuaReply(this.lua.runtime.memory, this.texts);
    this.globals = createGlobals(this);
    kernel.config.watch(busyReplyThreshold, (ms) => (this.thresholdMs = ms));
  }

  get elapsedMs(): number {
    return this.startedMs === 0 ? 0 : stopwatchMs() - this.startedMs;
  }

  /** Starts timing Lua afresh. */
  setLimit(limitMs: number): void {
    this.limitMs = limitMs;
    this.startedMs = this.pausedMs = 0;
  }

  /** The keys and then the other arguments follow the first three words of the call. */
  run(call: Call, script: Script, keyCount: number, isReadOnly: boolean, session?: DebugSession): Ending {
    const { lua, globals } = this;
    this.begin(call, script, isReadOnly, session);
    let outcome: Outcome;
    try {
      if (call.args.frameEnd - call.args.frameStart > LARGE_REQUEST_BYTES) this.reserveForWords(call);
      const keys = this.listOfWords(call, 3, 3 + keyCount);
      const rest = this.listOfWords(call, 3 + keyCount, call.args.count);
      if (keyCount > 0) this.noteFirstKey(keys.items[0] as string, call.args.at(3));
      if (script.kind === 'eval') {
        lua.runtime.globals = globals.ofScripts;
        globals.setArguments(keys, rest);
        outcome = lua.run(this.thread, script.main);
      } else {
        lua.runtime.globals = globals.ofFunctions;
        outcome = lua.run(this.thread, script.main, keys, rest);
      }
    } catch (thrown) {
      return this.fail(thrown);
    }
    return this.settle(outcome);
  }

  /** Carries on after a pause. */
  resume(): Ending {
    if (this.isKilled) {
      const message = `Script killed by user with ${killerOf(this.script!.kind)}...`;
      this.kernel.log.notice(message);
      return this.abort(message);
    }
    let outcome: Outcome;
    try {
      outcome = this.lua.runtime.resume(this.thread, NO_VALUES);
    } catch (thrown) {
      return this.fail(thrown);
    }
    return this.settle(outcome);
  }

  /** Ends a paused script with an error that no `pcall` sees. */
  abort(message: string): void {
    const site = this.thread.frameAt(1)?.site;
    this.thread.clear();
    this.fail(new LuaError(errorTable(`ERR ${message}`)).placeAt(site));
  }

  /** Puts `words` in the frame of the script's commands. */
  prepare(words: readonly LuaValue[]): Request {
    const line = this.script!.salt + (this.lua.runtime.site?.id ?? 0);
    return this.requests.build(line, words, this.firstKey, this.nested.args);
  }

  /** `redis.call` if `raises`, and otherwise `redis.pcall`. */
  command(words: readonly LuaValue[], raises: boolean): Outcome {
    const request = this.prepare(words);
    this.lua.runtime.fuel -= request.command?.isBrief ? COMMAND_FUEL : SLOW_COMMAND_FUEL;
    try {
      this.awaited = this.session === undefined ? this.dispatch(request) : this.session.dispatch(request);
    } catch (cause) {
      throw new CommandFault(`A script's ${request.command?.name} failed: ${cause}`, { cause });
    }
    return this.awaited === undefined ? this.takeReply(raises) : this.awaitReply(raises);
  }

  dispatch({ command, isBarred }: Request): Suspended | undefined {
    const { nested } = this;
    const { dispatcher } = this.kernel;
    const refusal = command === undefined ? UNKNOWN_COMMAND : this.refusalOf(command, isBarred);
    if (refusal !== undefined) {
      if (command !== undefined) command.rejectedCalls++;
      dispatcher.executor.replyError(nested, refusal);
      return undefined;
    }
    if (dispatcher.admit(nested, command) !== undefined) return undefined;
    if (nested.command.isWrite) {
      this.hasWritten = true;
      nested.waivedGates = WAIVED_AFTER_WRITE;
    }
    return dispatcher.executor.execute(nested, nested.command.run) as Suspended | undefined;
  }

  private refusalOf(command: Command, isBarred: boolean): ReplyError | undefined {
    if (!command.accepts(this.nested.args.count)) return WRONG_ARITY;
    if (isBarred && !this.allowsAnyCommand) return NOT_FOR_SCRIPTS;
    return this.isReadOnly && (command.isWrite || command.has('may_replicate')) ? NO_WRITES : undefined;
  }

  private takeReply(raises: boolean): LuaValue {
    return raises ? this.replies.takeOrRaise() : this.replies.take();
  }

  private awaitReply(raises: boolean): null {
    const { runtime } = this.lua;
    runtime.pause();
    return runtime.hold(() => this.takeReply(raises));
  }

  private begin(call: Call, script: Script, isReadOnly: boolean, session: DebugSession | undefined): void {
    if (this.script !== undefined) throw NOT_FOR_SCRIPTS;
    if (script.flags !== undefined) checkFlags(call, script, isReadOnly);
    const nested = call.nested('script', this.replies);
    nested.waivedGates = script.allowsOom ? 1 << GatePlace.Eviction : 0;
    nested.mayCrossSlots = script.mayCrossSlots;
    nested.scriptMicros = 0;
    this.call = call;
    this.nested = nested;
    this.script = script;
    this.session = session;
    this.isReadOnly = isReadOnly || script.isReadOnly;
    this.hasWritten = this.isKilled = false;
    this.callersDatabase = call.client.db;
    this.replies.protocol = 2;
    this.setLimit(session === undefined ? this.thresholdMs : SLICE_MS);
  }

  /** Throws a `LuaError` if the heap has no room for the keys and arguments as strings. */
  private reserveForWords({ args }: Call): void {
    const { runtime } = this.lua;
    let bytes = 0;
    for (let i = 3; i < args.count; i++) bytes += args.at(i).length + ELEMENT_BYTES;
    runtime.reset();
    runtime.memory.reserve(bytes);
  }

  private listOfWords({ args }: Call, from: number, to: number): LuaTable {
    const words = new Array<LuaValue>(to - from);
    for (let i = from; i < to; i++) words[i - from] = this.texts.textOf(args.at(i));
    return LuaTable.sequence(words);
  }

  private noteFirstKey(text: string, { view, start, length, knownHash }: Slice): void {
    this.firstKey.text = text;
    this.firstKey.bytes.set(view, start, length).knownHash = knownHash;
  }

  private forgetFirstKey(): void {
    this.firstKey.text = undefined;
    this.firstKey.bytes.view = NO_BYTES;
  }

  private end(): void {
    const { call, nested, globals } = this;
    call.client.db = this.callersDatabase;
    // EXEC uses the same frame.
    nested.waivedGates = 0;
    nested.audience = Audience.All;
    if (nested.args.frameEnd > LARGE_REQUEST_BYTES) nested.args.release();
    this.forgetFirstKey();
    globals.setArguments(false, false);
    this.script = this.session = undefined;
  }

  private settle(outcome: Outcome): Ending {
    if (outcome === null) return this.suspend();
    this.session?.beforeReply();
    this.end();
    writeResult(this.call, first(outcome), this.replies.protocol);
  }

  private suspend(): Ending {
    const { awaited, session, script } = this;
    this.awaited = undefined;
    // The request is about to move.
    this.forgetFirstKey();
    if (awaited !== undefined) return awaited.andThen(() => this.resume());
    if (session !== undefined) return session.onPause();
    if (this.pausedMs === 0) {
      this.kernel.log.warning(
        `Slow script detected: still in execution after ${Math.floor(this.elapsedMs)} milliseconds. ` +
          `You can try killing the script using the ${killerOf(script!.kind)} command. Script name is: ${script!.name}.`,
      );
    }
    this.pausedMs = stopwatchMs();
    return new Suspended(new Promise<void>(afterIo), () => this.resume(), busyError(script!));
  }

  private shouldPause(): boolean {
    const nowMs = stopwatchMs();
    this.startedMs ||= nowMs;
    return this.limitMs > 0 && nowMs - this.startedMs >= this.limitMs && nowMs - this.pausedMs >= SLICE_MS;
  }

  private fail(thrown: unknown): void {
    if (!(thrown instanceof LuaError)) throw thrown;
    const { value, site = this.lua.runtime.site } = thrown;
    const { name } = this.script!;
    const place = site === undefined ? '' : ` script: ${name}, on ${site.chunk.name}:${site.line}.`;
    this.session?.beforeReply();
    this.end();
    writeError(this.call, describeError(value) + place, value instanceof LuaTable && isCounted(value));
  }
}

/** The error reply for what a script raised. */
export function describeError(value: LuaValue): string {
  return value instanceof LuaTable ? errorTextOf(value) : `ERR ${lineOf(displayText(value))}`;
}

/** What the gates, which have judged the script by its `commandFlags`, cannot know. */
function checkFlags({ kernel }: Call, script: Script, isReadOnly: boolean): void {
  if (script.flags?.includes('no-cluster') && kernel.mode === 'cluster') {
    throw new ReplyError("ERR Can not run script on cluster, 'no-cluster' flag is set.");
  }
  if (isReadOnly && !script.isReadOnly) {
    throw new ReplyError('ERR Can not execute a script with write flag using *_ro command.');
  }
}
