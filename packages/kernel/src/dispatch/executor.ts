import { stopwatchMs } from '../clock.ts';
import { SAMPLE_MASK } from '../command/command.ts';
import type { EffectStream } from '../effects.ts';
import { ReplyError } from '../errors.ts';
import { Hook } from '../hook.ts';
import type { Kernel } from '../kernel.ts';
import type { Call } from './call.ts';
import { Blocked, type Ending, Suspended } from './endings.ts';
import type { Gates } from './gates.ts';

/** A brief command with a longer request than this, such as a SADD of many members, may well be slow. */
const LONGEST_BRIEF_REQUEST = 1024;
/** Scripts can make up error codes without end. */
const MOST_ERROR_CODES = 128;
const SERIAL_MASK = 0x7fffffff;
const NO_SERIAL = -1;

/** Runs a handler that has been admitted, and does the bookkeeping of its end: errors, effects and statistics. */
export class Executor {
  /** A call has been timed: its duration in milliseconds, and how many calls it stands for. */
  readonly timed = new Hook<Call, number, number>();
  readonly errorsByCode = new Map<string, number>();
  errorCount = 0;
  /** Changes whenever a handler starts, which tells pools that what they lent is free again. */
  callSerial = 0;
  private isInBatch = false;
  private timedSerial = NO_SERIAL;
  private timedEndMs = 0;
  private sampleMask = SAMPLE_MASK;
  private readonly kernel: Kernel;
  private readonly effects: EffectStream;
  private readonly gates: Gates;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.effects = kernel.effects;
    this.gates = kernel.gates;
  }

  /** Times brief commands too, as a low slow-log threshold needs. */
  setTimesEveryCall(timesEveryCall: boolean): void {
    this.sampleMask = timesEveryCall ? 0 : SAMPLE_MASK;
  }

  /** Within a batch, commands follow each other with no gap unless one is noted. */
  setInBatch(isInBatch: boolean): void {
    this.isInBatch = isInBatch;
    this.noteGap();
  }

  /** Time has passed since the last command, which the next must not be charged for. */
  noteGap(): void {
    this.timedSerial = NO_SERIAL;
  }

  execute(call: Call, handler: (call: Call) => Ending): Ending {
    const { command, args } = call;
    const sampleMask =
      args.frameEnd - args.frameStart > LONGEST_BRIEF_REQUEST ? 0 : command.sampleMask & this.sampleMask;
    if ((command.calls & sampleMask) === 0) return this.executeTimed(call, handler, sampleMask, this.startMs(call));
    const changeCount = this.effects.changeCount;
    const ending = this.attempt(call, handler);
    if (ending !== undefined) return this.defer(call, ending, changeCount, stopwatchMs());
    this.complete(call, changeCount);
  }

  /** Replies with an error and counts it. */
  replyError(call: Call, error: ReplyError, isRejection = false): void {
    const { errorsByCode } = this;
    const count = errorsByCode.get(error.code);
    if (count !== undefined || errorsByCode.size < MOST_ERROR_CODES) errorsByCode.set(error.code, (count ?? 0) + 1);
    this.errorCount++;
    call.error = error;
    call.reply.error(error.text);
    call.client.onError?.(call, error, isRejection);
  }

  /** Reading the stopwatch takes a tenth of a small command, so one that directly follows another starts where that ended. */
  private startMs(call: Call): number {
    const followsDirectly = this.timedSerial === this.callSerial && this.gates.maskFor(call) === 0;
    return followsDirectly && call.parent === undefined ? this.timedEndMs : stopwatchMs();
  }

  private executeTimed(
    call: Call,
    handler: (call: Call) => Ending,
    sampleMask: number,
    startedMs: number,
    changeCount = this.effects.changeCount,
  ): Ending {
    const ending = this.attempt(call, handler);
    if (ending !== undefined) return this.defer(call, ending, changeCount, startedMs);
    this.timedEndMs = stopwatchMs();
    this.timedSerial = this.isInBatch && call.parent === undefined ? this.callSerial : NO_SERIAL;
    const durationMs = this.timedEndMs - startedMs;
    call.command.recordDuration(durationMs, sampleMask !== 0);
    this.timed.emit(call, durationMs, sampleMask + 1);
    this.complete(call, changeCount);
    // The rest of the batch shares one reading of the clock, which a slow command makes stale.
    if (durationMs > 1 && call.parent === undefined) this.kernel.readClock();
  }

  private attempt(call: Call, handler: (call: Call) => Ending): Ending {
    this.callSerial = (this.callSerial + 1) & SERIAL_MASK;
    try {
      return handler(call);
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      call.command.failedCalls++;
      this.replyError(call, error);
    }
  }

  /** Arranges for the bookkeeping to be done when the command really ends. */
  private defer(call: Call, ending: Blocked | Suspended, changeCount: number, startedMs: number): Ending {
    if (ending instanceof Blocked) {
      if (!call.canBlock) return this.executeTimed(call, ({ reply }) => ending.wait.timeOut(reply), 0, startedMs);
      // A command may have had effects before it blocked, as XREADGROUP does when it creates its consumer.
      call.hasStatedEffects = false;
      return ending;
    }
    const resume = (): Ending => this.executeTimed(call, ending.resume, 0, startedMs, changeCount);
    return new Suspended(ending.ready, resume, ending.busy);
  }

  private complete(call: Call, changeCountBefore: number): void {
    const { effects, gates } = this;
    const { command } = call;
    command.calls++;
    if (effects.isActive) {
      if (call.hasStatedEffects) call.hasStatedEffects = false;
      else if (command.isWrite && effects.changeCount !== changeCountBefore)
        effects.addRequest(call.db.index, call.args, call.audience);
      if (effects.isUnitOpen) call.client.lastEffectPosition = effects.position;
    }
    if (gates.maskFor(call) !== 0) gates.after(call);
  }
}
