/** One run of a script under the debugger. The script has its server to itself throughout, even while it is stopped. */
import { afterIo, type Call, type Command, type Ending, Suspended, stopwatchMs } from '@cinnabar/kernel';
import type { LuaValue } from '@cinnabar/lua';
import { busyReplyThreshold } from '../parameters.ts';
import type { Request } from '../request-builder.ts';
import type { Runner } from '../runner.ts';
import { runDebuggerCommand } from './commands.ts';
import type { DebugConsole } from './console.ts';
import { showReply, showValue } from './display.ts';

const MOST_LOGGED_WORDS = 10;
const TIMEOUT = 'timeout reached, infinite loop?';

/** Readies a command of the script. Returns false if it has refused the command, and replied why. */
export type Prepare = (nested: Call, command: Command) => boolean;

export class DebugSession {
  readonly runner: Runner;
  readonly console: DebugConsole;
  readonly sourceLines: readonly string[];
  readonly breakpoints = new Set<number>();
  line = 0;
  /** Whether to stop at the next line, and to show the commands until then. */
  isStepping = true;
  private readonly prepare: Prepare | undefined;
  private isAskedToBreak = false;
  /** Why the script is stopped, if it is. */
  private stopReason: string | undefined;
  private runningSinceMs = stopwatchMs();

  constructor(runner: Runner, debugConsole: DebugConsole, source: string, prepare?: Prepare) {
    this.runner = runner;
    this.console = debugConsole;
    this.sourceLines = source.replace(/(?<![\r\n])[\r\n]+$/, '').split('\n');
    this.prepare = prepare;
  }

  shouldStopAt(line: number): boolean {
    this.line = line;
    if (this.isAskedToBreak) this.stopReason = 'redis.breakpoint() called';
    else if (this.breakpoints.has(line)) this.stopReason = 'break point';
    else if (this.isStepping) this.stopReason = 'step over';
    return this.stopReason !== undefined;
  }

  breakAtNextLine(): void {
    this.isAskedToBreak = true;
  }

  logValues(values: readonly LuaValue[]): void {
    this.console.log(`<debug> line ${this.line}: ${values.map(showValue).join(', ')}`);
  }

  logSourceLine(line: number): void {
    const marks = `${line === this.line ? '->' : '  '}${this.breakpoints.has(line) ? '#' : ' '}`;
    this.console.log(
      `${marks}${`${line}`.padEnd(3)} ${this.sourceLines[line - 1] ?? '<out of range source code line>'}`,
    );
  }

  /** Runs the command that the runner has prepared. */
  dispatch(request: Request): Suspended | undefined {
    const { command } = request;
    const { runner } = this;
    const { args } = runner.nested;
    const isAllowed = !command?.accepts(args.count) || (this.prepare?.(runner.nested, command) ?? true);
    const suspension = isAllowed ? runner.dispatch(request) : undefined;
    if (!this.isStepping) return suspension;
    const words = Array.from({ length: Math.min(args.count, MOST_LOGGED_WORDS) }, (_, i) => args.excerpt(i));
    const more = args.count > words.length ? ` ... (${args.count - words.length - 1} more)` : '';
    this.console.log(`<redis> ${words.join(' ')}${more}`);
    const logReply = () => this.console.logTrimmed(`<reply> ${showReply(runner.replies.value)}`);
    return suspension === undefined ? void logReply() : suspension.andThen(logReply);
  }

  /** The script has paused: at a line, or to let the event loop turn. */
  onPause(): Ending {
    const limitMs = this.runner.kernel.config.get(busyReplyThreshold) || busyReplyThreshold.default;
    if (this.stopReason === undefined && stopwatchMs() - this.runningSinceMs >= limitMs) this.stopReason = TIMEOUT;
    if (this.stopReason === undefined) return new Suspended(new Promise<void>(afterIo), () => this.runner.resume());
    this.isStepping = this.isAskedToBreak = false;
    this.console.log(`* Stopped at ${this.line}, stop reason = ${this.stopReason}`);
    this.logSourceLine(this.line);
    this.console.flush();
    return this.obey();
  }

  beforeReply(): void {
    this.console.log('<endsession>');
    this.console.flush();
  }

  /** Lets the script go on from where it stopped. */
  proceed(): Ending {
    this.stopReason = undefined;
    this.runningSinceMs = stopwatchMs();
    return this.runner.resume();
  }

  /** Runs the client's commands until one lets the script go on. */
  private obey(): Ending {
    const { runner } = this;
    for (let words = this.console.read(); words !== undefined; words = this.console.read()) {
      const verdict = runDebuggerCommand(this, words);
      if (verdict === 'abort') return runner.abort('script aborted for user request');
      if (verdict === 'proceed') return this.proceed();
      this.console.flush();
    }
    if (this.console.fault !== undefined) return runner.abort(this.console.fault);
    if (!this.console.hasEnded) return new Suspended(this.console.whenReadable(), () => this.obey());
    if (this.stopReason === TIMEOUT) return runner.abort('timeout during Lua debugging with client closing connection');
    this.breakpoints.clear();
    return this.proceed();
  }
}
