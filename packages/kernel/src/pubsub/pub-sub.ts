import { Slice } from '@cinnabar/bytes';
import type { RespWriter } from '@cinnabar/resp';
import type { Client } from '../clients/client.ts';
import type { Call } from '../dispatch/call.ts';
import { GatePlace, type Verdict } from '../dispatch/gates.ts';
import { ReplyError } from '../errors.ts';
import { Hook } from '../hook.ts';
import type { Kernel } from '../kernel.ts';
import { Delivery } from './delivery.ts';
import { Subscriptions, type Topic } from './subscriptions.ts';

const ALLOWED_IN_RESP2 = /^([ps]?(un)?subscribe|ping|quit|reset)$/;

/** Channels, patterns and shard channels, and the delivery of messages to this server's own clients. */
export class PubSub {
  readonly channels: Subscriptions;
  readonly patterns: Subscriptions;
  readonly shardChannels: Subscriptions;
  readonly subscribers = new Set<Client>();
  /** A client has published: the channel, the message, and whether it is a shard's. A cluster passes it on. */
  readonly published = new Hook<Slice, Slice, boolean>();
  private readonly delivery: Delivery;
  private readonly messageHeader = Slice.fromText('*3\r\n$7\r\nmessage\r\n');
  private readonly shardHeader = Slice.fromText('*3\r\n$8\r\nsmessage\r\n');

  constructor(kernel: Kernel) {
    this.channels = new Subscriptions(kernel, '');
    this.patterns = new Subscriptions(kernel, 'p');
    this.shardChannels = new Subscriptions(kernel, 's');
    this.delivery = new Delivery(kernel);
    kernel.gates.install(GatePlace.Subscription, {
      before: (call) => {
        this.delivery.flush(call.parent === undefined ? call.client : undefined);
        return admitSubscriber(call);
      },
    });
    kernel.clients.released.add((client) => this.forget(client));
  }

  /** Whether `publish` could reach anyone. */
  get isHeard(): boolean {
    return this.channels.topics.size + this.patterns.topics.size > 0;
  }

  /** Returns how many subscriptions the message reached. */
  publish(channel: Slice, message: Slice): number {
    const topic = this.channels.find(channel);
    let count = topic === undefined ? 0 : this.deliver(topic, this.messageHeader, channel, message);
    if (this.patterns.topics.size === 0) return count;
    for (const pattern of this.patterns.topics) {
      if (pattern.glob!.matches(channel)) count += this.deliver(pattern, pattern.patternHeader!, channel, message);
    }
    return count;
  }

  publishToShard(channel: Slice, message: Slice): number {
    const topic = this.shardChannels.find(channel);
    return topic === undefined ? 0 : this.deliver(topic, this.shardHeader, channel, message);
  }

  subscribe(client: Client, kind: Subscriptions, name: Slice): void {
    this.delivery.flush();
    kind.add(client, name);
    this.updateMode(client);
    this.confirm(client.output.writer, client, kind, 'subscribe', name);
  }

  /** `name` is undefined when the client asks to leave everything and has nothing to leave. */
  unsubscribe(client: Client, kind: Subscriptions, name: Slice | undefined, writer = client.output.writer): void {
    const topic = name && kind.find(name);
    if (topic !== undefined) kind.remove(client, topic);
    this.updateMode(client);
    this.confirm(writer, client, kind, 'unsubscribe', name);
  }

  /** Ends every subscription to a shard channel whose slot has left this server, and tells the subscribers. */
  closeShardChannel({ subscribers, name }: Topic): void {
    this.delivery.flush();
    for (const client of subscribers) this.unsubscribe(client, this.shardChannels, name, client.output.forPush());
  }

  /** Writes to the connection itself, since CLIENT REPLY does not silence a confirmation. */
  private confirm(writer: RespWriter, client: Client, kind: Subscriptions, verb: string, name?: Slice): void {
    const { channels, patterns, shardChannels } = this;
    writer.push(3);
    writer.bulkText(kind.prefix + verb);
    if (name === undefined) writer.null();
    else writer.bulk(name);
    writer.integer(kind === shardChannels ? kind.of(client).size : channels.of(client).size + patterns.of(client).size);
  }

  private deliver(topic: Topic, header: Slice, channel: Slice, message: Slice): number {
    this.delivery.add(topic, header, channel, message);
    return topic.subscribers.size;
  }

  private get kinds(): Subscriptions[] {
    return [this.channels, this.patterns, this.shardChannels];
  }

  private updateMode(client: Client): void {
    const isSubscriber = this.kinds.some((kind) => kind.of(client).size > 0);
    if (isSubscriber) this.subscribers.add(client);
    else this.subscribers.delete(client);
    client.gates.set(GatePlace.Subscription, isSubscriber);
    if (client.kind === 'normal' || client.kind === 'pubsub') client.kind = isSubscriber ? 'pubsub' : 'normal';
  }

  private forget(client: Client): void {
    if (!this.subscribers.has(client)) return;
    for (const kind of this.kinds) for (const topic of kind.of(client)) kind.remove(client, topic);
    this.updateMode(client);
  }
}

/** In RESP2 a message looks like a reply, so a subscriber may send only what cannot be mistaken for one. */
function admitSubscriber({ client, command, parent }: Call): Verdict {
  if (client.output.writer.protocol === 3 || parent !== undefined || ALLOWED_IN_RESP2.test(command.name))
    return undefined;
  return new ReplyError(
    `ERR Can't execute '${command.name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context`,
  );
}
