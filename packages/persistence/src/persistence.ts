import { describeSystemError } from '@cinnabar/config';
import { type Call, GatePlace, type Kernel, ReplyError, type ShutdownOptions, stopwatchMs } from '@cinnabar/kernel';
import { Keyspace } from '@cinnabar/keyspace';
import { Aof } from './aof/aof.ts';
import { appendOnly } from './aof/parameters.ts';
import { Loading } from './loading.ts';
import { savePoints, stopWritesOnSaveError } from './parameters.ts';
import { Saver } from './saver.ts';

const SAVE_FAILING = new ReplyError(
  "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. Commands that may modify the data set are disabled, because this instance is configured to report errors during writes if RDB snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error.",
);

/** What happens to the files when a server starts and stops, and to writes while they cannot be kept. */
export class Persistence {
  /** An embedded server that was given no folder must not pick up a snapshot that happens to lie in the current one. */
  loadsAtStart = true;
  private readonly kernel: Kernel;
  private readonly saver: Saver;
  private readonly aof: Aof;
  private readonly loading: Loading;
  private refusal: ReplyError | undefined;

  constructor(kernel: Kernel) {
    const { config, gates, lifecycle } = kernel;
    this.kernel = kernel;
    this.saver = kernel.get(Saver);
    this.aof = kernel.get(Aof);
    this.loading = kernel.get(Loading);
    // From now, since clients can connect before the files are looked at.
    const endLoading = this.loading.begin();
    lifecycle.starting.add(async () => {
      // Only now, so that it comes after every feature's, and nothing is written once the data is saved.
      lifecycle.shuttingDown.add((options, signal) => signal.aborted || this.shutDown(options));
      if (config.get(appendOnly)) await this.aof.start(() => this.load());
      else if (this.loadsAtStart) await this.load();
      this.saver.forgetChanges();
      this.loading.hasStarted = true;
      endLoading();
      await this.aof.followSetting();
    });
    gates.install(GatePlace.DiskError, { before: (call) => this.admit(call) });
    config.onChange([savePoints, stopWritesOnSaveError], () => this.updateRefusal());
    this.saver.statusChanged.add(() => this.updateRefusal());
    this.aof.statusChanged.add(() => this.updateRefusal());
    kernel.get(Keyspace).allFlushed.add(() => this.followFlush());
  }

  private async load(): Promise<void> {
    const { loading, kernel } = this;
    const startedMs = stopwatchMs();
    const load = await loading.run(loading.snapshotFile(this.saver.path, { dropsOverdue: kernel.role === 'master' }));
    if (load === undefined) return;
    loading.provenance = { fields: load.fields };
    kernel.log.notice(`DB loaded from disk: ${((stopwatchMs() - startedMs) / 1000).toFixed(3)} seconds`);
  }

  private shutDown({ save = this.saver.hasSavePoints, force }: ShutdownOptions): void {
    const { kernel, saver, aof, loading } = this;
    const fail = (cause: string): void => {
      if (!force) throw new Error(`${cause}, can't exit.`);
      kernel.log.warning(`${cause}. Exit anyway.`);
    };
    kernel.guard(() => kernel.turn.flush());
    if (kernel.lifecycle.hasStopped) return;
    aof.syncNow();
    // Writes have been refused since an AOF failed, but those since it was switched on are nowhere yet.
    if (aof.isEnabled && !aof.isComplete && aof.failure === undefined) fail('Writing initial AOF');
    // What has been loaded so far must not replace the file.
    if (!save || (loading.isActive && !loading.isServing)) return;
    if (kernel.dispatcher.suspension !== undefined) return fail('A command is part-way through');
    kernel.log.notice('Saving the final RDB snapshot before exiting.');
    if (!saver.saveNow()) fail('Error trying to save the DB');
  }

  /** The flushed data must not come back with the next start. */
  private followFlush(): void {
    const { saver, kernel } = this;
    if (this.loading.isActive) return;
    saver.cancel();
    // Afterwards, since a snapshot must not fall inside a transaction.
    if (saver.hasSavePoints) kernel.dispatcher.afterCommand(() => saver.saveNow());
  }

  private updateRefusal(): void {
    const { saver, kernel } = this;
    const isSaveFailing = saver.hasFailed && saver.hasSavePoints && kernel.config.get(stopWritesOnSaveError);
    const { failure } = this.aof;
    this.refusal = isSaveFailing
      ? SAVE_FAILING
      : failure && new ReplyError(`MISCONF Errors writing to the AOF file: ${describeSystemError(failure)}`);
    kernel.gates.set(GatePlace.DiskError, this.refusal !== undefined);
  }

  /** PING is refused too, which is how monitoring learns of it. EXEC was judged as a whole. */
  private admit(call: Call): ReplyError | undefined {
    const { client, command, origin } = call;
    if (client.isReplaying || origin === 'transaction') return undefined;
    return call.anyHas('write') || (command.name === 'ping' && origin === 'client') ? this.refusal : undefined;
  }
}
