import type { Parameter } from '@cinnabar/config';
import { type Kernel, Pause } from '@cinnabar/kernel';
import { Keyspace } from '@cinnabar/keyspace';
import { areModulesBuilding } from '@cinnabar/modules';
import { Persistence } from '@cinnabar/persistence';
import { serverFeatures } from '../features.ts';
import { DATA_SETTINGS, loadData, saveData } from './data.ts';
import { Instance, nextTurn } from './instance.ts';
import { LocalLink, textReply } from './local-link.ts';
import { MovableClock } from './movable-clock.ts';
import type { Server, ServerClock, ServerOptions } from './types.ts';

const RESET_COMMANDS = [
  ['FLUSHALL'],
  ['FUNCTION', 'FLUSH'],
  ['SCRIPT', 'FLUSH'],
  ['SLOWLOG', 'RESET'],
  ['LATENCY', 'RESET'],
  ['ACL', 'LOG', 'RESET'],
  ['CONFIG', 'RESETSTAT'],
] as const;

const ON_REPLICA = 'The data of a replica comes from its master: reset or restore that instead';

function checkMs(name: string, ms: number): number {
  if (Number.isSafeInteger(ms) && ms >= 0) return ms;
  throw new RangeError(`${name} must be a whole number of milliseconds, 0 or more, not ${ms}`);
}

class EmbeddedServer extends Instance implements Server {
  readonly clock: ServerClock = { now: () => this.time.now(), advance: (ms) => this.advance(ms) };
  private readonly time: MovableClock;
  private readonly firstSettings = new Map<Parameter<unknown>, unknown>();
  private startedAsMaster = false;
  private lastDataTask: Promise<unknown> = Promise.resolve();

  constructor(time: MovableClock) {
    super();
    this.time = time;
  }

  async open({ port = 0, password, config = {}, modules }: ServerOptions): Promise<void> {
    const hasFiles = DATA_SETTINGS.some((name) => config[name]);
    const prepare = (kernel: Kernel): void => {
      kernel.get(Persistence).loadsAtStart = hasFiles;
    };
    const settings = {
      save: '',
      port,
      requirepass: password,
      ...(!hasFiles && { 'cluster-config-file': '' }),
      ...config,
    };
    await this.start({ features: serverFeatures, modules, settings, clock: this.time, prepare });
    const { config: current } = this.kernel;
    for (const each of current.parameters) {
      // `replicaof` only records the role, which a command changes.
      if (!each.fileOnly && each.name !== 'replicaof') this.firstSettings.set(each, current.get(each));
    }
    this.startedAsMaster = current.get(current.find('replicaof')!) === undefined && this.kernel.mode !== 'cluster';
  }

  reset(): Promise<void> {
    return this.inOrder((kernel) => this.resetNow(kernel));
  }

  snapshot(): Promise<Buffer> {
    return this.inOrder(() => this.snapshotNow());
  }

  async restore(snapshot: Uint8Array): Promise<void> {
    if (!ArrayBuffer.isView(snapshot)) throw new TypeError('restore takes the bytes of an RDB file, as snapshot gives');
    return this.inOrder((kernel) => this.restoreNow(kernel, snapshot));
  }

  /** These tasks take many turns, so a later one could otherwise overtake an earlier. */
  private inOrder<Result>(task: (kernel: Kernel) => Promise<Result>): Promise<Result> {
    const done = this.lastDataTask.then(async () => {
      await this.whenCaughtUp();
      return this.unlessStopped(task);
    });
    this.lastDataTask = done.catch(() => {});
    return done;
  }

  private async resetNow(kernel: Kernel): Promise<void> {
    if (!this.startedAsMaster && kernel.role !== 'master') throw new Error(ON_REPLICA);
    this.dropLink();
    // First, since what follows notes the time, as of the last save.
    this.time.rewind();
    // On a frozen clock, the commands below would wait for ever.
    kernel.guard(() => kernel.get(Pause).end('client'));
    for (const [parameter, value] of this.firstSettings) {
      if (kernel.config.get(parameter) !== value) await kernel.config.set(parameter, value);
    }
    const link = new LocalLink(kernel);
    try {
      if (kernel.role !== 'master') await link.send('REPLICAOF', ['NO', 'ONE'], textReply);
      // Like a log's commands, these must run whatever has been renamed, and whatever would refuse a client's write.
      link.client.isReplaying = true;
      await Promise.all(RESET_COMMANDS.map(([command, ...args]) => link.send(command, args, textReply)));
    } finally {
      link.client.close();
    }
    // Keys are stamped with the time of the last tick, and a frozen clock brings no other.
    await this.runJob(function* ({ everyTick }) {
      yield;
      everyTick.emit();
    });
  }

  private async snapshotNow(): Promise<Buffer> {
    let saved!: Buffer | Error;
    await this.runJob(function* (kernel) {
      yield;
      saved = saveData(kernel);
    });
    if (saved instanceof Error) throw saved;
    return saved;
  }

  private async restoreNow(kernel: Kernel, snapshot: Uint8Array): Promise<void> {
    if (kernel.role !== 'master') throw new Error(ON_REPLICA);
    await loadData(kernel, snapshot);
    await this.runJob(function* () {
      while (areModulesBuilding(kernel)) yield;
    });
  }

  /** Commands that have been sent, and not awaited, count as earlier. Rejects rather than wait for a script that may never end. */
  private async whenCaughtUp(): Promise<void> {
    await nextTurn();
    await nextTurn();
    const busy = this.kernel.dispatcher.suspension?.busy;
    if (busy !== undefined) throw new Error(busy.text);
  }

  private async advance(ms: number): Promise<void> {
    checkMs('The time to advance by', ms);
    await this.whenCaughtUp();
    // A key lives through its last millisecond, which would otherwise make advancing by exactly its TTL a race.
    await this.time.tick();
    this.time.jump(ms);
    await this.runJob((kernel) => kernel.get(Keyspace).expiry.catchUp());
    // The first turn sends the notifications, and in the second a client in this process reads them.
    await nextTurn();
    await nextTurn();
  }
}

/**
 * Starts a server in this process. It handles no signal, logs only if given a `loglevel` or a `logfile`, and loads data
 * only if given a `dir`, a `dbfilename`, `save` points or `appendonly`.
 */
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  const { frozenAt } = options;
  const clock = new MovableClock(frozenAt === undefined ? undefined : checkMs('frozenAt', Number(frozenAt)));
  const server = new EmbeddedServer(clock);
  await server.open(options);
  return server;
}
