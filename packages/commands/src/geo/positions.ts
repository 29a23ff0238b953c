/** Storing positions, and reading them back by member. */
import { NameTable } from '@cinnabar/bytes';
import { keyAt, SYNTAX_ERROR } from '@cinnabar/kernel';
import { sortedSetType } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import { geohashOf, metresBetween, type Position, scoreOfPosition } from '@cinnabar/structures';
import { AddOption, addMembers, addOptionsOf, type Layout } from '../sorted-sets/add.ts';
import { command, positionAt, positionOf, replyDistance, replyPosition, UNIT_SYNTAX, unitAt } from './shared.ts';

const OPTIONS = new NameTable<AddOption>([
  ['nx', AddOption.OnlyNew],
  ['xx', AddOption.OnlyExisting],
  ['ch', AddOption.CountsChanged],
]);

const POSITION_AND_MEMBER: Layout = {
  words: 3,
  scoreAt(args, index) {
    const { longitude, latitude } = positionAt(args, index);
    return scoreOfPosition(longitude, latitude);
  },
};

const READS_MEMBERS = { flags: ['readonly'], keys: [keyAt(1, 'RO access')], memberAt: 2 } as const;

const geoadd = command({
  name: 'geoadd',
  summary: 'Adds members at positions on Earth to a sorted set, or moves them.',
  syntax: 'key [NX | XX] [CH] (longitude:double latitude:double member)...',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW update')],
  memberAt: 4,
  run(call) {
    const { args } = call;
    const { options, first } = addOptionsOf(args, OPTIONS, POSITION_AND_MEMBER);
    if (options & AddOption.OnlyNew && options & AddOption.OnlyExisting) throw SYNTAX_ERROR;
    addMembers(call, options, first, POSITION_AND_MEMBER);
  },
});

const geodist = command({
  ...READS_MEMBERS,
  name: 'geodist',
  summary: 'Returns the distance between two members.',
  syntax: `key member1 member2 [${UNIT_SYNTAX}]`,
  arity: -4,
  run({ db, args, reply }) {
    if (args.count > 5) throw SYNTAX_ERROR;
    const unit = args.count === 5 ? unitAt(args, 4) : 1;
    const set = db.find(sortedSetType, args.at(1));
    const from = positionOf(set, args.at(2));
    const to = positionOf(set, args.at(3));
    if (from === undefined || to === undefined) reply.null();
    else replyDistance(reply, set!.scratch, metresBetween(from, to) / unit);
  },
});

function describingCommand(name: string, what: string, describe: (reply: Reply, position?: Position) => void) {
  return command({
    ...READS_MEMBERS,
    name,
    summary: `Returns the ${what} of members.`,
    syntax: 'key [member...]',
    arity: -2,
    run({ db, args, reply }) {
      const set = db.find(sortedSetType, args.at(1));
      reply.array(args.count - 2);
      for (let i = 2; i < args.count; i++) describe(reply, positionOf(set, args.at(i)));
    },
  });
}

export const positionCommands = [
  geoadd,
  geodist,
  describingCommand('geopos', 'longitudes and latitudes', (reply, position) =>
    position === undefined ? reply.nullArray() : replyPosition(reply, position),
  ),
  describingCommand('geohash', 'geohashes', (reply, position) =>
    position === undefined ? reply.null() : reply.bulkText(geohashOf(position)),
  ),
];
