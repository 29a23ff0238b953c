import { ConfigError, describeSystemError } from '@cinnabar/config';
import {
  type Arguments,
  type Call,
  type Client,
  type Fields,
  GatePlace,
  Hook,
  type Job,
  type Kernel,
  POSTPONED,
  ReplyError,
  type Verdict,
} from '@cinnabar/kernel';
import { Keyspace } from '@cinnabar/keyspace';
import { type ByteSource, Codecs, type LoadOptions, RdbError, RdbLoad } from '@cinnabar/rdb';
import { Disk, isSystemError } from './disk.ts';
import { keyLoadDelay, rdbChecksum } from './parameters.ts';
import { Snapshots } from './snapshot/snapshots.ts';
import { testDelayMs } from './test-delay.ts';

const BRIEF_LOAD_MS = 200;
const LOADING = new ReplyError('LOADING Redis is loading the dataset in memory');

export type Steps<Result = void> = Generator<Promise<unknown> | void, Result>;

/** What the files said of themselves when the server started. */
export interface Provenance {
  /** Those of the snapshot, or of the AOF's base. */
  readonly fields: ReadonlyMap<string, string>;
  /** For an AOF: how many bytes of commands followed the base. */
  readonly commandBytes?: number;
  /** For an AOF: the last annotation of each name, and the value of `commandBytes` where it stood. */
  readonly annotations?: ReadonlyMap<string, { readonly value: string; readonly commandBytes: number }>;
}

/** Data that cannot be loaded. The message names the file, the place and the cause. */
export class LoadError extends ConfigError {}

interface SnapshotOptions extends LoadOptions {
  readonly signal?: AbortSignal;
  /** The AOF leads to the same data, and so need not be rewritten. */
  readonly matchesLog?: boolean;
}

function noProgress(): { totalBytes: number; earlierBytes: number; inFile: () => number } {
  return { totalBytes: 0, earlierBytes: 0, inFile: () => 0 };
}

