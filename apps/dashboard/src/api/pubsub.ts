import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import type { Site } from '../watch/site.ts';
import { type Bytes, bytes, change } from './procedure.ts';

export const subscription = v.object({ node: v.string(), pattern: bytes });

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

/** Subscribes, and then gives a batch five times a second, even an empty one, until the caller stops reading. */
export async function hearMessages(site: Site, { node, pattern }: v.InferOutput<typeof subscription>) {
  let batch: MessageBatch = { messages: [], skipped: 0 };
  const client = await site.connections.subscribe(site.node(node).address, pattern, (channel, text) => {
    const message = { time: Date.now(), channel, text: text.slice(0, MOST_MESSAGE_BYTES), size: text.length };
    if (batch.messages.length < MOST_BATCH_MESSAGES) batch.messages.push(message);
    else batch.skipped++;
  });
  async function* batches(): AsyncGenerator<MessageBatch> {
    try {
      while (client.failure === undefined) {
        const full = batch;
        batch = { messages: [], skipped: 0 };
        yield full;
        await sleep(BATCH_MS);
      }
      yield { ...batch, problem: `${node}: ${client.failure.message}` };
    } finally {
      client.close();
    }
  }
  return batches();
}

export const publish = change(
  { node: v.string(), channel: bytes, text: bytes },
  async (site, { node, channel, text }) =>
    Number(await site.connections.call(site.node(node).address, 'PUBLISH', channel, text)),
);
