import { ByteMap, Glob, Slice } from '@cinnabar/bytes';
import { RespWriter } from '@cinnabar/resp';
import type { Client } from '../clients/client.ts';
import { HeapCharge } from '../heap-charge.ts';
import { Hook } from '../hook.ts';
import type { Kernel } from '../kernel.ts';

/** About what a subscription takes on the V8 heap, if it is its topic's only one. */
const CHANNEL_BYTES = 600;
const PATTERN_BYTES = 1200;

/** A channel or a pattern that has subscribers. */
export class Topic {
  readonly name: Slice;
  readonly subscribers = new Set<Client>();
  /** A pattern has these from the start, since a publisher could not be refused the room for them. */
  readonly glob: Glob | undefined;
  /** What each message to this pattern starts with. */
  readonly patternHeader: Slice | undefined;

  constructor(name: Slice, isPattern: boolean) {
    this.name = name.clone();
    if (!isPattern) return;
    const writer = new RespWriter();
    writer.array(4);
    writer.bulkText('pmessage');
    writer.bulk(name);
    this.glob = new Glob(name);
    this.patternHeader = Slice.of(writer.bytes);
  }
}

const NONE: ReadonlySet<Topic> = new Set();

/** The subscriptions of one kind, by name and by client. */
export class Subscriptions {
  /** What the kind's commands and messages start with. */
  readonly prefix: '' | 'p' | 's';
  readonly topics = new Set<Topic>();
  /** A topic has got its first subscriber, or lost its last. */
  readonly changed = new Hook<Topic, boolean>();
  private readonly charge: HeapCharge;
  private readonly byName = new ByteMap<Topic>();
  private readonly byClient = new Map<Client, Set<Topic>>();

  constructor(kernel: Kernel, prefix: Subscriptions['prefix']) {
    this.prefix = prefix;
    this.charge = new HeapCharge(kernel, prefix === 'p' ? PATTERN_BYTES : CHANNEL_BYTES);
  }

  find(name: Slice): Topic | undefined {
    return this.byName.get(name);
  }

  of(client: Client): ReadonlySet<Topic> {
    return this.byClient.get(client) ?? NONE;
  }

  /** Throws a `ReplyError` if the heap cannot hold so many more for the client. */
  expectRoom(client: Client, count: number): void {
    this.charge.expectRoom(this.of(client).size, count);
  }

  add(client: Client, name: Slice): void {
    const topic = this.find(name) ?? this.open(name);
    const own = this.byClient.get(client) ?? new Set<Topic>();
    const { size } = own;
    topic.subscribers.add(client);
    this.byClient.set(client, own.add(topic));
    this.charge.recount(size, own.size);
  }

  remove(client: Client, topic: Topic): void {
    if (!topic.subscribers.delete(client)) return;
    const own = this.byClient.get(client)!;
    own.delete(topic);
    this.charge.recount(own.size + 1, own.size);
    if (own.size === 0) this.byClient.delete(client);
    if (topic.subscribers.size > 0) return;
    this.topics.delete(topic);
    this.byName.delete(topic.name);
    this.changed.emit(topic, false);
  }

  private open(name: Slice): Topic {
    const topic = new Topic(name, this.prefix === 'p');
    this.topics.add(topic);
    this.byName.insert(topic.name, topic);
    this.changed.emit(topic, true);
    return topic;
  }
}
