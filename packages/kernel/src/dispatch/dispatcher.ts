import type { Client } from '../clients/client.ts';
import { ClientState } from '../clients/client-state.ts';
import type { Command } from '../command/command.ts';
import { ReplyError, wrongArgumentCount } from '../errors.ts';
import type { Kernel } from '../kernel.ts';
import type { Arguments } from './arguments.ts';
import { BlockedCall } from './blocked-call.ts';
import type { Call } from './call.ts';
import { Blocked, type Ending, type Suspended } from './endings.ts';
import { Executor } from './executor.ts';
import { GatePlace, type Gates, HANDLED, POSTPONED, type Verdict } from './gates.ts';

const LONGEST_QUOTED_ARGUMENTS = 128;
const TOO_MANY_EFFECTS = new ReplyError(
  'OOM One script or transaction cannot send more than 1 GB to the AOF and replicas.',
);

/** Takes a request from its command's name to its end: checks, gates, the handler, and what must follow it. */
export class Dispatcher {
  readonly executor: Executor;
  /** Whose command is running, or ran last. */
  currentClient: Client | undefined;
  /** The command that has the server to itself. */
  suspension: Suspended | undefined;
  private readonly kernel: Kernel;
  private readonly gates: Gates;
  private readonly postponed = new Set<Client>();
  private followUps: (() => void)[] = [];
  private isSettling = false;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.gates = kernel.gates;
    this.executor = new Executor(kernel);
    this.gates.install(GatePlace.Suspension, { before: (call) => this.admitDuringSuspension(call) });
    this.gates.install(GatePlace.PendingEffects, { before: (call) => this.admitManyEffects(call) });
    kernel.effects.onSwell = (isSwollen) => this.gates.set(GatePlace.PendingEffects, isSwollen);
  }

  /** Runs a client's request. Unless the client is Ready afterwards, the rest of its input must wait. */
  dispatch(call: Call, command: Command | undefined): void {
    const verdict = this.admit(call, command);
    if (verdict === undefined) this.conclude(call, this.executor.execute(call, call.command.run));
    else if (verdict === POSTPONED) this.postpone(call.client);
    else this.settle();
  }

  /** Runs a command for EXEC or a script, which must pass a suspension on with `andThen`. */
  dispatchNested(call: Call, command = this.kernel.commands.resolve(call.args)): Suspended | undefined {
    if (this.admit(call, command) !== undefined) return undefined;
    return this.executor.execute(call, call.command.run) as Suspended | undefined;
  }

  /** Runs `task` once the top-level command has ended, before any other starts. Blocked clients are woken this way. */
  afterCommand(task: () => void): void {
    this.followUps.push(task);
  }

  /** Ends an atomic unit of work. Dispatch calls it after each command, and a background job after each change. */
  settle(): void {
    if (this.suspension !== undefined) return;
    this.kernel.effects.endUnit();
    if (this.followUps.length > 0 && !this.isSettling) this.runFollowUps();
  }

  /** Has every postponed client try its request again. */
  resumePostponed(): void {
    for (const client of this.postponed) client.wake();
    this.postponed.clear();
  }

  /** Likewise for one client, if it is postponed. One that has closed is only forgotten. */
  stopPostponing(client: Client): void {
    if (this.postponed.delete(client)) client.wake();
  }

  /** Undefined if the handler may run. A rejection has been replied. */
  admit(call: Call, command: Command | undefined): Verdict {
    if (command === undefined) return this.admitUnknown(call);
    call.command = command;
    if (!command.accepts(call.args.count)) return this.reject(call, wrongArgumentCount(command.name));
    if (this.gates.maskFor(call) === 0) return undefined;
    const verdict = this.gates.before(call);
    return verdict instanceof ReplyError ? this.reject(call, verdict) : verdict;
  }

  /** Acts on the way in which a top-level handler ended. */
  conclude(call: Call, ending: Ending): void {
    if (ending !== undefined) {
      call.args.keep();
      if (ending instanceof Blocked) call.client.block(new BlockedCall(call, ending.wait));
      else this.suspend(call, ending);
    }
    this.settle();
  }

  private reject(call: Call, error: ReplyError): Verdict {
    call.command.rejectedCalls++;
    const reason = this.gates.rejected(call, error, true);
    this.executor.replyError(call, call.command.declaration.rejected?.(call, reason) ?? reason, true);
    return HANDLED;
  }

  /** A log or a master calls commands by their declared names, whatever `rename-command` has done here. */
  private admitUnknown(call: Call): Verdict {
    const declared = call.client.isReplaying ? this.kernel.commands.resolveDeclared(call.args) : undefined;
    return declared === undefined ? this.rejectUnknown(call) : this.admit(call, declared);
  }

  private rejectUnknown(call: Call): Verdict {
    const { args, client } = call;
    // A web page can make a browser send an HTTP request here, with commands in its body.
    if (args.is(0, 'post') || args.is(0, 'host:'))
      client.drop('it sent an HTTP request, a possible cross-protocol attack');
    else this.executor.replyError(call, this.gates.rejected(call, this.unknownCommandError(args), false), true);
    return HANDLED;
  }

  private unknownCommandError(args: Arguments): ReplyError {
    const name = args.excerpt(0);
    if (this.kernel.commands.byName.has(name.toLowerCase())) {
      return new ReplyError(`ERR unknown subcommand '${args.excerpt(1)}'. Try ${name.toUpperCase()} HELP.`);
    }
    let quoted = '';
    for (let i = 1; i < args.count && quoted.length < LONGEST_QUOTED_ARGUMENTS; i++) {
      quoted += `'${args.excerpt(i).slice(0, LONGEST_QUOTED_ARGUMENTS - quoted.length)}' `;
    }
    return new ReplyError(`ERR unknown command '${name}'${quoted && `, with args beginning with: ${quoted}`}`);
  }

  private postpone(client: Client): void {
    client.state = ClientState.Postponed;
    this.postponed.add(client);
  }

  private suspend(call: Call, suspension: Suspended): void {
    const { client } = call;
    if (suspension.busy !== undefined) this.resumePostponed();
    this.suspension = suspension;
    this.gates.set(GatePlace.Suspension, true);
    if (client.state === ClientState.Ready) client.state = ClientState.Suspended;
    void suspension.ready.then(() => this.kernel.guard(() => this.resume(call, suspension)));
  }

  private resume(call: Call, suspension: Suspended): void {
    this.currentClient = call.client;
    const ending = suspension.resume();
    if (ending !== undefined && !(ending instanceof Blocked)) return this.suspend(call, ending);
    this.suspension = undefined;
    this.gates.set(GatePlace.Suspension, false);
    this.kernel.readClock();
    call.client.wake();
    this.conclude(call, ending);
    this.resumePostponed();
    this.kernel.background.wake();
  }

  private admitDuringSuspension(call: Call): Verdict {
    if (call.parent !== undefined) return undefined;
    const { busy } = this.suspension!;
    if (busy === undefined || call.client.isReplaying) return POSTPONED;
    return call.command.has('allow_busy') ? undefined : busy;
  }

  private admitManyEffects({ command, client, parent }: Call): Verdict {
    const hasEffects = command.isWrite || command.has('pubsub');
    return hasEffects && this.kernel.effects.isFull() && parent !== undefined && !client.isReplaying
      ? TOO_MANY_EFFECTS
      : undefined;
  }

  /** A follow-up may run commands, whose own follow-ups join the queue. */
  private runFollowUps(): void {
    const { currentClient } = this;
    this.isSettling = true;
    for (const task of this.followUps) {
      task();
      this.kernel.effects.endUnit();
    }
    this.followUps = [];
    this.executor.noteGap();
    this.isSettling = false;
    this.currentClient = currentClient;
  }
}
