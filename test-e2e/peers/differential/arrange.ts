/** Sorts what a connection has received by the command that it answers. */
import { type Reply, toWire } from '../../support/standalone.ts';
import type { Words } from './hints.ts';
import { textOf } from './normalise.ts';

export const isQueued = (reply: Reply) => reply.type === 'simple' && textOf(reply) === 'QUEUED';

const MESSAGE_KINDS = ['message', 'pmessage', 'smessage', 'invalidate'];

/** Takes published messages and invalidations out from among the replies, and gives for each reply those that followed it. */
export function separateMessages(received: Reply[]): { replies: Reply[]; messages: Reply[][] } {
  const replies: Reply[] = [];
  const messages: Reply[][] = [];
  for (const reply of received) {
    if (reply.type === 'push' && MESSAGE_KINDS.includes(textOf(reply.items[0]!))) {
      // Patterns that match one channel have no order.
      const isByPattern = textOf(reply.items[0]!) === 'pmessage';
      messages.at(-1)?.push({ type: 'array', items: isByPattern ? reply.items.slice(2) : reply.items });
    } else {
      replies.push(reply);
      messages.push([]);
    }
  }
  return { replies, messages: messages.map(withLookupsAsSet) };
}

/** How often a command looks for a key, and in what order it invalidates keys, is its own affair. */
function withLookupsAsSet(messages: Reply[]): Reply[] {
  const isOfLookup = (message: Reply) => /^\*2\r\n\$10\r\ninvalidate|\r\nkeymiss\r\n$/.test(toWire(message));
  const lookups = new Map(messages.filter(isOfLookup).map((message) => [toWire(message), message]));
  return [
    ...messages.filter((message) => !isOfLookup(message)),
    ...[...lookups.keys()].sort().map((wire) => lookups.get(wire)!),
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
