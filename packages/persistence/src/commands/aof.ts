/** The commands of the append-only file. */
import { Blocked, commandGroup, ReplyError } from '@cinnabar/kernel';
import { Aof } from '../aof/aof.ts';
import { Replay } from '../aof/replay.ts';
import { LoadError, type Steps } from '../loading.ts';
import { Saver } from '../saver.ts';
import { Snapshots } from '../snapshot/snapshots.ts';
import { expectMayLoad, loadFor } from './save.ts';

const command = commandGroup('server');

const SCHEDULED = 'Background append only file rewriting scheduled';
const CANNOT_MOVE_NOW = new ReplyError('ERR The AOF cannot be moved to the new dir inside a transaction');
const ALREADY_REWRITING = new ReplyError('ERR Background append only file rewriting already in progress');
const REWRITE_FAILED = new ReplyError(
  "ERR Can't execute an AOF background rewriting. Please check the server logs for more information.",
);
const NOTHING_TO_LOAD = new ReplyError('ERR There is no complete AOF to load');
const LOAD_FAILED = new ReplyError('ERR Error trying to load the AOF files, check server logs.');

const bgrewriteaof = command({
  name: 'bgrewriteaof',
  summary: 'Replaces the append-only files by a snapshot, in the background.',
  arity: 1,
  flags: ['admin', 'noscript', 'no_async_loading'],
  run({ canBlock, kernel, parent, reply }) {
    const aof = kernel.get(Aof);
    if (aof.rewrite?.isScheduled === false) throw ALREADY_REWRITING;
    if (aof.isEnabled && aof.folder.isLeftBehind) {
      if (!canBlock) throw CANNOT_MOVE_NOW;
      let hasMoved = false;
      const moved = aof.move().then((result) => (hasMoved = result));
      return Blocked.until(moved, (later) => {
        if (!hasMoved) throw REWRITE_FAILED;
        later.status(SCHEDULED);
      });
    }
    const mustWait = parent !== undefined || !kernel.get(Snapshots).isFree;
    const rewrite = aof.rewrite ?? aof.startRewrite();
    if (mustWait) return reply.status(SCHEDULED);
    return Blocked.until(rewrite.begun, (later) => {
      if (!rewrite.hasBegun) throw REWRITE_FAILED;
      later.status('Background append only file rewriting started');
    });
  },
});

const loadaof = command({
  name: 'debug|loadaof',
  summary: 'Replaces the data by what the append-only files hold.',
  arity: 2,
  run(call) {
    const { kernel } = call;
    const aof = kernel.get(Aof);
    expectMayLoad(call);
    aof.syncNow();
    if (aof.isEnabled && !aof.isSound) throw NOTHING_TO_LOAD;
    function* steps(): Steps {
      // A rewrite would delete files that are still to be read.
      aof.cancelRewrite();
      yield aof.folder.open();
      if (!aof.folder.isOpen) throw new LoadError('The AOF cannot be opened');
      try {
        yield* new Replay(kernel).run(aof.paths);
      } finally {
        if (!aof.isEnabled) void aof.folder.close();
      }
      kernel.get(Saver).forgetChanges();
      kernel.log.notice('Append Only File loaded by DEBUG LOADAOF');
    }
    return loadFor(call, steps(), LOAD_FAILED);
  },
});

const flushSleep = command({
  name: 'debug|aof-flush-sleep',
  summary: 'Stops the whole server for a time before each write to the append-only file.',
  syntax: 'microseconds:integer',
  arity: 3,
  run({ args, kernel, reply }) {
    kernel.get(Aof).appender.writeDelayMs = args.integer(2) / 1000;
    reply.ok();
  },
});

export const aofCommands = [bgrewriteaof, loadaof, flushSleep];
