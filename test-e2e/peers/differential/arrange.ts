/** Sorts what a connection has received by the command that it answers. */
import { type Reply, toWire } from '../../support/standalone.ts';
import type { Words } from './hints.ts';
import { textOf } from './normalise.ts';

export const isQueued = (reply: Reply) => reply.type === 'simple' && textOf(reply) === 'QUEUED';

/** Takes published messages out from among the replies, and gives for each reply those that followed it. */
export function separateMessages(received: Reply[]): { replies: Reply[]; messages: Reply[][] } {
  const replies: Reply[] = [];
  const messages: Reply[][] = [];
  for (const reply of received) {
    if (reply.type === 'push' && textOf(reply.items[0]!) === 'pmessage')
      messages.at(-1)?.push({ type: 'array', items: reply.items.slice(2) });
    else {
      replies.push(reply);
      messages.push([]);
    }
  }
  return { replies, messages: messages.map(withMissesAsSet) };
}

/** How often a command looks for a key, and in what order, is its own affair. */
function withMissesAsSet(messages: Reply[]): Reply[] {
  const isMiss = (message: Reply) => toWire(message).endsWith('\r\nkeymiss\r\n');
  const misses = new Map(messages.filter(isMiss).map((miss) => [toWire(miss), miss]));
  return [
    ...messages.filter((message) => !isMiss(message)),
    ...[...misses.keys()].sort().map((wire) => misses.get(wire)!),
  ];
}

/** Puts each element of an EXEC's reply in place of its command's QUEUED, where that command's rule can judge it. */
export function spreadTransactions(sent: Words[], replies: Reply[]): void {
  let queued: number[] = [];
  for (const [i, reply] of replies.entries()) {
    const name = sent[i]?.[0];
    if (isQueued(reply)) queued.push(i);
    if (name === 'EXEC' && 'items' in reply) for (const at of queued) replies[at] = reply.items.shift() ?? replies[at]!;
    if (name === 'EXEC' || name === 'DISCARD') queued = [];
  }
}
