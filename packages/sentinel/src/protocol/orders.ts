/**
 * Telling a server whom to follow.
 *
 * Each order ends by closing the server's other connections, so that clients ask again who the master is. Those of the
 * other sentinels close too. An order is only ever based on a report from the connection that carries it, so it takes
 * effect only if no other order has come between: one that was delayed, or sent by a deposed leader, does nothing.
 */
import { type PlainReply, ServerError } from '@cinnabar/resp';
import type { Group } from './group.ts';
import type { Server } from './instances.ts';
import type { Address } from './names.ts';

/** With no `master`, it is to become one. The server must have a current report. */
export function order(group: Group, server: Server, master: Address | undefined): void {
  const { context } = group;
  const { link } = server;
  const complain = (reply: PlainReply): void => {
    // Of EXEC's replies only the first matters: a server may well have no file to rewrite.
    const outcome = Array.isArray(reply) ? reply[0] : reply;
    if (!(outcome instanceof ServerError)) return;
    context.log('warning', `${group.nameOf(server)} refused to be reconfigured: ${outcome.message}`);
  };
  link.send(['MULTI']);
  link.send(['SLAVEOF', ...(master === undefined ? ['NO', 'ONE'] : context.names.words(master))], complain);
  link.send(['CONFIG', 'REWRITE'], complain);
  link.send(['CLIENT', 'KILL', 'TYPE', 'normal'], complain);
  link.send(['CLIENT', 'KILL', 'TYPE', 'pubsub']);
  link.send(['EXEC'], complain);
  server.orderedMs = context.nowMs;
  server.asked = server.answered = undefined;
  group.wake();
}
