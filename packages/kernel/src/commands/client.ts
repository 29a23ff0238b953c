/** CLIENT: naming, listing, killing and unblocking connections. */
import { INT64_MAX } from '@cinnabar/bytes';
import type { Client } from '../clients/client.ts';
import { describeClient } from '../clients/describe-client.ts';
import { type ClientKind, parseClientKind } from '../clients/output-limits.ts';
import { subcommandSyntaxError } from '../command/command.ts';
import { commandGroup, type Flag } from '../command/declaration.ts';
import { type Arguments, keywords } from '../dispatch/arguments.ts';
import type { Call } from '../dispatch/call.ts';
import { ReplyError, SYNTAX_ERROR } from '../errors.ts';
import { printableWord } from './connection.ts';

const command = commandGroup('connection');

export const CLIENT_FLAGS: readonly Flag[] = ['noscript', 'loading', 'stale'];
export const CLIENT_ADMIN_FLAGS: readonly Flag[] = ['admin', ...CLIENT_FLAGS];
const ON_EVERY_NODE = ['request_policy:all_nodes', 'response_policy:all_succeeded'];

const container = command({ name: 'client', summary: 'Inspects and manages connections.', arity: -2 });

const id = command({
  name: 'client|id',
  summary: "Returns the connection's id.",
  arity: 2,
  flags: CLIENT_FLAGS,
  run: ({ client, reply }) => reply.integer(client.id),
});

const getname = command({
  name: 'client|getname',
  summary: "Returns the connection's name.",
  arity: 2,
  flags: CLIENT_FLAGS,
  run: ({ client, reply }) => (client.name === '' ? reply.null() : reply.bulkText(client.name)),
});

const setname = command({
  name: 'client|setname',
  summary: 'Names the connection.',
  syntax: 'connection-name',
  arity: 3,
  flags: CLIENT_FLAGS,
  tips: ON_EVERY_NODE,
  run(call) {
    call.client.name = printableWord(call, 2, 'Client names');
    call.reply.ok();
  },
});

const setinfo = command({
  name: 'client|setinfo',
  summary: 'Records which library the connection comes from.',
  syntax: '(LIB-NAME libname | LIB-VER libver)',
  arity: 4,
  flags: CLIENT_FLAGS,
  tips: ON_EVERY_NODE,
  run(call) {
    const { args, client, reply } = call;
    const isName = args.is(2, 'lib-name');
    if (!isName && !args.is(2, 'lib-ver')) throw new ReplyError(`ERR Unrecognized option '${args.excerpt(2)}'`);
    client[isName ? 'libraryName' : 'libraryVersion'] = printableWord(call, 3, args.text(2));
    reply.ok();
  },
});

const info = command({
  name: 'client|info',
  summary: 'Describes the connection.',
  arity: 2,
  flags: CLIENT_FLAGS,
  tips: ['nondeterministic_output'],
  run: ({ client, reply }) => reply.verbatim(`${describeClient(client)}\n`),
});

function kindAt(args: Arguments, index: number): ClientKind {
  const kind = parseClientKind(args.excerpt(index));
  if (kind === undefined) throw new ReplyError(`ERR Unknown client type '${args.excerpt(index)}'`);
  return kind;
}

function listedClients({ args, kernel }: Call): Client[] {
  const { connected } = kernel.clients;
  if (args.count === 2) return [...connected.values()];
  if (args.count === 4 && args.is(2, 'type')) {
    const kind = kindAt(args, 3);
    return [...connected.values()].filter((client) => client.kind === kind);
  }
  if (args.count < 4 || !args.is(2, 'id')) throw SYNTAX_ERROR;
  const invalid = new ReplyError('ERR Invalid client ID');
  const ids = Array.from({ length: args.count - 3 }, (_, i) => args.integer(i + 3, invalid));
  return [...new Set(ids.flatMap((wanted) => connected.get(wanted) ?? []))];
}

