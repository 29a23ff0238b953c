/** MULTI, EXEC, DISCARD, WATCH and UNWATCH. */
import { type Feature, type Flag, type Kernel, keyAt, ReplyError } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import { Transactions } from './transactions.ts';

const command = dataCommandGroup('transactions');

const ANY_TIME: readonly Flag[] = ['noscript', 'loading', 'stale', 'fast', 'allow_busy'];

const NESTED = new ReplyError('ERR MULTI calls can not be nested');
const EXEC_WITHOUT_MULTI = new ReplyError('ERR EXEC without MULTI');
const DISCARD_WITHOUT_MULTI = new ReplyError('ERR DISCARD without MULTI');
const WATCH_INSIDE_MULTI = new ReplyError('ERR WATCH inside MULTI is not allowed');
const SPOILED = new ReplyError('EXECABORT Transaction discarded because of previous errors.');
/** A cluster client must see these as they are, to take the transaction elsewhere. */
const ROUTING_CODES = ['MOVED', 'ASK', 'TRYAGAIN', 'CROSSSLOT', 'CLUSTERDOWN'];

const multi = command({
  name: 'multi',
  summary: 'Starts a transaction: the commands that follow are queued until EXEC.',
  arity: 1,
  flags: [...ANY_TIME, 'never_queued'],
  run({ kernel, client, reply }) {
    if (client.transaction !== undefined) throw NESTED;
    kernel.get(Transactions).begin(client);
    reply.ok();
  },
});

const exec = command({
  name: 'exec',
  summary: 'Runs the queued commands as one, unless a watched key has changed.',
  arity: 1,
  flags: ['noscript', 'loading', 'stale', 'skip_slowlog', 'never_queued'],
  run(call) {
    const { client } = call;
    const transactions = call.kernel.get(Transactions);
    const queue = client.transaction;
    if (queue === undefined) throw EXEC_WITHOUT_MULTI;
    const { isSpoiled } = queue;
    if (!isSpoiled && transactions.watches.areIntact(client)) return transactions.run(call, queue);
    transactions.end(client);
    if (isSpoiled) throw SPOILED;
    call.reply.nullArray();
  },
  rejected({ kernel, client }, error) {
    kernel.get(Transactions).end(client);
    if (ROUTING_CODES.includes(error.code)) return error;
    return new ReplyError(`EXECABORT Transaction discarded because of: ${error.text.replace(/^ERR /, '')}`);
  },
});

const discard = command({
  name: 'discard',
  summary: 'Abandons the transaction, and stops watching keys.',
  arity: 1,
  flags: [...ANY_TIME, 'never_queued'],
  run({ kernel, client, reply }) {
    if (client.transaction === undefined) throw DISCARD_WITHOUT_MULTI;
    kernel.get(Transactions).end(client);
    reply.ok();
  },
});

const watch = command({
  name: 'watch',
  summary: 'Makes the next EXEC do nothing if any of the keys changes first.',
  syntax: 'key...',
  arity: -2,
  flags: [...ANY_TIME, 'never_queued'],
  keys: [keyAt(1, 'RO', { last: -1 })],
  run({ kernel, client, db, args, reply }) {
    if (client.transaction !== undefined) throw WATCH_INSIDE_MULTI;
    const { watches } = kernel.get(Transactions);
    watches.expectRoom(client, args.count - 1);
    for (let i = 1; i < args.count; i++) watches.add(client, db, args.at(i));
    reply.ok();
  },
});

const unwatch = command({
  name: 'unwatch',
  summary: 'Stops watching keys.',
  arity: 1,
  flags: ANY_TIME,
  run({ kernel, client, reply }) {
    kernel.get(Transactions).watches.forget(client);
    reply.ok();
  },
});

function install(kernel: Kernel): void {
  const { watches } = kernel.provide(new Transactions(kernel));
  kernel.info.add('Clients', () => ({
    watching_clients: [...watches.watchers.values()].filter((watcher) => watcher.watches.length > 0).length,
    total_watched_keys: watches.keyCount,
  }));
  kernel.clients.described.add((client, fields) => {
    const { transaction } = client;
    const watcher = watches.watchers.get(client);
    fields.flags += `${transaction === undefined ? '' : 'x'}${watcher?.isBroken ? 'd' : ''}`;
    fields.watch = watcher?.watches.length ?? 0;
    if (transaction === undefined) return;
    fields.multi = transaction.length;
    fields['multi-mem'] = transaction.bytes;
  });
}

export const transactionsFeature: Feature = { commands: [multi, exec, discard, watch, unwatch], install };
