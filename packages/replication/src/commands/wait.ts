/** Commands that wait until a client's writes are on replicas or on disk. */
import {
  afterIo,
  Blocked,
  type Call,
  checkTimeout,
  commandGroup,
  type Ending,
  type Hook,
  NOT_POSITIVE,
  ReplyError,
} from '@cinnabar/kernel';
import { Aof } from '@cinnabar/persistence';
import { type ReplyValue, writeValue } from '@cinnabar/resp';
import { Replication } from '../replication.ts';

const command = commandGroup('generic');

const BAD_TIMEOUT = new ReplyError('ERR timeout is not an integer or out of range');
const COMMON = {
  flags: ['blocking'],
  categories: ['connection'],
  tips: ['request_policy:all_shards', 'response_policy:agg_min'],
} as const;

interface Goal {
  isReached(): boolean;
  answer(): ReplyValue;
  /** After any of these it may have been reached. */
  readonly hooks: readonly Hook[];
}

function waitFor(call: Call, timeoutAt: number, { isReached, answer, hooks }: Goal): Ending {
  const { args, kernel } = call;
  const timeoutMs = checkTimeout(call, args.integer(timeoutAt, BAD_TIMEOUT));
  if (isReached()) return writeValue(call.reply, answer());
  return new Blocked({
    timeoutMs,
    timeOut: (reply) => writeValue(reply, answer()),
    enlist(waiter) {
      const finish = (): void => waiter.finish(({ reply }) => writeValue(reply, answer()));
      const check = (): void => {
        // A hook may fire in the middle of another command, or of a flush.
        if (isReached()) afterIo(finish);
      };
      const cleanUps = hooks.map((hook) => hook.add(check));
      kernel.get(Replication).source.askForAcks();
      return () => {
        for (const cleanUp of cleanUps) cleanUp();
      };
    },
  });
}

const wait = command({
  ...COMMON,
  name: 'wait',
  summary: "Waits until so many replicas have the connection's writes, and returns how many do.",
  syntax: 'numreplicas:integer timeout:integer',
  arity: 3,
  run(call) {
    const { args, client, kernel } = call;
    const { source, replicas } = kernel.get(Replication);
    if (kernel.role === 'replica') {
      throw new ReplyError(
        'ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.',
      );
    }
    const wanted = args.integer(1);
    const offset = source.offsetOf(client);
    const answer = (): number => replicas.countAt(offset);
    return waitFor(call, 2, { answer, isReached: () => answer() >= wanted, hooks: [replicas.changed] });
  },
});

const waitaof = command({
  ...COMMON,
  name: 'waitaof',
  summary: "Waits until the connection's writes are synced to the AOF, here and on so many replicas.",
  syntax: 'numlocal:integer numreplicas:integer timeout:integer',
  arity: 4,
  run(call) {
    const { args, client, kernel } = call;
    const { source, replicas } = kernel.get(Replication);
    const aof = kernel.get(Aof);
    const wantedHere = args.integerIn(1, 0, 1);
    const wantedReplicas = args.integerIn(2, 0, Number.MAX_VALUE, NOT_POSITIVE);
    if (kernel.role === 'replica') {
      throw new ReplyError(
        'ERR WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.',
      );
    }
    const aofIsOff = new ReplyError('ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.');
    if (wantedHere === 1 && !aof.isEnabled) throw aofIsOff;
    kernel.effects.flush();
    // A replica without an AOF has synced nothing, which is offset 0.
    const offset = Math.max(source.offsetOf(client), 1);
    const aofBytes = aof.consumedBytes + kernel.effects.pendingBytes;
    const here = (): number => Number(aof.isEnabled && aof.syncedBytes >= aofBytes);
    const isHopeless = (): boolean => wantedHere === 1 && !aof.isEnabled;
    return waitFor(call, 3, {
      answer() {
        if (isHopeless()) throw aofIsOff;
        return [here(), replicas.countAt(offset, true)];
      },
      isReached: () => isHopeless() || (here() >= wantedHere && replicas.countAt(offset, true) >= wantedReplicas),
      hooks: [replicas.changed, aof.synced, aof.statusChanged],
    });
  },
});

export const waitCommands = [wait, waitaof];
