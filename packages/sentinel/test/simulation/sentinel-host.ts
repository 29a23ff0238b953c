import { Config } from '@cinnabar/config';
import type { PlainReply } from '@cinnabar/resp';
import type { Host, Link, LinkHandler } from '@cinnabar/simulator';
import { loadLines, saveLines } from '../../src/directives.ts';
import type { Action } from '../../src/protocol/actions.ts';
import type { Group } from '../../src/protocol/group.ts';
import { Sentinel } from '../../src/protocol/sentinel.ts';

export interface SentinelFile {
  lines: (readonly string[])[];
}

export interface Observer {
  event(type: string, text: string): void;
  /** A place to plant a bug, to show that the checks can fail. */
  beforeVote?: ((group: Group) => void) | undefined;
}

/** The shipped state machine, with a simulated host in place of its driver. */
export class SentinelHost {
  readonly group: Group;
  private readonly machine: Sentinel;
  private readonly connections = new Map<number, Link<PlainReply>>();
  private timerMs = Infinity;

  constructor(
    private readonly host: Host<PlainReply>,
    private readonly file: SentinelFile,
    private readonly observer: Observer,
  ) {
    this.machine = new Sentinel('', host.network.simulation.nowMs);
    const { context } = this.machine;
    loadLines(this.machine, file.lines, new Config([]));
    context.own.port = 26379;
    context.timing['tilt-period'] = 3000;
    this.group = [...context.groups.values()][0]!;
    this.handle(() => {});
  }

  accept(peer: Link<PlainReply>): LinkHandler<PlainReply> {
    return { received: (words) => peer.send(this.handle(() => this.answer(words as string[]))), closed() {} };
  }

  private answer([command, subcommand, ...args]: string[]): PlainReply {
    const { machine, group } = this;
    if (command === 'PUBLISH') machine.heard(args[0]!);
    if (command !== 'SENTINEL') return 'PONG';
    if (subcommand === 'get-master-addr-by-name') return machine.context.names.words(group.namedMaster.address);
    if (args[3] !== '*') this.observer.beforeVote?.(group);
    return machine.asked({ host: args[0]!, port: Number(args[1]) }, Number(args[2]), args[3]!);
  }

  handle<Result>(event: () => Result): Result {
    const { machine, host } = this;
    const { nowMs } = host.network.simulation;
    machine.begin(nowMs);
    const result = event();
    for (const action of machine.finish()) this.perform(action);
    const { dueMs } = machine;
    if (dueMs < this.timerMs) {
      this.timerMs = dueMs;
      host.after(dueMs - nowMs, () => {
        if (this.timerMs !== dueMs) return;
        this.timerMs = Infinity;
        this.handle(() => {});
      });
    }
    return result;
  }

  private perform(action: Action): void {
    const { machine, host, connections } = this;
    if (action.kind === 'persist') this.file.lines = saveLines(machine.context);
    else if (action.kind === 'send') connections.get(action.connection)!.send(action.words as string[]);
    else if (action.kind === 'close') connections.get(action.connection)!.close();
    else if (action.kind === 'event') this.observer.event(action.type, action.text);
    else if (action.kind === 'connect') {
      const { connection } = action;
      const link = host.connect(action.ip, {
        opened: () => this.handle(() => machine.opened(connection, host.name)),
        received: (reply) => this.handle(() => machine.received(connection, reply)),
        closed: () => this.handle(() => machine.closed(connection)),
      });
      connections.set(connection, link);
    }
  }
}
