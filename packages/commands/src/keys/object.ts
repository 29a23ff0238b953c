/** OBJECT: how a key is stored. */
import { type CommandDeclaration, keyAt, ReplyError } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';

const command = dataCommandGroup('generic');

const AFTER_A_SWITCH =
  'Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.';
const FREQUENCY_NOT_TRACKED = new ReplyError(
  `ERR An LFU maxmemory policy is not selected, access frequency not tracked. ${AFTER_A_SWITCH}`,
);
const IDLE_TIME_NOT_TRACKED = new ReplyError(
  `ERR An LFU maxmemory policy is selected, idle time not tracked. ${AFTER_A_SWITCH}`,
);

function property(name: string, summary: string, answer: (call: DataCall, entry: Pointer) => void): CommandDeclaration {
  return command({
    name: `object|${name}`,
    summary,
    syntax: 'key',
    arity: 3,
    flags: ['readonly'],
    tips: ['nondeterministic_output'],
    keys: [keyAt(2, 'RO')],
    isBrief: true,
    run(call) {
      const entry = call.db.inspect(call.args.at(2), false);
      if (entry === NULL) call.reply.null();
      else answer(call, entry);
    },
  });
}

export const objectCommands = [
  command({ name: 'object', summary: 'Tells how a key is stored.', arity: -2 }),
  property('encoding', "Names the encoding of a key's value.", ({ db, reply }, entry) =>
    reply.bulkText(db.keyspace.values.of(entry).encodingName),
  ),
  property('idletime', 'Returns the seconds since a key was last used.', ({ db, reply }, entry) => {
    if (db.keyspace.access.countsFrequency) throw IDLE_TIME_NOT_TRACKED;
    reply.integer(db.keyspace.access.idleSeconds(entry));
  }),
  property(
    'freq',
    'Returns the logarithmic count of uses that an LFU policy keeps for a key.',
    ({ db, reply }, entry) => {
      if (!db.keyspace.access.countsFrequency) throw FREQUENCY_NOT_TRACKED;
      reply.integer(db.keyspace.access.frequency(entry));
    },
  ),
  property('refcount', 'Counts the keys that hold a value: always 1, as values are never shared.', ({ reply }) =>
    reply.integer(1),
  ),
];
