import type { Slice } from '@cinnabar/bytes';
import { RespWriter } from '@cinnabar/resp';
import type { Client } from '../clients/client.ts';
import { GatePlace } from '../dispatch/gates.ts';
import type { Kernel } from '../kernel.ts';
import type { Topic } from './subscriptions.ts';

const ARRAY_MARKER = 0x2a;
const PUSH_MARKER = 0x3e;
/** A run this long stays in the cache while it is copied to everyone. */
const LONGEST_RUN_BYTES = 32_768;

/**
 * Copies messages to subscribers. Visiting a thousand buffers for each message would miss the cache on every one, so
 * a run of messages to one topic is encoded once and copied whole. It must be flushed before its subscribers change
 * or are sent a reply, and it is at the end of the turn.
 */
export class Delivery {
  private readonly kernel: Kernel;
  private readonly run = new RespWriter();
  private readonly starts: number[] = [];
  private count = 0;
  private topic: Topic | undefined;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.turn.ending.add(() => this.flush());
  }

  /** `header` is the RESP2 that comes before the channel. */
  add(topic: Topic, header: Slice, channel: Slice, message: Slice): void {
    const { run } = this;
    if (topic !== this.topic) this.flush();
    this.topic = topic;
    this.starts[this.count++] = run.length;
    run.raw(header.view, header.start, header.length);
    run.bulk(channel);
    run.bulk(message);
    // A subscriber gets what its own command publishes right after that command's reply.
    const isFromSubscriber = this.kernel.dispatcher.currentClient?.gates.isOn(GatePlace.Subscription);
    if (isFromSubscriber || run.length >= LONGEST_RUN_BYTES) this.flush();
    else this.kernel.turn.requestEnd();
  }

  /** `starting` is the client whose command is about to begin, and so has no reply under way. */
  flush(starting?: Client): void {
    const { run, topic } = this;
    if (topic === undefined) return;
    const { block, length } = run;
    let protocol = 2;
    for (const client of topic.subscribers) {
      const writer = client === starting ? client.output.writer : client.output.forPush();
      if (writer.protocol !== protocol) this.mark(writer.protocol === 3 ? PUSH_MARKER : ARRAY_MARKER);
      protocol = writer.protocol;
      writer.raw(block.view, 0, length);
    }
    this.topic = undefined;
    this.count = run.length = 0;
    if (length > 4 * LONGEST_RUN_BYTES) run.detach();
  }

  /** The two protocols differ only in each message's first byte. */
  private mark(marker: number): void {
    const { view } = this.run.block;
    for (let i = 0; i < this.count; i++) view.setUint8(this.starts[i]!, marker);
  }
}
