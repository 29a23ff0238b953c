/**
 * Keyspace notifications: what happens to keys, published on channels. A letter turns on each family of channels:
 *
 *   K  __keyspace@db__:key                event
 *   E  __keyevent@db__:event              key
 *   S  __subkeyspace@db__:key             event|fields
 *   T  __subkeyevent@db__:event           length:key|fields
 *   I  __subkeyspaceitem@db__:key\nfield  event
 *   V  __subkeyspaceevent@db__:event|key  fields
 *
 * The last four are for events on a hash's fields, which they list as length:field, with commas between.
 */
import { Slice } from '@cinnabar/bytes';
import { type Kernel, PubSub } from '@cinnabar/kernel';
import { type Database, KEY_EVENT_CLASSES, type KeyEvent, Keyspace } from '@cinnabar/keyspace';
import { RespWriter } from '@cinnabar/resp';

const LONGEST_KEPT_TEXT = 2 ** 16;
const NEWLINE = 0x0a;

/** Joins parts into one reused slice. */
class Joiner {
  private readonly writer = new RespWriter();
  private readonly joined = new Slice();

  add(part: Slice | string): this {
    if (typeof part === 'string') this.writer.rawText(part);
    else this.writer.raw(part.view, part.start, part.length);
    return this;
  }

  addSized(parts: readonly Slice[]): this {
    for (const [i, part] of parts.entries()) this.add(`${i === 0 ? '' : ','}${part.length}:`).add(part);
    return this;
  }

  /** The result is good until the next `add`. */
  take(): Slice {
    const { writer } = this;
    this.joined.set(writer.block.view, 0, writer.length);
    if (writer.length > LONGEST_KEPT_TEXT) writer.detach();
    writer.length = 0;
    return this.joined;
  }
}

export class Notifier {
  private readonly pubSub: PubSub;
  private readonly keyspace: Keyspace;
  private readonly channel = new Joiner();
  private readonly message = new Joiner();
  private letters = new Set<string>();
  /** The names of the events that are chosen. */
  private names = new Map<string, Slice>();
  private readonly prefixes = new Map<Database, { readonly keyspace: Slice; readonly keyevent: Slice }>();
  private listeners: (() => void)[] = [];

  constructor(kernel: Kernel) {
    this.pubSub = kernel.get(PubSub);
    this.keyspace = kernel.get(Keyspace);
  }

  /** Listens to the keyspace only for what could be published. */
  choose(letters: Set<string>): void {
    const { keyEvent, fieldEvent } = this.keyspace;
    const events = Object.entries(KEY_EVENT_CLASSES).filter(([, letter]) => letters.has(letter));
    this.letters = letters;
    this.names = new Map(events.map(([event]) => [event, Slice.fromText(event)]));
    for (const stop of this.listeners.splice(0)) stop();
    if ((events.length > 0 || letters.has('d')) && (letters.has('K') || letters.has('E'))) {
      this.listeners.push(keyEvent.add((db, key, event) => this.publishKeyEvent(db, key, event)));
    }
    if (letters.has('h') && [...'STIV'].some((letter) => letters.has(letter))) {
      this.listeners.push(
        fieldEvent.add((db, key, { event, fields }) => this.publishFieldEvent(db, key, event, fields)),
      );
    }
  }

  private publishKeyEvent(db: Database, key: Slice, event: KeyEvent): void {
    const { pubSub, channel, letters } = this;
    const name = pubSub.isHeard ? (this.names.get(event) ?? this.nameOfModuleEvent(event)) : undefined;
    if (name === undefined) return;
    const { keyspace, keyevent } = this.prefixes.get(db) ?? this.addPrefixes(db);
    if (letters.has('K')) pubSub.publish(channel.add(keyspace).add(key).take(), name);
    if (letters.has('E')) pubSub.publish(channel.add(keyevent).add(name).take(), key);
  }

  private nameOfModuleEvent(event: KeyEvent): Slice | undefined {
    return this.letters.has('d') && !Object.hasOwn(KEY_EVENT_CLASSES, event) ? Slice.fromText(event) : undefined;
  }

  private addPrefixes(db: Database): { keyspace: Slice; keyevent: Slice } {
    const prefixes = {
      keyspace: Slice.fromText(`__keyspace@${db.index}__:`),
      keyevent: Slice.fromText(`__keyevent@${db.index}__:`),
    };
    this.prefixes.set(db, prefixes);
    return prefixes;
  }

  private publishFieldEvent({ index }: Database, key: Slice, event: KeyEvent, fields: readonly Slice[]): void {
    const { pubSub, channel, message, letters } = this;
    const on = (family: string): Joiner => channel.add(`__subkey${family}@${index}__:`);
    const publish = (to: Joiner, text: Joiner): number => pubSub.publish(to.take(), text.take());
    if (!pubSub.isHeard) return;
    if (letters.has('S')) publish(on('space').add(key), message.add(`${event}|`).addSized(fields));
    if (letters.has('T')) publish(on('event').add(event), message.addSized([key]).add('|').addSized(fields));
    // A newline in the key would make the channel ambiguous.
    if (letters.has('I') && !key.asBuffer().includes(NEWLINE)) {
      for (const field of fields) publish(on('spaceitem').add(key).add('\n').add(field), message.add(event));
    }
    if (letters.has('V')) publish(on('spaceevent').add(`${event}|`).add(key), message.addSized(fields));
  }
}
