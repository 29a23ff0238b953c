/** DEBUG, and its subcommands that need no data. Other features add their own. */
import { type Reply, RespWriter } from '@cinnabar/resp';
import { runHiddenSubcommand, subcommandSyntaxError } from '../command/command.ts';
import { commandGroup } from '../command/declaration.ts';
import { ReplyError } from '../errors.ts';
import { enableDebugCommand } from '../parameters.ts';

const command = commandGroup('server');

const NOT_ALLOWED = new ReplyError(
  'ERR DEBUG command not allowed. If the enable-debug-command option is set to "local", you can run it from a local connection, otherwise you need to set this option in the configuration file, and then restart the server.',
);

const container = command({
  name: 'debug',
  summary: 'Tools for testing the server. Off unless `enable-debug-command` allows it.',
  arity: -2,
  flags: ['admin', 'noscript', 'loading', 'stale'],
  hidesSubcommands: true,
  run(call) {
    if (!call.client.isPermitted(call.kernel.config.get(enableDebugCommand))) throw NOT_ALLOWED;
    return runHiddenSubcommand(call);
  },
});

const sleep = command({
  name: 'debug|sleep',
  summary: 'Stops the whole server for a time.',
  syntax: 'seconds:double',
  arity: 3,
  run({ args, reply }) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, args.double(2) * 1000);
    reply.ok();
  },
});

const log = command({
  name: 'debug|log',
  summary: 'Writes a message to the log.',
  syntax: 'message',
  arity: 3,
  run({ args, kernel, reply }) {
    kernel.log.warning(`DEBUG LOG: ${args.text(2)}`);
    reply.ok();
  },
});

const pauseCron = command({
  name: 'debug|pause-cron',
  summary: 'With 1, stops periodic housekeeping, such as closing idle clients.',
  syntax: 'paused:integer',
  arity: 3,
  run({ args, kernel, reply }) {
    kernel.isTicking = args.integer(2) === 0;
    reply.ok();
  },
});

const replybuffer = command({
  name: 'debug|replybuffer',
  summary: 'Has no effect, since a client holds a reply buffer only until its replies are sent.',
  syntax: '(PEAK-RESET-TIME time | RESIZING enabled:integer)',
  arity: 4,
  run(call) {
    if (!call.args.is(2, 'peak-reset-time') && !call.args.is(2, 'resizing')) throw subcommandSyntaxError(call);
    call.reply.ok();
  },
});

const replicate = command({
  name: 'debug|replicate',
  summary: 'Sends a command to replicas and the AOF without running it.',
  syntax: 'command [arg...]',
  arity: -3,
  run(call) {
    call.propagateAll(call.args.slices(2));
    call.reply.ok();
  },
});

const error = command({
  name: 'debug|error',
  summary: 'Replies with the given error.',
  syntax: 'message',
  arity: 3,
  run({ args }) {
    throw new ReplyError(args.text(2));
  },
});

const crashes = ['segfault', 'panic'].map((name) =>
  command({
    name: `debug|${name}`,
    summary: 'Stops the server as a bug would, without saving.',
    arity: 2,
    run() {
      throw new Error(`DEBUG ${name.toUpperCase()} was called`);
    },
  }),
);

function countToThree(reply: Reply, afterEach?: (number: number) => void): void {
  for (let number = 0; number < 3; number++) {
    reply.integer(number);
    afterEach?.(number);
  }
}

/** One reply of each RESP3 type, the same as Redis's, since client libraries test against them. */
const SPECIMENS: Readonly<Record<string, (reply: Reply) => void>> = {
  string: (reply) => reply.bulkText('Hello World'),
  integer: (reply) => reply.integer(12345),
  double: (reply) => reply.double(3141 / 1000),
  bignum: (reply) => reply.bigNumber('1234567999999999999999999999999999999'),
  null: (reply) => reply.null(),
  array(reply) {
    reply.array(3);
    countToThree(reply);
  },
  set(reply) {
    reply.set(3);
    countToThree(reply);
  },
  map(reply) {
    reply.map(3);
    countToThree(reply, (number) => reply.boolean(number === 1));
  },
  attrib(reply) {
    if (reply.protocol === 3 && reply instanceof RespWriter) {
      reply.rawText('|1\r\n$14\r\nkey-popularity\r\n*2\r\n$7\r\nkey:123\r\n:90\r\n');
    }
    reply.bulkText('Some real reply following the attribute');
  },
  push(reply) {
    if (reply.protocol === 2) throw new ReplyError('ERR RESP2 is not supported by this command');
    reply.bulkText('Some real reply following the push reply');
    if (reply instanceof RespWriter) reply.rawText('>2\r\n$17\r\nserver-cpu-usage\r\n:42\r\n');
  },
  verbatim: (reply) => reply.verbatim('This is a verbatim\nstring'),
  true: (reply) => reply.boolean(true),
  false: (reply) => reply.boolean(false),
};

const protocol = command({
  name: 'debug|protocol',
  summary: 'Replies with an example of a RESP3 type.',
  syntax: 'type',
  arity: 3,
  run({ args, reply }) {
    const names = Object.keys(SPECIMENS);
    const name = names.find((candidate) => args.is(2, candidate));
    if (name !== undefined) return SPECIMENS[name]!(reply);
    throw new ReplyError(`ERR Wrong protocol type name. Please use one of the following: ${names.join('|')}`);
  },
});

export const debugCommands = [container, sleep, log, pauseCron, replybuffer, replicate, error, ...crashes, protocol];
