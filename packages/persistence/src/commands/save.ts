/** The commands that save and reload. */
import { Blocked, type Call, commandGroup, type Ending, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { LoadError, Loading, type Steps } from '../loading.ts';
import { Saver } from '../saver.ts';
import { Snapshots } from '../snapshot/snapshots.ts';

const command = commandGroup('server');

const FAILED = new ReplyError('ERR');
const ALREADY_SAVING = new ReplyError('ERR Background save already in progress');
const OTHER_SNAPSHOT = new ReplyError(
  "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.",
);
const CANNOT_LOAD_NOW = new ReplyError('ERR Data cannot be loaded inside a transaction or while other data is loading');

const save = command({
  name: 'save',
  summary: 'Writes a snapshot, and serves nobody until that is done.',
  arity: 1,
  flags: ['admin', 'noscript', 'no_async_loading', 'no_multi'],
  run({ kernel, reply }) {
    const saver = kernel.get(Saver);
    if (saver.isRunning) throw ALREADY_SAVING;
    if (!saver.saveNow()) throw FAILED;
    reply.ok();
  },
});

const bgsave = command({
  name: 'bgsave',
  summary: 'Writes a snapshot in the background. With SCHEDULE, it waits for any other snapshot to end.',
  syntax: '[SCHEDULE]',
  arity: -1,
  flags: ['admin', 'noscript', 'no_async_loading'],
  run({ args, kernel, parent, reply }) {
    const saver = kernel.get(Saver);
    if (args.count > (args.is(1, 'schedule') ? 2 : 1)) throw SYNTAX_ERROR;
    if (saver.isRunning) throw ALREADY_SAVING;
    if (parent === undefined && kernel.get(Snapshots).isFree) {
      void saver.saveInBackground();
      if (!saver.isRunning) throw FAILED;
      return reply.status('Background saving started');
    }
    if (parent === undefined && args.count === 1) throw OTHER_SNAPSHOT;
    saver.schedule();
    reply.status('Background saving scheduled');
  },
});

const lastsave = command({
  name: 'lastsave',
  summary: 'Tells when a snapshot was last saved, in seconds since the epoch.',
  arity: 1,
  flags: ['loading', 'stale', 'fast'],
  categories: ['admin', 'dangerous'],
  tips: ['nondeterministic_output'],
  run: ({ kernel, reply }) => reply.integer(Math.floor(kernel.get(Saver).lastSaveMs / 1000)),
});

export function expectMayLoad({ canBlock, kernel }: Call): void {
  if (!canBlock || kernel.get(Loading).isActive) throw CANNOT_LOAD_NOW;
}

/** Has the client wait for a load, during which others get -LOADING. */
export function loadFor({ kernel }: Call, steps: Steps, failure: ReplyError): Ending {
  const loading = kernel.get(Loading);
  const end = loading.begin();
  let hasFailed = false;
  const loaded = loading.run(steps).catch((error: Error) => {
    kernel.log.warning(error.message);
    hasFailed = true;
  });
  return Blocked.until(
    loaded.then(() => kernel.guard(end)),
    (reply) => {
      if (hasFailed) throw failure;
      reply.ok();
    },
  );
}

const RELOAD_OPTIONS = ['merge', 'noflush', 'nosave'];
const UNKNOWN_RELOAD_OPTION = new ReplyError('ERR DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.');
const RELOAD_FAILED = new ReplyError('ERR Error trying to load the RDB dump, check server logs.');

const reload = command({
  name: 'debug|reload',
  summary: 'Saves, then loads the snapshot. With NOFLUSH, its keys are added to the present ones and replace them.',
  syntax: '[MERGE] [NOFLUSH] [NOSAVE]',
  arity: -2,
  run(call) {
    const { kernel } = call;
    const saver = kernel.get(Saver);
    const options = call.args.texts(2).map((option) => option.toLowerCase());
    if (options.some((option) => !RELOAD_OPTIONS.includes(option))) throw UNKNOWN_RELOAD_OPTION;
    expectMayLoad(call);
    if (!options.includes('nosave') && !saver.saveNow()) throw FAILED;
    function* steps(): Steps {
      const settings = {
        dropsOverdue: kernel.role === 'master',
        isMerging: options.includes('noflush'),
        matchesLog: !options.includes('nosave'),
      };
      if ((yield* kernel.get(Loading).snapshotFile(saver.path, settings)) === undefined)
        throw new LoadError(`There is no ${saver.path} to load`);
      if (!settings.isMerging) saver.forgetChanges();
      kernel.log.notice('DB reloaded by DEBUG RELOAD');
    }
    return loadFor(call, steps(), RELOAD_FAILED);
  },
});

export const saveCommands = [save, bgsave, lastsave, reload];
