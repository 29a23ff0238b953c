/** Commands on whole databases. */
import { INT32_MAX, parameter } from '@cinnabar/config';
import { ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { type Database, dataCommandGroup } from '@cinnabar/keyspace';
import type { DataCall } from '../shared/call.ts';

const command = dataCommandGroup('server');

export const lazyFlush = parameter.boolean({
  name: 'lazyfree-lazy-user-flush',
  default: false,
  summary: 'FLUSHDB and FLUSHALL reply before the memory is free, unless told otherwise.',
});

const NO_SUCH_DATABASE = new ReplyError('ERR DB index is out of range');
const INVALID_FIRST_INDEX = new ReplyError('ERR invalid first DB index');
const INVALID_SECOND_INDEX = new ReplyError('ERR invalid second DB index');

function indexAt({ args }: DataCall, at: number, error?: ReplyError): number {
  return args.integerIn(at, -INT32_MAX - 1, INT32_MAX, error);
}

function databaseNumbered({ db }: DataCall, index: number): Database {
  const found = db.keyspace.databases[index];
  if (found === undefined) throw NO_SUCH_DATABASE;
  return found;
}

/** A cluster has only database 0. */
export function refuseInCluster({ kernel, command }: DataCall): void {
  if (kernel.mode === 'cluster')
    throw new ReplyError(`ERR ${command.name.toUpperCase()} is not allowed in cluster mode`);
}

export function databaseAt(call: DataCall, at: number): Database {
  return databaseNumbered(call, indexAt(call, at));
}

const select = dataCommandGroup('connection')({
  name: 'select',
  summary: "Changes the connection's database.",
  syntax: 'index:integer',
  arity: 2,
  flags: ['loading', 'stale', 'fast'],
  run(call) {
    if (indexAt(call, 1) !== 0) refuseInCluster(call);
    call.client.db = databaseAt(call, 1);
    call.reply.ok();
  },
});

const dbsize = command({
  name: 'dbsize',
  summary: 'Counts the keys of the database.',
  arity: 1,
  flags: ['readonly', 'fast'],
  categories: ['keyspace'],
  tips: ['request_policy:all_shards', 'response_policy:agg_sum'],
  run: ({ db, reply }) => reply.integer(db.size),
});

const swapdb = command({
  name: 'swapdb',
  summary: 'Exchanges the keys of two databases.',
  syntax: 'index1:integer index2:integer',
  arity: 3,
  flags: ['write', 'fast'],
  categories: ['keyspace', 'dangerous'],
  run(call) {
    refuseInCluster(call);
    const first = indexAt(call, 1, INVALID_FIRST_INDEX);
    const second = indexAt(call, 2, INVALID_SECOND_INDEX);
    call.db.keyspace.swap(databaseNumbered(call, first), databaseNumbered(call, second));
    call.reply.ok();
  },
});

/** The keys go at once either way. SYNC, the default, holds back only this client's reply until the memory is free. */
function flush(call: DataCall, databases: readonly Database[]): void {
  const { args, reply } = call;
  const { keyspace } = call.db;
  const isAsync = args.count === 1 ? call.kernel.config.get(lazyFlush) : args.is(1, 'async');
  if (args.count > 2 || (args.count === 2 && !isAsync && !args.is(1, 'sync'))) throw SYNTAX_ERROR;
  for (const db of databases) keyspace.flush(db);
  if (databases === keyspace.databases) keyspace.allFlushed.emit();
  call.propagateRequest();
  reply.ok();
  if (isAsync || keyspace.reclaimer.isIdle || !call.canBlock) return;
  // Not by blocking: the write has been made, and whatever holds back a write's reply must see it end.
  const { output } = call.client;
  output.withhold();
  void keyspace.reclaimer.caughtUp().then(() => output.release());
}

const FLUSH = {
  syntax: '[ASYNC | SYNC]',
  arity: -1,
  flags: ['write'],
  categories: ['keyspace', 'dangerous'],
  tips: ['request_policy:all_shards', 'response_policy:all_succeeded'],
} as const;

const flushdb = command({
  ...FLUSH,
  name: 'flushdb',
  summary: 'Deletes every key of the database.',
  run: (call) => flush(call, [call.db]),
});

const flushall = command({
  ...FLUSH,
  name: 'flushall',
  summary: 'Deletes every key of every database.',
  run: (call) => flush(call, call.db.keyspace.databases),
});

export const databaseCommands = [select, dbsize, swapdb, flushdb, flushall];
