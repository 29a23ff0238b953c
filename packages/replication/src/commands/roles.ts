/** Commands that show or change who is whose master. */
import {
  type Arguments,
  type Call,
  type CommandDeclaration,
  commandGroup,
  ReplyError,
  SYNTAX_ERROR,
} from '@cinnabar/kernel';
import { writeValue } from '@cinnabar/resp';
import type { FailoverRequest } from '../master/failover.ts';
import type { Address } from '../parameters.ts';
import { Replication } from '../replication.ts';

const command = commandGroup('server');

const INVALID_PORT = new ReplyError('ERR Invalid master port');

function refuseInCluster({ kernel }: Call, name: string): void {
  if (kernel.mode === 'cluster') throw new ReplyError(`ERR ${name} not allowed in cluster mode.`);
}

function replicaOf(name: string): CommandDeclaration {
  return command({
    name,
    summary: 'Makes the server a replica of another, or with NO ONE a master.',
    syntax: '(host port:integer | NO ONE)',
    arity: 3,
    flags: ['admin', 'noscript', 'stale', 'no_async_loading'],
    run(call) {
      const { args, kernel, reply } = call;
      const replication = kernel.get(Replication);
      const { link, failover } = replication;
      refuseInCluster(call, 'REPLICAOF');
      if (failover.state !== 'no-failover') throw new ReplyError('ERR REPLICAOF not allowed while failing over.');
      if (args.is(1, 'no') && args.is(2, 'one')) replication.promote();
      else {
        const master = { host: args.excerpt(1), port: args.integerIn(2, 0, 65535, INVALID_PORT) };
        const isSame =
          link?.address.port === master.port && link.address.host.toLowerCase() === master.host.toLowerCase();
        // Repeating it is how a user accepts a refused sync, or starts again after a failure.
        if (isSame && link.refusal === undefined && link.failure === undefined) {
          return reply.status('OK Already connected to specified master');
        }
        replication.follow(master);
        // The transaction's writes are in the data but will never be in the history.
        if (call.parent !== undefined) replication.history.forgetPast();
      }
      reply.ok();
    },
  });
}

const role = command({
  name: 'role',
  summary: "Tells whether the server is a master or a replica, with its replicas or its link's state.",
  arity: 1,
  flags: ['noscript', 'loading', 'stale', 'fast'],
  categories: ['admin', 'dangerous'],
  run({ kernel, reply }) {
    const { master, link, source, replicas } = kernel.get(Replication);
    if (master !== undefined) {
      return writeValue(reply, [
        'slave',
        master.host,
        master.port,
        link?.state ?? 'connect',
        link?.isUp ? source.offset : -1,
      ]);
    }
    const online = replicas
      .online()
      .map(({ ip, introduction, ackedOffset }) => [ip, `${introduction.port}`, `${ackedOffset}`]);
    writeValue(reply, ['master', source.offset, online]);
  },
});

function parseFailover(args: Arguments): FailoverRequest {
  let target: Address | undefined;
  let timeoutMs = 0;
  let isForced = false;
  for (let i = 1; i < args.count; i++) {
    if (args.is(i, 'timeout') && i + 1 < args.count && timeoutMs === 0) {
      timeoutMs = args.integer(++i);
      if (timeoutMs <= 0) throw new ReplyError('ERR FAILOVER timeout must be greater than 0');
    } else if (args.is(i, 'to') && i + 2 < args.count && target === undefined) {
      target = { host: args.excerpt(++i), port: args.integer(++i) };
    } else if (args.is(i, 'force') && !isForced) isForced = true;
    else throw SYNTAX_ERROR;
  }
  return { target, timeoutMs, isForced };
}

function obstacleTo(
  { target, timeoutMs, isForced }: FailoverRequest,
  { failover, master, replicas }: Replication,
): string | undefined {
  if (failover.state !== 'no-failover') return 'already in progress.';
  if (master !== undefined) return 'is not valid when server is a replica.';
  if (replicas.all.size === 0) return 'requires connected replicas.';
  if (isForced && (timeoutMs === 0 || target === undefined))
    return 'with force option requires both a timeout and target HOST and IP.';
  if (target === undefined) return undefined;
  const replica = [...replicas.all.values()].find(({ name }) => name === `${target.host}:${target.port}`);
  if (replica === undefined) return 'target HOST and PORT is not a replica.';
  return replica.isOnline ? undefined : 'target replica is not online.';
}

const failoverCommand = command({
  name: 'failover',
  summary: 'Swaps roles with a replica, losing no write.',
  syntax: '[TO host port:integer [FORCE]] [ABORT] [TIMEOUT milliseconds:integer]',
  arity: -1,
  flags: ['admin', 'noscript', 'stale'],
  run(call) {
    const { args, kernel, reply } = call;
    const replication = kernel.get(Replication);
    const { failover } = replication;
    refuseInCluster(call, 'FAILOVER');
    if (args.count === 2 && args.is(1, 'abort')) {
      if (failover.state === 'no-failover') throw new ReplyError('ERR No failover in progress.');
      failover.abort('Failover manually aborted');
    } else {
      const request = parseFailover(args);
      const obstacle = obstacleTo(request, replication);
      if (obstacle !== undefined) throw new ReplyError(`ERR FAILOVER ${obstacle}`);
      failover.start(request);
    }
    reply.ok();
  },
});

const changeId = command({
  name: 'debug|change-repl-id',
  summary: 'Takes a new replication id, so that replicas need a full sync.',
  arity: 2,
  run({ kernel, reply }) {
    kernel.get(Replication).history.forgetPast();
    reply.ok();
  },
});

export const roleCommands = [replicaOf('replicaof'), replicaOf('slaveof'), role, failoverCommand, changeId];
