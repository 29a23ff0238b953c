import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { Keyspace } from '../keys/keyspace.ts';
import type { Site } from '../watch/site.ts';
import { type Bytes, bytes, change } from './procedure.ts';

const place = { node: v.string(), isShard: v.optional(v.boolean()) };
/** A shard channel has no patterns, so for one `pattern` is its name. */
export const subscription = v.object({ ...place, pattern: bytes });

export interface MessageBatch {
  readonly messages: { time: number; channel: Bytes; text: Bytes; size: number }[];
  /** How many came faster than a page can show. */
  skipped: number;
  /** Why this batch is the last. */
  problem?: string;
}

const BATCH_MS = 200;
const MOST_BATCH_MESSAGES = 100;
const MOST_MESSAGE_BYTES = 4096;

/** In a cluster, a shard channel is at the master of its slot. */
function shardOf(site: Site, node: string, channel: Bytes): string {
  return new Keyspace(site, { db: 0, node }).ownerOf(channel);
}

/** Subscribes, and then gives a batch five times a second, even an empty one, until the caller stops reading. */
export async function hearMessages(site: Site, { node, pattern, isShard }: v.InferOutput<typeof subscription>) {
  let batch: MessageBatch = { messages: [], skipped: 0 };
  const address = isShard ? shardOf(site, node, pattern) : site.node(node).address;
  const client = await site.connections[isShard ? 'subscribeToShard' : 'subscribe'](
    address,
    pattern,
    (channel, text) => {
      const message = { time: Date.now(), channel, text: text.slice(0, MOST_MESSAGE_BYTES), size: text.length };
      if (batch.messages.length < MOST_BATCH_MESSAGES) batch.messages.push(message);
      else batch.skipped++;
    },
  );
  async function* batches(): AsyncGenerator<MessageBatch> {
    try {
      while (client.failure === undefined) {
        const full = batch;
        batch = { messages: [], skipped: 0 };
        yield full;
        await sleep(BATCH_MS);
      }
      yield { ...batch, problem: `${address}: ${client.failure.message}` };
    } finally {
      client.close();
    }
  }
  return batches();
}

export const publish = change(
  { ...place, channel: bytes, text: bytes },
  async (site, { node, isShard, channel, text }) => {
    const address = isShard ? shardOf(site, node, channel) : site.node(node).address;
    return Number(await site.connections.call(address, isShard ? 'SPUBLISH' : 'PUBLISH', channel, text));
  },
);
