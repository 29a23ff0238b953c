import { type CommandDeclaration, keyAt } from '@cinnabar/kernel';
import { type List, listType } from '@cinnabar/keyspace';
import { End } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { command, pushEvent } from './shared.ts';

function pushAll({ db, args, reply }: DataCall, list: List, end: End): void {
  const { count } = args;
  let textBytes = 0;
  for (let i = 2; i < count; i++) textBytes += args.at(i).length;
  list.expect(count - 2, textBytes);
  let length = 0;
  for (let i = 2; i < count; i++) length = list.pushExpected(end, args.at(i));
  db.changed(args.at(1), pushEvent(end), count - 2);
  reply.integer(length);
}

function push(name: string, summary: string, end: End, createsList: boolean): CommandDeclaration {
  return command({
    name,
    summary,
    syntax: 'key element...',
    arity: -3,
    flags: ['write', 'denyoom', 'fast'],
    keys: [keyAt(1, 'RW insert')],
    run(call) {
      const { db, args, reply } = call;
      const list = db.findForWrite(listType, args.at(1));
      if (list === undefined && !createsList) reply.integer(0);
      else pushAll(call, list ?? db.create(listType, args.at(1)), end);
    },
  });
}

export const pushCommands = [
  push('lpush', 'Adds elements at the head of a list, creating it if need be.', End.Head, true),
  push('rpush', 'Adds elements at the tail of a list, creating it if need be.', End.Tail, true),
  push('lpushx', 'Adds elements at the head of a list that exists.', End.Head, false),
  push('rpushx', 'Adds elements at the tail of a list that exists.', End.Tail, false),
];
