/** Greeting, logging in and leaving. */
import { writeValue } from '@cinnabar/resp';
import { DEFAULT_USER } from '../acl/users.ts';
import type { Client } from '../clients/client.ts';
import { commandGroup, type Flag } from '../command/declaration.ts';
import { secretsAfter, secretsFrom } from '../command/secrets.ts';
import type { Call } from '../dispatch/call.ts';
import { ReplyError, SYNTAX_ERROR, wrongArgumentCount } from '../errors.ts';
import { REDIS_VERSION } from '../version.ts';

const command = commandGroup('connection');

const ALWAYS_ALLOWED: readonly Flag[] = ['noscript', 'loading', 'stale', 'fast', 'no_auth', 'allow_busy'];

const BAD_VERSION = new ReplyError('ERR Protocol version is not an integer or out of range');
const UNSUPPORTED_VERSION = new ReplyError('NOPROTO unsupported protocol version');
const NO_PASSWORD_CONFIGURED = new ReplyError(
  'ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?',
);
const HELLO_NEEDS_AUTH = new ReplyError(
  'NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time',
);

/** CLIENT LIST makes one string of every client's names, and ACL LOG keeps them. */
const LONGEST_NAME = 4096;

/** A word that will stand in CLIENT LIST, where a space would make it look like more fields. */
export function printableWord({ args }: Call, index: number, what: string): string {
  if (args.at(index).length > LONGEST_NAME)
    throw new ReplyError(`ERR ${what} cannot be longer than ${LONGEST_NAME} bytes.`);
  const text = args.text(index);
  if (/[^!-~]/.test(text)) throw new ReplyError(`ERR ${what} cannot contain spaces, newlines or special characters.`);
  return text;
}

const ping = command({
  name: 'ping',
  summary: 'Replies PONG, or the given message.',
  syntax: '[message]',
  arity: -1,
  flags: ['fast'],
  tips: ['request_policy:all_shards', 'response_policy:all_succeeded'],
  run({ args, reply, client }) {
    if (args.count > 2) throw wrongArgumentCount('ping');
    // A RESP2 subscriber can only tell replies from messages by their shape.
    if (client.kind === 'pubsub' && reply.protocol === 2) {
      reply.array(2);
      reply.bulkText('pong');
      if (args.count === 1) reply.bulkText('');
    } else if (args.count === 1) reply.status('PONG');
    if (args.count === 2) reply.bulk(args.at(1));
  },
});

const echo = command({
  name: 'echo',
  summary: 'Replies with the given message.',
  syntax: 'message',
  arity: 2,
  flags: ['loading', 'stale', 'fast'],
  run: ({ args, reply }) => reply.bulk(args.at(1)),
});

const auth = command({
  name: 'auth',
  summary: 'Logs in, as the default user unless another is named.',
  syntax: '[username] password',
  arity: -2,
  flags: ALWAYS_ALLOWED,
  findSecrets: secretsFrom(1),
  run(call) {
    const { args, reply } = call;
    const { acl } = call.kernel;
    if (args.count > 3) throw SYNTAX_ERROR;
    if (args.count === 2 && acl.users.default.profile.acceptsAnyPassword) throw NO_PASSWORD_CONFIGURED;
    acl.logIn(call, args.count === 3 ? args.text(1) : DEFAULT_USER, args.at(args.count - 1));
    reply.ok();
  },
});

const hello = command({
  name: 'hello',
  summary: 'Chooses the protocol version, optionally logs in and names the connection, and describes the server.',
  syntax: '[protover:integer [AUTH username password] [SETNAME clientname]]',
  arity: -1,
  flags: ALWAYS_ALLOWED,
  findSecrets: secretsAfter({ auth: 2 }),
  run(call) {
    const { args, client, kernel } = call;
    const version = args.count > 1 ? args.integer(1, BAD_VERSION) : client.output.writer.protocol;
    if (version !== 2 && version !== 3) throw UNSUPPORTED_VERSION;
    let userAt = 0;
    let name = client.name;
    for (let i = 2; i < args.count; i++) {
      if (args.is(i, 'auth') && i + 2 < args.count) {
        userAt = i + 1;
        i += 2;
      } else if (args.is(i, 'setname') && i + 1 < args.count) name = printableWord(call, ++i, 'Client names');
      else throw new ReplyError(`ERR Syntax error in HELLO option '${args.excerpt(i)}'`);
    }
    if (userAt !== 0) kernel.acl.logIn(call, args.text(userAt), args.at(userAt + 1));
    if (kernel.acl.mustLogIn(client)) throw HELLO_NEEDS_AUTH;
    client.name = name;
    client.output.writer.protocol = version;
    describeServer(call);
  },
});

function describeServer({ reply, client, kernel }: Call): void {
  const facts = {
    server: 'redis',
    version: REDIS_VERSION,
    proto: client.output.writer.protocol,
    id: client.id,
    mode: kernel.mode,
    ...(kernel.mode !== 'sentinel' && { role: kernel.role }),
    modules: kernel.describeModules(),
  };
  writeValue(reply, facts);
}

const quit = command({
  name: 'quit',
  summary: 'Closes the connection once its replies are sent.',
  arity: -1,
  flags: [...ALWAYS_ALLOWED, 'never_queued'],
  run({ reply, client }) {
    reply.ok();
    client.closeAfterReply();
  },
});

const reset = command({
  name: 'reset',
  summary: 'Returns the connection to the state of a new one.',
  arity: 1,
  flags: [...ALWAYS_ALLOWED, 'never_queued'],
  run(call) {
    resetSession(call.client);
    call.reply.status('RESET');
  },
});

function resetSession(client: Client): void {
  const { kernel } = client;
  if (client.kind === 'replica' || client.kind === 'master') {
    throw new ReplyError('ERR can only reset normal client connections');
  }
  kernel.clients.released.emit(client);
  kernel.acl.logOut(client);
  client.db = kernel.firstDatabase;
  client.output.writer.protocol = 2;
  client.name = '';
}

export const connectionCommands = [ping, echo, auth, hello, quit, reset];
