import { ByteMap, Glob, Slice } from '@cinnabar/bytes';
import { RespWriter } from '@cinnabar/resp';
import type { Client } from '../clients/client.ts';
import { Hook } from '../hook.ts';

/** A channel or a pattern that has subscribers. */
export class Topic {
  readonly name: Slice;
  readonly subscribers = new Set<Client>();
  private compiled: Glob | undefined;
  private encoded: Slice | undefined;

  constructor(name: Slice) {
    this.name = name.clone();
  }

  get glob(): Glob {
    this.compiled ??= new Glob(this.name);
    return this.compiled;
  }

  /** What each message to this pattern starts with. */
  get patternHeader(): Slice {
    if (this.encoded === undefined) {
      const writer = new RespWriter();
      writer.array(4);
      writer.bulkText('pmessage');
      writer.bulk(this.name);
      this.encoded = Slice.of(writer.bytes);
    }
    return this.encoded;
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
  private readonly byName = new ByteMap<Topic>();
  private readonly byClient = new Map<Client, Set<Topic>>();

  constructor(prefix: Subscriptions['prefix']) {
    this.prefix = prefix;
  }

  find(name: Slice): Topic | undefined {
    return this.byName.get(name);
  }

  of(client: Client): ReadonlySet<Topic> {
    return this.byClient.get(client) ?? NONE;
  }

  add(client: Client, name: Slice): void {
    const topic = this.find(name) ?? this.open(name);
    topic.subscribers.add(client);
    this.byClient.set(client, (this.byClient.get(client) ?? new Set<Topic>()).add(topic));
  }

  remove(client: Client, topic: Topic): void {
    if (!topic.subscribers.delete(client)) return;
    const own = this.byClient.get(client)!;
    own.delete(topic);
    if (own.size === 0) this.byClient.delete(client);
    if (topic.subscribers.size > 0) return;
    this.topics.delete(topic);
    this.byName.delete(topic.name);
    this.changed.emit(topic, false);
  }

  private open(name: Slice): Topic {
    const topic = new Topic(name);
    this.topics.add(topic);
    this.byName.insert(topic.name, topic);
    this.changed.emit(topic, true);
    return topic;
  }
}
