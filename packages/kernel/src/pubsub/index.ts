import type { Feature, Kernel } from '../kernel.ts';
import { pubSubCommands } from './commands.ts';
import { PubSub } from './pub-sub.ts';

function install(kernel: Kernel): void {
  const { channels, patterns, shardChannels, subscribers } = kernel.provide(new PubSub(kernel));
  kernel.acl.allowsSubscriptions = (client, isAllowed) =>
    [channels, patterns, shardChannels].every((kind) =>
      [...kind.of(client)].every(({ name }) => isAllowed(name, kind === patterns)),
    );
  kernel.info.add('Clients', () => ({ pubsub_clients: subscribers.size }));
  kernel.info.add('Stats', () => ({
    pubsub_channels: channels.topics.size,
    pubsub_patterns: patterns.topics.size,
    pubsubshard_channels: shardChannels.topics.size,
  }));
  kernel.clients.described.add((client, fields) => {
    fields.sub = channels.of(client).size;
    fields.psub = patterns.of(client).size;
    fields.ssub = shardChannels.of(client).size;
  });
}

/** It needs no keyspace. */
export const pubSubFeature: Feature = { commands: pubSubCommands, install };