/** Loads data in the background, while clients are told to wait. */
export class Loading {
  /** The server has started from its files. Features that come later find this in `provenance` when they start. */
  provenance: Provenance | undefined;
  /** A command of the log that is being replayed could not run. */
  readonly replayRejected = new Hook<Call, ReplyError, boolean>();
  /** The client that replays the log, whose commands may run. */
  replayer: Client | undefined;
  /** How far it is, for INFO. */
  progress = noProgress();
  /** Whether the load with which the server starts is over. */
  hasStarted = false;
  /** A snapshot has taken the place of the data, so the effects so far no longer lead to it. */
  readonly dataReplaced = new Hook();
  private readonly kernel: Kernel;
  private depth = 0;
  isServing = false;
  private endedBy: readonly string[] = [];
  private startedMs = 0;
  private lastLoad = { keyCount: 0, overdueCount: 0 };

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.gates.install(GatePlace.Loading, {
      before: (call) => this.admit(call),
      rejected: (call, error, isKnown) => this.noteRejection(call, error, isKnown),
    });
    kernel.info.add('Persistence', () => this.describe());
    kernel.everyTick.add(() => this.hasStarted || kernel.dispatcher.resumePostponed());
  }

  get isActive(): boolean {
    return this.depth > 0;
  }

  /**
   * Until the function that it returns is called, data commands get -LOADING and no snapshot starts. With `isServing`
   * they run on the old data instead, which suits a load that replaces it only at the end. The commands named in
   * `endedBy` run in any case, since they cancel the load.
   */
  begin({ isServing = false, endedBy = [] as readonly string[] } = {}): () => void {
    this.endedBy = endedBy;
    this.isServing = isServing && (this.isServing || !this.isActive);
    if (!this.isActive) this.startedMs = this.kernel.nowMs;
    const release = this.kernel.get(Snapshots).hold();
    this.changeDepth(1);
    return () => {
      this.changeDepth(-1);
      release();
    };
  }

  /** Runs steps as a background job. It rejects if they find the data bad, or the server stops. */
  run<Result>(steps: Steps<Result>): Promise<Result> {
    const { background, lifecycle } = this.kernel;
    return new Promise((resolve, reject) => {
      const stopListening = lifecycle.stopping.add(() => reject(new LoadError('The server stopped while loading')));
      function* job(): Job {
        try {
          resolve(yield* steps);
        } catch (error) {
          if (!(error instanceof LoadError || error instanceof RdbError || isSystemError(error))) throw error;
          reject(error);
        }
        stopListening();
      }
      void background.start(job());
    });
  }

  /**
   * Steps that load a snapshot beside the server's data, and put it in place of that only once it is whole. Otherwise
   * they throw an RdbError, as they do once `signal` is aborted. Call `begin` first.
   */
  *snapshot(source: ByteSource, options: SnapshotOptions = {}): Steps<RdbLoad> {
    const { config, log } = this.kernel;
    const keyspace = this.kernel.get(Keyspace);
    const settings = { ignoresChecksum: !config.get(rdbChecksum), isSlow: config.get(keyLoadDelay) > 0, ...options };
    const load = new RdbLoad(this.kernel.get(Codecs), source, settings);
    this.progress.totalBytes ||= source.availableBytes;
    this.progress.inFile = () => load.offset;
    try {
      for (const pause of load.run()) {
        yield pause ?? this.pauseAfter(load.keyCount);
        if (options.signal?.aborted) throw new RdbError('the load was cancelled');
        if (!keyspace.hasRoomToLoad) throw new RdbError('with the data that is here, it needs more than 30 GiB');
        if (!keyspace.heap.hasRoomToLoad)
          throw new RdbError("it would fill Node's heap; raise --max-old-space-size in NODE_OPTIONS");
      }
    } catch (error) {
      load.discard();
      throw error;
    }
    load.commit();
    if (!options.matchesLog) this.dataReplaced.emit();
    this.lastLoad = { keyCount: load.keyCount, overdueCount: load.overdueCount };
    for (const warning of load.warnings) log.warning(warning);
    const empties = load.emptyCount > 0 ? `, empty keys skipped: ${load.emptyCount}` : '';
    log.notice(`Done loading RDB, keys loaded: ${load.keyCount}, keys expired: ${load.overdueCount}${empties}.`);
    return load;
  }

  /** Like `snapshot`, but throws a LoadError, and gives undefined if there is no such file. */
  *snapshotFile(path: string, options: SnapshotOptions): Steps<RdbLoad | undefined> {
    let file: ReturnType<Disk['openIfThere']>;
    try {
      file = this.kernel.get(Disk).openIfThere(path);
      return file && (yield* this.snapshot(file.source(), options));
    } catch (error) {
      throw explained(error, `Fatal error loading the DB from ${path}`);
    } finally {
      file?.close();
    }
  }

  /** What a load that has been through so many keys should yield, for `key-load-delay`. */
  pauseAfter(keyCount: number): Promise<void> | undefined {
    const { kernel } = this;
    const ms = testDelayMs(kernel, this.startedMs, keyCount, kernel.config.get(keyLoadDelay));
    return ms <= 0 ? undefined : new Promise((resolve) => kernel.after(ms, resolve));
  }

  private changeDepth(change: number): void {
    const { kernel } = this;
    this.depth += change;
    // A key that is overdue now may be given more time further on in the log.
    kernel.get(Keyspace).expiry.holds += change;
    kernel.gates.set(GatePlace.Loading, this.isActive);
    if (this.isActive) return;
    this.progress = noProgress();
    kernel.dispatcher.resumePostponed();
  }

  private admit(call: Call): Verdict {
    const { client, parent } = call;
    if (client === this.replayer || parent !== undefined) return undefined;
    if (client.isReplaying) return POSTPONED;
    // Whoever connects the moment that the port opens should not get an error for a load that is nearly over.
    const isBrief = this.progress.totalBytes === 0 || this.kernel.nowMs - this.startedMs < BRIEF_LOAD_MS;
    if (!this.hasStarted && isBrief) return POSTPONED;
    for (const { command, args } of call.requests) {
      if (command.name === 'config|set' && setsDir(args)) return LOADING;
      const mayRun = this.isServing ? !command.has('no_async_loading') : command.has('loading');
      if (!mayRun && !this.endedBy.includes(command.name)) return LOADING;
    }
    return undefined;
  }

  private noteRejection(call: Call, error: ReplyError, isKnown: boolean): ReplyError | undefined {
    if (call.client === this.replayer && call.origin !== 'script') this.replayRejected.emit(call, error, isKnown);
    // A long script in the log is nobody's to kill.
    return error.code === 'BUSY' && this.replayer !== undefined ? LOADING : undefined;
  }

  private describe(): Fields {
    const fields = {
      loading: Number(this.isActive && !this.isServing),
      async_loading: Number(this.isActive && this.isServing),
      rdb_last_load_keys_expired: this.lastLoad.overdueCount,
      rdb_last_load_keys_loaded: this.lastLoad.keyCount,
    };
    if (!this.isActive) return fields;
    const loadedBytes = this.progress.earlierBytes + this.progress.inFile();
    const totalBytes = Math.max(this.progress.totalBytes, loadedBytes);
    const elapsedSeconds = (this.kernel.nowMs - this.startedMs) / 1000;
    return {
      ...fields,
      loading_start_time: Math.floor(this.startedMs / 1000),
      loading_total_bytes: totalBytes,
      loading_loaded_bytes: loadedBytes,
      loading_loaded_perc: ((100 * loadedBytes) / (totalBytes || 1)).toFixed(2),
      loading_eta_seconds: Math.ceil((elapsedSeconds * (totalBytes - loadedBytes)) / (loadedBytes + 1)),
    };
  }
}

/** Turns bad data or a refusal by the OS into a LoadError that starts with `context`. */
export function explained(error: unknown, context: string): unknown {
  if (error instanceof RdbError) return new LoadError(`${context}, ${error.message}`);
  return isSystemError(error) ? new LoadError(`${context}: ${describeSystemError(error)}`) : error;
}

/** The files that are still to be read, and the AOF that is opened next, are found through `dir`. */
function setsDir(args: Arguments): boolean {
  for (let at = 2; at < args.count; at += 2) if (args.is(at, 'dir')) return true;
  return false;
}
