/** Subscribing, publishing, and PUBSUB. */
import { Glob } from '@cinnabar/bytes';
import { subcommandSyntaxError } from '../command/command.ts';
import { type CommandDeclaration, commandGroup, type Flag } from '../command/declaration.ts';
import { keyAt } from '../command/key-spec.ts';
import type { Call } from '../dispatch/call.ts';
import { PubSub } from './pub-sub.ts';

const command = commandGroup('pubsub');

const FLAGS: readonly Flag[] = ['pubsub', 'loading', 'stale'];

type Kind = 'channels' | 'patterns' | 'shardChannels';

/** A shard channel counts as a key, so that a cluster routes it by its slot. */
const KINDS = {
  channels: { prefix: '', noun: 'channels', word: 'channel', keys: [] },
  patterns: { prefix: 'p', noun: 'glob patterns of channels', word: 'pattern:pattern', keys: [] },
  shardChannels: {
    prefix: 's',
    noun: 'shard channels',
    word: 'shardchannel',
    keys: [keyAt(1, 'not_key', { last: -1 })],
  },
} as const;

function subscriptionCommands(kind: Kind): CommandDeclaration[] {
  const { prefix, noun, word, keys } = KINDS[kind];
  const subscribe = command({
    name: `${prefix}subscribe`,
    summary: `Listens for messages to ${noun}.`,
    syntax: `${word}...`,
    arity: -2,
    flags: [...FLAGS, 'denyoom', 'noscript'],
    keys,
    channels: kind === 'patterns' ? 'patterns' : 'all',
    run({ kernel, client, args }) {
      const pubSub = kernel.get(PubSub);
      pubSub[kind].expectRoom(client, args.count - 1);
      for (let i = 1; i < args.count; i++) pubSub.subscribe(client, pubSub[kind], args.at(i));
    },
  });
  const unsubscribe = command({
    name: `${prefix}unsubscribe`,
    summary: `Stops listening to the given ${noun}, or to all of them.`,
    syntax: `[${word}...]`,
    arity: -1,
    flags: [...FLAGS, 'noscript'],
    keys,
    run({ kernel, client, args }) {
      const pubSub = kernel.get(PubSub);
      const subscriptions = pubSub[kind];
      for (let i = 1; i < args.count; i++) pubSub.unsubscribe(client, subscriptions, args.at(i));
      if (args.count > 1) return;
      const topics = subscriptions.of(client);
      if (topics.size === 0) pubSub.unsubscribe(client, subscriptions, undefined);
      for (const { name } of topics) pubSub.unsubscribe(client, subscriptions, name);
    },
  });
  return [subscribe, unsubscribe];
}

function runPublish({ kernel, args, reply, audience }: Call, isToShard: boolean): void {
  const pubSub = kernel.get(PubSub);
  const channel = args.at(1);
  const message = args.at(2);
  const count = isToShard ? pubSub.publishToShard(channel, message) : pubSub.publish(channel, message);
  pubSub.published.emit(channel, message, isToShard);
  // A cluster's bus reaches replicas already.
  if (kernel.mode !== 'cluster') kernel.effects.addMessage(args, audience);
  reply.integer(count);
}

const PUBLISHES = { arity: 3, flags: [...FLAGS, 'fast', 'may_replicate'], channels: 'first' } as const;

const publish = command({
  ...PUBLISHES,
  name: 'publish',
  summary: 'Sends a message to the subscribers of a channel, and counts those on this server.',
  syntax: 'channel message',
  run: (call) => runPublish(call, false),
});

const spublish = command({
  ...PUBLISHES,
  name: 'spublish',
  summary: 'Sends a message to the subscribers of a shard channel, and counts those on this server.',
  syntax: 'shardchannel message',
  keys: [keyAt(1, 'not_key')],
  run: (call) => runPublish(call, true),
});

const container = command({ name: 'pubsub', summary: 'Inspects channels and subscriptions.', arity: -2 });

function inspectionCommands(kind: Kind, prefix: string): CommandDeclaration[] {
  const { noun, word } = KINDS[kind];
  const list = command({
    name: `pubsub|${prefix}channels`,
    summary: `Lists the ${noun} that have subscribers.`,
    syntax: '[pattern:pattern]',
    arity: -2,
    flags: FLAGS,
    run(call) {
      const { kernel, args, reply } = call;
      if (args.count > 3) throw subcommandSyntaxError(call);
      const glob = args.count === 3 ? new Glob(args.at(2)) : undefined;
      const topics = [...kernel.get(PubSub)[kind].topics].filter(({ name }) => glob?.matches(name) ?? true);
      reply.array(topics.length);
      for (const { name } of topics) reply.bulk(name);
    },
  });
  const count = command({
    name: `pubsub|${prefix}numsub`,
    summary: `Counts the subscribers of each of the ${noun}.`,
    syntax: `[${word}...]`,
    arity: -2,
    flags: FLAGS,
    run({ kernel, args, reply }) {
      const subscriptions = kernel.get(PubSub)[kind];
      reply.array((args.count - 2) * 2);
      for (let i = 2; i < args.count; i++) {
        reply.bulk(args.at(i));
        reply.integer(subscriptions.find(args.at(i))?.subscribers.size ?? 0);
      }
    },
  });
  return [list, count];
}

const numpat = command({
  name: 'pubsub|numpat',
  summary: 'Counts the patterns that have subscribers.',
  arity: 2,
  flags: FLAGS,
  run: ({ kernel, reply }) => reply.integer(kernel.get(PubSub).patterns.topics.size),
});

export const pubSubCommands = [
  ...subscriptionCommands('channels'),
  ...subscriptionCommands('patterns'),
  ...subscriptionCommands('shardChannels'),
  publish,
  spublish,
  container,
  ...inspectionCommands('channels', ''),
  ...inspectionCommands('shardChannels', 'shard'),
  numpat,
];
