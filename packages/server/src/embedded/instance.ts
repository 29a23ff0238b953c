import type { Parameter } from '@cinnabar/config';
import { afterIo, type Feature, type Job, type Kernel, port } from '@cinnabar/kernel';
import { withModules } from '@cinnabar/modules';
import type { Module } from '@cinnabar/modules/api';
import { assemble, readConfig } from '../assemble.ts';
import { openLog } from '../logging/pino-log.ts';
import { bytesReply, type Decode, LocalLink, textReply } from './local-link.ts';
import type { MovableClock } from './movable-clock.ts';
import type { Argument, Endpoint, Reply, Settings } from './types.ts';

const LOOPBACK = '127.0.0.1';

export interface Recipe {
  readonly features: readonly Feature[];
  readonly modules?: readonly Module<unknown>[];
  readonly settings: Settings;
  /** Values from an earlier run, which replace those of `settings`. */
  readonly overrides?: ReadonlyMap<Parameter<unknown>, unknown> | undefined;
  readonly clock: MovableClock;
  /** Called before it starts. */
  readonly prepare?: (kernel: Kernel) => void;
}

/** A server or a sentinel in this process. Once stopped it holds no kernel, so keeping it keeps no data alive. */
export class Instance implements Endpoint {
  readonly host = LOOPBACK;
  port = 0;
  url = '';
  private running: Kernel | undefined;
  private link: LocalLink | undefined;
  private stopped: Promise<void> | undefined;
  private fault: Error | undefined;

  get isRunning(): boolean {
    return this.running?.lifecycle.hasStopped === false;
  }

  protected get kernel(): Kernel {
    if (this.running !== undefined && this.isRunning) return this.running;
    throw new Error(`The server on port ${this.port} is not running`, this.fault && { cause: this.fault });
  }

  call(command: string, ...args: Argument[]): Promise<Reply> {
    return this.send(command, args, textReply);
  }

  callBuffer(command: string, ...args: Argument[]): Promise<Reply<Buffer>> {
    return this.send(command, args, bytesReply);
  }

  async close(): Promise<void> {
    await this.running?.lifecycle.shutDown({ now: true });
    await this.kill();
    if (this.fault !== undefined) throw this.fault;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Stops at once, with nothing more saved, replicated or replied. */
  async kill(): Promise<void> {
    this.running?.lifecycle.stop();
    await this.stopped;
    // Sockets finish closing at the end of a turn of the event loop.
    await nextTurn();
    await nextTurn();
  }

  protected async start({
    features: own,
    modules,
    settings,
    overrides = new Map(),
    clock,
    prepare,
  }: Recipe): Promise<void> {
    const config = readConfig({ settings: { bind: LOOPBACK, ...settings } }, own);
    for (const [parameter, value] of overrides) await config.set(parameter, value);
    const features = await withModules(own, config, modules);
    const isLogWanted = (settings.loglevel ?? settings.logfile) !== undefined;
    const kernel = assemble(config, { features, clock, ...(isLogWanted && { log: await openLog(config) }) });
    this.running = kernel;
    this.stopped = kernel.lifecycle.stopped.then((fault) => {
      this.running = this.link = undefined;
      this.fault ??= fault;
    });
    prepare?.(kernel);
    await kernel.lifecycle.start({ picksFreePort: true });
    this.port = config.get(port);
    const login = settings.requirepass ? `:${encodeURIComponent(String(settings.requirepass))}@` : '';
    this.url = `redis://${login}${LOOPBACK}:${this.port}`;
  }

  /** Runs `steps` between commands, and rejects if the server stops first. */
  protected runJob(steps: (kernel: Kernel) => Job): Promise<void> {
    return this.unlessStopped((kernel) => kernel.background.start(steps(kernel)));
  }

  /** A server that stops leaves its background work unsettled for ever, so this rejects then. */
  protected unlessStopped<Result>(task: (kernel: Kernel) => Promise<Result>): Promise<Result> {
    const { kernel } = this;
    return new Promise((resolve, reject) => {
      const stopListening = kernel.lifecycle.stopping.add(() => reject(new Error('The server stopped meanwhile')));
      task(kernel).finally(stopListening).then(resolve, reject);
    });
  }

  protected dropLink(): void {
    this.link?.client.close();
  }

  private send<Value>(command: string, args: readonly Argument[], decode: Decode<Value>): Promise<Value> {
    try {
      if (!this.link?.client.isOpen) this.link = new LocalLink(this.kernel);
      return this.link.send(command, args, decode);
    } catch (error) {
      return Promise.reject(error);
    }
  }
}

export function nextTurn(): Promise<void> {
  return new Promise(afterIo);
}
