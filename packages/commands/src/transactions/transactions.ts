/** The life of a transaction: opened by MULTI, filled through a gate, then run or discarded. */
import { Slice } from '@cinnabar/bytes';
import {
  type Call,
  type Client,
  CommandQueue,
  type Ending,
  GatePlace,
  HANDLED,
  type Kernel,
  ReplyError,
  type Verdict,
} from '@cinnabar/kernel';
import { Keyspace } from '@cinnabar/keyspace';
import { Watches } from './watches.ts';

const NOT_ALLOWED = new ReplyError('ERR Command not allowed inside a transaction');
const QUEUED = Slice.fromText('+QUEUED\r\n');
const MOST_SPARE_QUEUES = 64;

export class Transactions {
  readonly watches: Watches;
  private readonly kernel: Kernel;
  private readonly spareQueues: CommandQueue[] = [];

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.watches = new Watches(kernel.get(Keyspace));
    kernel.clients.released.add((client) => {
      this.end(client);
      this.watches.release(client);
    });
    kernel.gates.install(GatePlace.Transaction, {
      before: (call) => this.enqueue(call),
      rejected({ client }) {
        client.transaction!.isSpoiled = true;
        return undefined;
      },
    });
  }

  begin(client: Client): void {
    client.transaction = this.spareQueues.pop() ?? new CommandQueue(this.kernel.pool);
    client.gates.set(GatePlace.Transaction, true);
  }

  /** Runs the queued commands, with a reply that is the array of theirs. */
  run(call: Call, queue: CommandQueue): Ending {
    call.client.gates.set(GatePlace.Transaction, false);
    this.watches.forget(call.client);
    call.reply.array(queue.length);
    return this.runFrom(call.nested('transaction', call.reply), queue, 0, 0);
  }

  /** Drops the client's queue and watches, if it has any. */
  end(client: Client): void {
    const queue = client.transaction;
    this.watches.forget(client);
    if (queue === undefined) return;
    client.transaction = undefined;
    client.gates.set(GatePlace.Transaction, false);
    queue.clear();
    if (this.spareQueues.length < MOST_SPARE_QUEUES) this.spareQueues.push(queue);
  }

  private runFrom(nested: Call, queue: CommandQueue, firstIndex: number, firstPlace: number): Ending {
    const { dispatcher } = this.kernel;
    let place = firstPlace;
    for (let index = firstIndex; index < queue.length; index++) {
      place = queue.read(place, nested.args);
      const suspension = dispatcher.dispatchNested(nested, queue.commandAt(index));
      if (suspension !== undefined) return suspension.andThen(this.runFrom.bind(this, nested, queue, index + 1, place));
    }
    nested.args.release();
    this.end(nested.client);
  }

  private enqueue({ client, command, args, reply }: Call): Verdict {
    if (command.has('never_queued')) return undefined;
    if (command.has('no_multi')) return NOT_ALLOWED;
    const queue = client.transaction!;
    const { clients } = this.kernel;
    // Queued requests are input that has not run yet, and count against the same limit.
    if (queue.bytes + args.frameEnd - args.frameStart > clients.inputLimit && !client.isReplaying) {
      clients.inputLimitDrops++;
      client.drop('its transaction reached the max query buffer length');
    } else if (!queue.isSpoiled) queue.add(command, args);
    if (!reply.isDiscarding) client.output.writer.raw(QUEUED.view, 0, QUEUED.length);
    return HANDLED;
  }
}
