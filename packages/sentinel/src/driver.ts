import { lookup } from 'node:dns/promises';
import { decodeUtf8, Slice } from '@cinnabar/bytes';
import { ConfigError, rewriteConfig } from '@cinnabar/config';
import { Hook, type Kernel, PubSub, requirepass, Tls } from '@cinnabar/kernel';
import { RespClient } from '@cinnabar/net';
import { type ParsedReply, toPlainReply } from '@cinnabar/resp';
import { loadLines, saveLines, sentinelLines } from './directives.ts';
import type { Action, Level } from './protocol/actions.ts';
import { Sentinel } from './protocol/sentinel.ts';
import { Scripts } from './scripts.ts';

/** An IPv4 address is preferred, as servers most often listen there. Undefined if the name has none. */
export function resolveHost(host: string): Promise<string | undefined> {
  // Older versions of Node would cut the name short there, and newer ones throw.
  if (host.includes('\0')) return Promise.resolve(undefined);
  return lookup(host, { verbatim: false }).then(
    ({ address }) => address,
    () => undefined,
  );
}

/** Gives the state machine its sockets, clock, file and subscribers. */
export class SentinelDriver {
  readonly machine: Sentinel;
  readonly scripts: Scripts;
  /** SENTINEL SIMULATE-FAILURE is about to stop it. */
  readonly crashing = new Hook();
  private readonly connections = new Map<number, RespClient>();
  private isRunning = false;
  /** How far the system's clock has been set back in all. */
  private setBackMs = 0;
  private timer: { readonly dueMs: number; readonly cancel: () => void } | undefined;

  constructor(private readonly kernel: Kernel) {
    const { config, lifecycle } = kernel;
    const loaded = config.get(sentinelLines);
    this.machine = new Sentinel(kernel.runId, kernel.nowMs);
    const { context } = this.machine;
    this.scripts = new Scripts(kernel, context.timing, (type, text) => this.publish('warning', type, text));
    loadLines(this.machine, loaded, config);
    config.derive(sentinelLines, () => saveLines(context, loaded));
    lifecycle.starting.add(() => this.start());
    lifecycle.stopping.add(() => {
      for (const connection of this.connections.values()) connection.close();
    });
  }

  /** The machine's time, which never runs backwards. */
  now(): number {
    const clockMs = this.kernel.clock.now();
    this.setBackMs = Math.max(this.setBackMs, this.machine.context.nowMs - clockMs);
    return clockMs + this.setBackMs;
  }

  /** Gives the machine an event, and performs what follows from it before returning. */
  handle<Result>(event: (machine: Sentinel) => Result): Result {
    const { machine, kernel } = this;
    // A peer may get through between the opening of the port and the start.
    if (!this.isRunning) {
      const result = event(machine);
      this.save();
      return result;
    }
    machine.begin(this.now());
    const result = event(machine);
    for (const action of machine.finish()) if (!kernel.lifecycle.hasStopped) this.perform(action);
    if (machine.dueMs < (this.timer?.dueMs ?? Infinity) && !kernel.lifecycle.hasStopped) {
      this.timer?.cancel();
      const cancel = kernel.after(Math.max(0, machine.dueMs - this.now()), () => {
        this.timer = undefined;
        this.handle(() => {});
      });
      this.timer = { dueMs: machine.dueMs, cancel };
    }
    return result;
  }

  /** Says whether it succeeded. A sentinel that was started with no file keeps its state in memory. */
  save(): boolean {
    const { config, log } = this.kernel;
    const { context } = this.machine;
    if (config.file === undefined) return true;
    try {
      rewriteConfig(config);
      context.isSaveFailing = false;
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      log.warning(`WARNING: Sentinel was not able to save the new configuration on disk!!!: ${error.message}`);
      context.isSaveFailing = true;
    }
    return !context.isSaveFailing;
  }

  private start(): void {
    const { config, log } = this.kernel;
    const { context } = this.machine;
    if (!this.save()) throw new ConfigError(`Sentinel config file ${config.file} is not writable. Exiting...`);
    const portName = this.setting('tls-replication') && this.setting('tls-port') ? 'tls-port' : 'port';
    context.own = { port: Number(this.setting(portName)), password: config.get(requirepass).toString('latin1') };
    context.nowMs = this.now();
    log.notice(`Sentinel ID is ${context.id}`);
    this.isRunning = true;
    this.handle(() => {
      for (const group of context.groups.values()) {
        for (const { link } of group.instances) link.silentSinceMs = context.nowMs;
        group.announce('warning', '+monitor', group.master, `quorum ${group.options.quorum}`);
      }
    });
  }

  private setting(name: string): unknown {
    const { config } = this.kernel;
    return config.get(config.find(name)!);
  }

  private deliver(event: (machine: Sentinel) => void): void {
    this.kernel.guard(() => this.handle(event));
  }

  private perform(action: Action): void {
    switch (action.kind) {
      case 'persist':
        return void this.save();
      case 'connect':
        return this.connect(action.connection, action.ip, action.port);
      case 'send':
        // Every reply comes back as a push, which keeps it in order with the hello messages around it.
        return this.connections.get(action.connection)?.write(action.words);
      case 'close':
        return this.connections.get(action.connection)?.close();
      case 'resolve':
        return void resolveHost(action.host).then((ip) => this.deliver((machine) => machine.resolved(action.host, ip)));
      case 'event':
        return this.publish(action.level, action.type, action.text);
      case 'log':
        return this.kernel.log[action.level](decodeUtf8(action.text));
      case 'run-script':
        return this.scripts.add(action.argv);
      case 'crash':
        this.kernel.log.warning('Sentinel CRASH because of SENTINEL simulate-failure');
        this.crashing.emit();
        return this.kernel.lifecycle.stop();
    }
  }

  private publish(level: Level, type: string, text: string): void {
    this.kernel.log[level](`${type} ${decodeUtf8(text)}`);
    this.kernel.get(PubSub).publish(Slice.fromText(type), Slice.fromText(text));
  }

  private connect(id: number, host: string, port: number): void {
    const localAddress = String(this.setting('bind-source-addr'));
    const client = new RespClient({
      address: { host, port, ...(localAddress !== '' && { localAddress }) },
      tls: this.kernel.get(Tls).outboundOptions('replication'),
      onPush: (reply: ParsedReply) => this.deliver((machine) => machine.received(id, toPlainReply(reply))),
    });
    this.connections.set(id, client);
    client.connected.then(
      () => this.deliver((machine) => machine.opened(id, client.socket.localAddress ?? '')),
      (cause: Error) => this.kernel.log.debug(`Cannot connect to ${host}:${port}: ${cause.message}`),
    );
    void client.closed.then(() => {
      this.connections.delete(id);
      this.deliver((machine) => machine.closed(id));
    });
  }
}
