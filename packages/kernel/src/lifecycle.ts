import { ConfigError } from '@cinnabar/config';
import { Hook } from './hook.ts';
import type { Kernel } from './kernel.ts';

export interface ShutdownOptions {
  /** Undefined leaves it to the configuration. */
  readonly save?: boolean | undefined;
  /** Does not wait for replicas. */
  readonly now?: boolean;
  /** Stops even if saving fails. */
  readonly force?: boolean;
}

/** How a server starts and stops, and the hooks by which features take part. */
export class Lifecycle {
  /** The server is listening, and is ready once each listener has finished. One that throws fails the start. */
  readonly starting = new Hook();
  /** Someone has asked it to stop. Each listener is awaited, and one that throws keeps the server running. */
  readonly shuttingDown = new Hook<ShutdownOptions, AbortSignal>();
  /** It is stopping, perhaps after a crash: release every handle, and save nothing. */
  readonly stopping = new Hook();
  /** Resolves once it has stopped: with the cause, if that was a fault. */
  readonly stopped: Promise<Error | undefined>;
  hasStopped = false;
  private readonly kernel: Kernel;
  private shutdown: AbortController | undefined;
  private resolveStopped!: (cause: Error | undefined) => void;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.stopped = new Promise((resolve) => (this.resolveStopped = resolve));
  }

  async start({ picksFreePort = false } = {}): Promise<void> {
    const { listeners, log } = this.kernel;
    try {
      await listeners.open(picksFreePort);
      if (this.hasStopped) return;
      log.notice('Server initialized');
      await this.starting.emitInTurn();
      if (!listeners.isListening) throw new ConfigError('Configured to not listen anywhere, exiting.');
    } catch (error) {
      // It was shut down, or crashed, before it was ready, and `stopped` tells which.
      if (this.hasStopped) return;
      this.kernel.crash(error);
      throw error;
    }
    log.notice('Ready to accept connections');
  }

  /** Stops in good order. Rejects, with the server still running, if a feature could not finish its work. */
  async shutDown(options: ShutdownOptions = {}): Promise<void> {
    if (this.hasStopped) return;
    this.shutdown ??= new AbortController();
    const { signal } = this.shutdown;
    try {
      await this.shuttingDown.emitInTurn(options, signal);
      signal.throwIfAborted();
    } finally {
      this.shutdown = undefined;
    }
    // The data has been saved, so a write that ran now would be acknowledged and lost.
    this.kernel.guard(() => this.kernel.turn.flush());
    this.stop();
  }

  /** Returns whether a shutdown was under way. */
  abortShutdown(): boolean {
    this.shutdown?.abort(new Error('Shutdown manually aborted.'));
    return this.shutdown !== undefined;
  }

  stop(cause?: Error): void {
    if (this.hasStopped) return;
    const { listeners, clients } = this.kernel;
    this.hasStopped = true;
    listeners.close();
    for (const client of clients.connected.values()) client.close();
    void this.stopping.emitInTurn().then(
      () => this.resolveStopped(cause),
      (error: Error) => this.resolveStopped(cause ?? error),
    );
  }
}
