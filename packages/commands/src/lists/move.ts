/** Moving an element from an end of one list to an end of another, or of the same. */
import { type Ending, keyAt } from '@cinnabar/kernel';
import { listType } from '@cinnabar/keyspace';
import { End } from '@cinnabar/structures';
import { timeoutSecondsAt } from '../shared/blocking.ts';
import type { DataCall } from '../shared/call.ts';
import { waitForLists } from './pop.ts';
import { command, endAt, popEvent, pushEvent, removed } from './shared.ts';

const keys = [keyAt(1, 'RW access delete'), keyAt(2, 'RW insert')];

/** Returns false, having replied nothing, if there is no source. */
function move({ db, args, reply }: DataCall, from: End, to: End): boolean {
  const sourceKey = args.at(1);
  const targetKey = args.at(2);
  const source = db.findForWrite(listType, sourceKey);
  if (source === undefined) return false;
  const target = targetKey.equals(sourceKey) ? source : db.findOrCreate(listType, targetKey);
  const element = source.peek(from);
  reply.bulk(element);
  if (target === source) source.rotate(from, to);
  else {
    target.push(to, element);
    source.pop(from, 1);
  }
  db.changed(targetKey, pushEvent(to), 0);
  removed(db, sourceKey, source, popEvent(from), 1);
  return true;
}

/** The timeout is the last argument. Without it, the request is one for the command `effect`. */
function moveOrWait(call: DataCall, from: End, to: End, effect: string): Ending {
  const { args, reply } = call;
  const timeoutMs = timeoutSecondsAt(call, args.count - 1);
  if (!move(call, from, to)) return call.canBlock ? waitForLists(call, 1, 2, timeoutMs) : reply.null();
  if (call.isPropagating) call.propagate(effect, ...Array.from({ length: args.count - 2 }, (_, i) => args.at(i + 1)));
}

const lmove = command({
  name: 'lmove',
  summary: 'Moves an element from an end of one list to an end of another, and returns it.',
  syntax: 'source:key destination:key (LEFT | RIGHT) (LEFT | RIGHT)',
  arity: 5,
  flags: ['write', 'denyoom'],
  keys,
  isBrief: true,
  run(call) {
    if (!move(call, endAt(call.args, 3), endAt(call.args, 4))) call.reply.null();
  },
});

const rpoplpush = command({
  name: 'rpoplpush',
  summary: 'Moves the tail of one list to the head of another, and returns it.',
  syntax: 'source:key destination:key',
  arity: 3,
  flags: ['write', 'denyoom'],
  keys,
  isBrief: true,
  run(call) {
    if (!move(call, End.Tail, End.Head)) call.reply.null();
  },
});

const blmove = command({
  name: 'blmove',
  summary: 'Moves an element from an end of one list to an end of another, waiting until there is one.',
  syntax: 'source:key destination:key (LEFT | RIGHT) (LEFT | RIGHT) timeout:double',
  arity: 6,
  flags: ['write', 'denyoom', 'blocking'],
  keys,
  isBrief: true,
  run: (call) => moveOrWait(call, endAt(call.args, 3), endAt(call.args, 4), 'LMOVE'),
});

const brpoplpush = command({
  name: 'brpoplpush',
  summary: 'Moves the tail of one list to the head of another, waiting until there is one.',
  syntax: 'source:key destination:key timeout:double',
  arity: 4,
  flags: ['write', 'denyoom', 'blocking'],
  keys,
  isBrief: true,
  run: (call) => moveOrWait(call, End.Tail, End.Head, 'RPOPLPUSH'),
});

export const moveCommands = [lmove, rpoplpush, blmove, brpoplpush];
