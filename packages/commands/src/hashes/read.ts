/** Commands that read fields. */
import type { Slice } from '@cinnabar/bytes';
import { type CommandDeclaration, keyAt } from '@cinnabar/kernel';
import { dataCommandGroup, type HashValue, hashType, Listing } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import type { DataCall } from '../shared/call.ts';
import { replyMemberScan } from '../shared/member-scan.ts';
import { type Population, picksOf, replyRandomMembers } from '../shared/random-members.ts';
import { SCAN_SYNTAX } from '../shared/scan.ts';
import { findHash } from './lookup.ts';

const command = dataCommandGroup('hash');

const ONE_FIELD = { syntax: 'key field', arity: 3, flags: ['readonly', 'fast'], memberAt: 2 } as const;
/** Keeps each effect of a large expiry within what a replica takes in one command. */
const FIELDS_AN_EFFECT = 1024;

export function replyValueOf(reply: Reply, hash: HashValue | undefined, field: Slice): void {
  const value = hash?.get(field);
  if (value === undefined) reply.null();
  else reply.bulk(value);
}

const hget = command({
  ...ONE_FIELD,
  name: 'hget',
  summary: 'Returns the value of a field of a hash.',
  keys: [keyAt(1, 'RO access')],
  run: (call) => replyValueOf(call.reply, findHash(call), call.args.at(2)),
});

const hmget = command({
  ...ONE_FIELD,
  name: 'hmget',
  summary: 'Returns the values of several fields of a hash.',
  syntax: 'key field...',
  arity: -3,
  keys: [keyAt(1, 'RO access')],
  run(call) {
    const { args, reply } = call;
    const hash = findHash(call);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) replyValueOf(reply, hash, args.at(i));
  },
});

const hexists = command({
  ...ONE_FIELD,
  name: 'hexists',
  summary: 'Tells whether a hash has a field.',
  keys: [keyAt(1, 'RO')],
  run: (call) => call.reply.integer(findHash(call)?.get(call.args.at(2)) === undefined ? 0 : 1),
});

const hstrlen = command({
  ...ONE_FIELD,
  name: 'hstrlen',
  summary: 'Returns the length of the value of a field of a hash.',
  keys: [keyAt(1, 'RO')],
  run: (call) => call.reply.integer(findHash(call)?.get(call.args.at(2))?.length ?? 0),
});

const hlen = command({
  name: 'hlen',
  summary: 'Counts the fields of a hash.',
  syntax: 'key',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run: ({ db, args, reply }) => reply.integer(db.find(hashType, args.at(1))?.size ?? 0),
});

function listingCommand(name: string, what: string, listing: Listing): CommandDeclaration {
  return command({
    name,
    summary: `Returns all the ${what} of a hash.`,
    syntax: 'key',
    arity: 2,
    flags: ['readonly'],
    tips: ['nondeterministic_output_order'],
    keys: [keyAt(1, 'RO access')],
    run({ db, args, reply }) {
      const hash = db.find(hashType, args.at(1));
      if (hash !== undefined) hash.list(reply, listing);
      else if (listing === Listing.Both) reply.map(0);
      else reply.array(0);
    },
  });
}

/** The fields that are not overdue. Those that are get removed, where that is ours to do. */
function livePopulation({ db, args }: DataCall): Population | undefined {
  const { expiry } = db.keyspace;
  const key = args.at(1);
  const hash = db.find(hashType, key);
  while (hash?.hasOverdue && expiry.mayRemove) {
    if (!expiry.fields.expireAny(db, key, hash, FIELDS_AN_EFFECT)) return undefined;
  }
  if (!hash?.hasOverdue) return hash;
  const places = hash.places();
  if (places.length === 0) return undefined;
  return {
    size: places.length,
    hasRandomAccess: true,
    randomPlace: () => places[Math.floor(Math.random() * places.length)]!,
    places: () => places,
    replyMember: (reply, place) => hash.replyMember(reply, place),
    replyValue: (reply, place) => hash.replyValue(reply, place),
  };
}

const hrandfield = command({
  name: 'hrandfield',
  summary: 'Returns fields of a hash at random. With a negative count, they may repeat.',
  syntax: 'key [count:integer [WITHVALUES]]',
  arity: -2,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RO access')],
  run(call) {
    const picks = picksOf(call, 'withvalues');
    replyRandomMembers(call, livePopulation(call), picks);
  },
});

const hscan = command({
  name: 'hscan',
  summary: 'Returns some fields of a hash with their values, and a cursor for more.',
  syntax: `key ${SCAN_SYNTAX} [NOVALUES]`,
  arity: -3,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RO access')],
  run: (call) => replyMemberScan(call, hashType, 'novalues'),
});

export const readCommands = [
  hget,
  hmget,
  hexists,
  hstrlen,
  hlen,
  listingCommand('hgetall', 'fields and values', Listing.Both),
  listingCommand('hkeys', 'fields', Listing.Fields),
  listingCommand('hvals', 'values', Listing.Values),
  hrandfield,
  hscan,
];
