/**
 * Starts the debugger. SYNC runs the script on the server itself, which serves nobody else meanwhile. For YES Redis
 * forks; here the script runs on a scratch server, to which keys are copied as it comes to them.
 */
import { Blocked, type Call, type Ending, ReplyError, type Suspended, type Waiter } from '@cinnabar/kernel';
import { Scripting } from '../scripting.ts';
import { DebugConsole } from './console.ts';
import { KeyMirror } from './key-mirror.ts';
import { DebugSession, type Prepare } from './session.ts';

export function debugScript(call: Call, keyCount: number, isReadOnly: boolean): Ending {
  const { kernel, client, args } = call;
  const scripting = kernel.get(Scripting);
  if (call.parent !== undefined) throw new ReplyError('ERR A script cannot be debugged inside a transaction');
  const source = args.text(1);

  /** `host` is the call that runs the script: this one, or its double on the scratch server. */
  const run = (host: Call, prepare?: Prepare): Ending => {
    const hostScripting = host.kernel.get(Scripting);
    const { runner } = hostScripting;
    const session = new DebugSession(runner, new DebugConsole(client), source, prepare);
    let ending: Suspended | undefined;
    try {
      ending = runner.run(host, hostScripting.compile(source, true), keyCount, isReadOnly, session) as
        | Suspended
        | undefined;
    } catch (thrown) {
      if (!(thrown instanceof ReplyError)) throw thrown;
      session.beforeReply();
      host.reply.error(thrown.text);
    }
    const close = () => client.closeAfterReply();
    return ending === undefined ? close() : ending.andThen(close);
  };
  if (scripting.debugModes.get(client) === 'sync') return run(call);

  const enlist = (waiter: Waiter): (() => void) => {
    const scratch = scripting.createScratchServer(kernel);
    const mirror = new KeyMirror(waiter.call, scratch);
    const host = mirror.client.call;
    host.command = scratch.commands.resolve(args)!;
    host.args = args.clone();
    host.reply = call.reply;
    scratch.after(0, () => scratch.dispatcher.conclude(host, run(host, mirror.prepare)));
    void scratch.lifecycle.stopped.then((fault) => fault && kernel.crash(fault));
    return () => scratch.lifecycle.stop();
  };
  return new Blocked({ timeoutMs: 0, enlist, timeOut() {}, isUninterruptible: true });
}
