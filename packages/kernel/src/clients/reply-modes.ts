/** CLIENT REPLY. A silenced client's commands reply into a sink, while pushes still reach its connection. */
import { Block } from '@cinnabar/bytes';
import { RespWriter } from '@cinnabar/resp';
import { commandGroup } from '../command/declaration.ts';
import { CLIENT_FLAGS } from '../commands/client.ts';
import { keywords } from '../dispatch/arguments.ts';
import type { Call } from '../dispatch/call.ts';
import { GatePlace } from '../dispatch/gates.ts';
import { SYNTAX_ERROR } from '../errors.ts';
import type { Kernel } from '../kernel.ts';
import type { Client } from './client.ts';

/** `skip` lasts until the command that asked for it ends, and `skipping` for the one after. */
type Mode = 'on' | 'off' | 'skip' | 'skipping';

const MODES = keywords('on', 'off', 'skip');
const SINK_BYTES = 4096;

export class ReplyModes {
  private readonly modes = new WeakMap<Client, Mode>();
  private readonly sink = new RespWriter((sink, bytes) => {
    sink.length = 0;
    const capacity = Math.max(bytes, SINK_BYTES);
    if (capacity !== sink.block.capacity) sink.moveTo(new Block(capacity));
  });

  constructor(kernel: Kernel) {
    const onEnd = ({ client, parent }: Call): undefined => {
      // A rejection has yet to be replied.
      if (parent === undefined) kernel.dispatcher.afterCommand(() => this.advance(client));
    };
    this.sink.isDiscarding = true;
    kernel.gates.install(GatePlace.ReplyMode, { after: onEnd, rejected: onEnd });
    kernel.clients.released.add((client) => {
      if (this.modes.get(client) === 'off') this.set(client, 'on');
    });
  }

  set(client: Client, mode: Mode): void {
    if (mode === 'skip' && this.modes.get(client) === 'off') return;
    this.modes.set(client, mode);
    client.call.reply = mode === 'on' ? client.output.writer : this.sink;
    client.gates.set(GatePlace.ReplyMode, mode === 'skip' || mode === 'skipping');
  }

  private advance(client: Client): void {
    this.set(client, this.modes.get(client) === 'skip' ? 'skipping' : 'on');
  }
}

export const replyCommand = commandGroup('connection')({
  name: 'client|reply',
  summary: "Turns the connection's replies on or off, or drops the next one.",
  syntax: '(ON | OFF | SKIP)',
  arity: 3,
  flags: CLIENT_FLAGS,
  run(call) {
    const mode = call.args.lookUp(2, MODES);
    if (mode === undefined) throw SYNTAX_ERROR;
    call.kernel.get(ReplyModes).set(call.client, mode);
    // Silenced, unless this is ON or is inside EXEC, whose array must keep its length.
    call.reply.ok();
  },
});