const list = command({
  name: 'client|list',
  summary: 'Describes the connections.',
  syntax: '[TYPE (NORMAL | MASTER | REPLICA | PUBSUB)] [ID client-id:integer...]',
  arity: -2,
  flags: CLIENT_ADMIN_FLAGS,
  tips: ['nondeterministic_output'],
  run(call) {
    const lines = listedClients(call).map((client) => `${describeClient(client)}\n`);
    call.reply.verbatim(lines.join(''));
  },
});

type Filter = (client: Client) => boolean;

const KILL_FILTERS = keywords('id', 'type', 'user', 'addr', 'laddr', 'skipme', 'maxage');

function killFilter({ args, kernel, client: caller }: Call, name: string | undefined, index: number): Filter {
  const text = args.text(index);
  switch (name) {
    case 'id': {
      const wanted = args.integerIn(index, 1, INT64_MAX, new ReplyError('ERR client-id should be greater than 0'));
      return (client) => client.id === wanted;
    }
    case 'type': {
      const kind = kindAt(args, index);
      return (client) => client.kind === kind;
    }
    case 'user':
      if (!kernel.acl.users.find(text)) throw new ReplyError(`ERR No such user '${text}'`);
      return (client) => client.user?.name === text;
    case 'addr':
      return (client) => client.connection?.endpoints.remote === text;
    case 'laddr':
      return (client) => client.connection?.endpoints.local === text;
    case 'maxage': {
      const seconds = args.integer(index, new ReplyError('ERR maxage is not an integer or out of range'));
      if (seconds <= 0) throw new ReplyError('ERR maxage should be greater than 0');
      return (client) => kernel.nowMs - client.createdMs >= seconds * 1000;
    }
    case 'skipme':
      if (args.is(index, 'yes')) return (client) => client !== caller;
      if (args.is(index, 'no')) return () => true;
  }
  throw SYNTAX_ERROR;
}

function killMatching({ kernel, client: caller }: Call, filters: Filter[]): number {
  const victims = [...kernel.clients.connected.values()].filter((client) => filters.every((filter) => filter(client)));
  for (const victim of victims) {
    if (victim === caller) victim.closeAfterReply();
    else victim.close();
  }
  return victims.length;
}

const kill = command({
  name: 'client|kill',
  summary: 'Closes the connections that match every filter.',
  syntax:
    '(ip-and-port | ([ID client-id:integer] | [TYPE (NORMAL | MASTER | SLAVE | REPLICA | PUBSUB)] | [USER username] | ' +
    '[ADDR addr] | [LADDR laddr] | [SKIPME (YES | NO)] | [MAXAGE maxage:integer])...)',
  arity: -3,
  flags: CLIENT_ADMIN_FLAGS,
  run(call) {
    const { args, reply } = call;
    if (args.count === 3) {
      if (killMatching(call, [killFilter(call, 'addr', 2)]) === 0) throw new ReplyError('ERR No such client');
      return reply.ok();
    }
    const filters = new Map<string | undefined, Filter>([['skipme', (client) => client !== call.client]]);
    for (let i = 2; i < args.count; i += 2) {
      if (i + 1 === args.count) throw SYNTAX_ERROR;
      const name = args.lookUp(i, KILL_FILTERS);
      filters.set(name, killFilter(call, name, i + 1));
    }
    reply.integer(killMatching(call, [...filters.values()]));
  },
});

const unblock = command({
  name: 'client|unblock',
  summary: "Ends another connection's blocking command, as if it had timed out or with an error.",
  syntax: 'client-id:integer [TIMEOUT | ERROR]',
  arity: -3,
  flags: CLIENT_ADMIN_FLAGS,
  run(call) {
    const { args, kernel, reply } = call;
    if (args.count > 4) throw subcommandSyntaxError(call);
    const asError = args.is(3, 'error');
    if (args.count === 4 && !asError && !args.is(3, 'timeout')) {
      throw new ReplyError('ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR');
    }
    reply.integer(kernel.clients.connected.get(args.integer(2))?.blocked?.interrupt(asError) ? 1 : 0);
  },
});

export const clientCommands = [container, id, getname, setname, setinfo, info, list, kill, unblock];
