/** Commands about the server as a whole. */
import { commandGroup } from '../command/declaration.ts';
import { keywords } from '../dispatch/arguments.ts';
import { Blocked, type Waiter } from '../dispatch/endings.ts';
import { ReplyError, SYNTAX_ERROR } from '../errors.ts';
import type { ShutdownOptions } from '../lifecycle.ts';
import { CINNABAR_VERSION, REDIS_VERSION } from '../version.ts';

const command = commandGroup('server');

const info = command({
  name: 'info',
  summary: 'Reports the state and statistics of the server.',
  syntax: '[section...]',
  arity: -1,
  flags: ['loading', 'stale'],
  categories: ['dangerous'],
  tips: ['nondeterministic_output', 'request_policy:all_shards', 'response_policy:special'],
  run: ({ args, kernel, reply }) => reply.verbatim(kernel.info.render(args.texts(1))),
});

const time = command({
  name: 'time',
  summary: "Returns the server's time, as seconds and microseconds.",
  arity: 1,
  flags: ['loading', 'stale', 'fast'],
  tips: ['nondeterministic_output'],
  run(call) {
    const { kernel, reply, origin } = call;
    const micros = (origin === 'script' && call.scriptMicros) || kernel.clock.nowMicros();
    call.scriptMicros = micros;
    reply.array(2);
    reply.bulkInteger(Math.floor(micros / 1e6));
    reply.bulkInteger(micros % 1e6);
  },
});

const lolwut = command({
  name: 'lolwut',
  summary: 'Shows the version.',
  syntax: '[VERSION version:integer]',
  arity: -1,
  flags: ['readonly', 'fast'],
  run({ args, reply }) {
    if (args.count > 2 && args.is(1, 'version')) args.integer(2);
    reply.verbatim(`Cinnabar ${CINNABAR_VERSION}, Redis ver. ${REDIS_VERSION}\n`);
  },
});

const SHUTDOWN_OPTIONS = keywords('nosave', 'save', 'now', 'force', 'abort');
const SHUTDOWN_FAILED = new ReplyError('ERR Errors trying to SHUTDOWN. Check logs.');

function shutDownFor(waiter: Waiter, options: ShutdownOptions): void {
  const { lifecycle, log } = waiter.call.kernel;
  log.warning('User requested shutdown...');
  lifecycle.shutDown(options).catch((error: Error) => {
    log.warning(`Errors trying to shut down the server: ${error.message}`);
    waiter.finish(() => {
      throw SHUTDOWN_FAILED;
    });
  });
}

const shutdown = command({
  name: 'shutdown',
  summary: 'Saves the data, if so configured, and stops the server.',
  syntax: '[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]',
  arity: -1,
  flags: ['admin', 'noscript', 'loading', 'stale', 'no_multi', 'allow_busy'],
  run({ args, kernel, reply }) {
    const given = new Set(Array.from({ length: args.count - 1 }, (_, i) => args.lookUp(i + 1, SHUTDOWN_OPTIONS)));
    const conflicts = (given.has('abort') && given.size > 1) || (given.has('save') && given.has('nosave'));
    if (given.has(undefined) || conflicts) throw SYNTAX_ERROR;
    if (given.has('abort')) {
      if (!kernel.lifecycle.abortShutdown()) throw new ReplyError('ERR No shutdown in progress.');
      return reply.ok();
    }
    // A script that is part-way through has left data that must not be saved.
    const busy = kernel.dispatcher.suspension?.busy;
    if (busy !== undefined && !given.has('nosave')) throw busy;
    const save = given.has('save') || (given.has('nosave') ? false : undefined);
    const enlist = (waiter: Waiter): (() => void) => {
      shutDownFor(waiter, { save, now: given.has('now'), force: given.has('force') });
      return () => {};
    };
    return new Blocked({
      timeoutMs: 0,
      enlist,
      timeOut: () => reply.error(SHUTDOWN_FAILED.text),
      isUninterruptible: true,
    });
  },
});

export const serverCommands = [info, time, lolwut, shutdown];
