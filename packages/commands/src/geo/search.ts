/** Finding the members within a circle or a box. */
import { type Arguments, type KeyUse, keyAfter, keyAt } from '@cinnabar/kernel';
import { NO_PLACE, type SortedSet, SortedSetBuilder, sortedSetType } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import { Position } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { storeResult } from '../shared/store.ts';
import { type Form, firstOptionOf, Query, sourceIndexOf } from './query.ts';
import { command, replyDistance, replyPosition, UNIT_SYNTAX } from './shared.ts';

/** Spares a small COUNT from sorting after every few matches. */
const SPARE_MATCHES = 16;

interface Match {
  readonly place: number;
  readonly metres: number;
}

function keepBest(matches: Match[], { direction, count }: Query): Match[] {
  if (direction !== 0) matches.sort((a, b) => (a.metres < b.metres ? -direction : a.metres > b.metres ? direction : 0));
  matches.length = Math.min(matches.length, count);
  return matches;
}

function findMatches(set: SortedSet, query: Query): Match[] {
  const { members } = set;
  const { area, count, direction, takesAny } = query;
  const position = new Position();
  const matches: Match[] = [];
  // Under COUNT the matches are cut back as they come, so that the work of sorting depends on the count.
  let cutoff = Number.POSITIVE_INFINITY;
  for (const { from, to } of area.scoreRanges()) {
    const first = members.countBelow({ score: from, member: undefined, passesTies: false });
    set.seek(first, members.countBelow({ score: to, member: undefined, passesTies: false }) - first);
    for (let place = set.next(); place !== NO_PLACE; place = set.next()) {
      const metres = area.metresTo(position.decode(members.scoreAt(place)));
      if (!(metres * direction < cutoff)) continue;
      const found = matches.push({ place, metres });
      if (takesAny && found === count) return keepBest(matches, query);
      if (found > count * 2 + SPARE_MATCHES) cutoff = keepBest(matches, query)[count - 1]!.metres * direction;
    }
  }
  return keepBest(matches, query);
}

function replyMatches(reply: Reply, set: SortedSet, query: Query): void {
  const { withDistance, withHash, withPosition, unit } = query;
  const extras = Number(withDistance) + Number(withHash) + Number(withPosition);
  const matches = findMatches(set, query);
  const position = new Position();
  reply.array(matches.length);
  for (const { place, metres } of matches) {
    if (extras > 0) reply.array(1 + extras);
    set.replyMember(reply, place);
    if (withDistance) replyDistance(reply, metres / unit);
    if (withHash) reply.integer(Math.trunc(set.members.scoreAt(place)));
    if (withPosition) replyPosition(reply, position.decode(set.members.scoreAt(place)));
  }
}

function search(call: DataCall, form: Form): void {
  const { db, args, reply } = call;
  const set = db.find(sortedSetType, args.at(sourceIndexOf(form)));
  const query = new Query(args, form, set);
  if (query.destinationIndex === undefined) return set === undefined ? reply.array(0) : replyMatches(reply, set, query);

  const result = new SortedSetBuilder(db.keyspace);
  if (set !== undefined) {
    for (const { place, metres } of findMatches(set, query)) {
      result.add(set.memberAt(place), query.storesDistance ? metres / query.unit : set.members.scoreAt(place));
    }
  }
  const event = form.centre === 'option' ? 'geosearchstore' : 'georadiusstore';
  storeResult(call, args.at(query.destinationIndex), result.finish(), event);
}

const COUNT_SYNTAX = '[(COUNT count:integer) [ANY]]';
const EXTRAS_SYNTAX = '[WITHCOORD] [WITHDIST] [WITHHASH]';
const SEARCH_SYNTAX =
  '(FROMMEMBER member | FROMLONLAT longitude:double latitude:double) ' +
  `((BYRADIUS radius:double) (${UNIT_SYNTAX}) | (BYBOX width:double) height:double (${UNIT_SYNTAX})) ` +
  `[ASC | DESC] ${COUNT_SYNTAX}`;

const geosearch = command({
  name: 'geosearch',
  summary: 'Returns the members within a circle or a box.',
  syntax: `key ${SEARCH_SYNTAX} ${EXTRAS_SYNTAX}`,
  arity: -7,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO access')],
  run: (call) => search(call, { centre: 'option', stores: false }),
});

const geosearchstore = command({
  name: 'geosearchstore',
  summary: 'Stores the members within a circle or a box, and counts them.',
  syntax: `destination:key source:key ${SEARCH_SYNTAX} [STOREDIST]`,
  arity: -8,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW update'), keyAt(2, 'RO access')],
  run: (call) => search(call, { centre: 'option', stores: true }),
});

/** A key specification finds only the first STORE, but it is the last that is written to, so ACLs must see all. */
function radiusKeys(args: Arguments, firstOption: number): KeyUse[] {
  const uses: KeyUse[] = [{ index: 1, flags: 'RO access' }];
  for (let i = firstOption; i < args.count - 1; i++) {
    if (args.is(i, 'store') || args.is(i, 'storedist')) uses.push({ index: ++i, flags: 'OW update' });
  }
  return uses;
}

/** The command that may store, and its read-only twin. */
function radiusCommands(name: string, centre: 'position' | 'member') {
  const firstOption = firstOptionOf({ centre, stores: false });
  const centreSyntax = centre === 'member' ? 'member' : 'longitude:double latitude:double';
  const syntax = `key ${centreSyntax} radius:double (${UNIT_SYNTAX}) ${EXTRAS_SYNTAX} ${COUNT_SYNTAX} [ASC | DESC]`;
  const source = keyAt(1, 'RO access');
  return [
    command({
      name,
      summary: `Returns or stores the members within a distance of a ${centre}.`,
      syntax: `${syntax} [STORE key | STOREDIST key]`,
      arity: -firstOption,
      flags: ['write', 'denyoom'],
      keys: [source, keyAfter('STORE', firstOption, 'OW update'), keyAfter('STOREDIST', firstOption, 'OW update')],
      findKeys: (args) => radiusKeys(args, firstOption),
      run: (call) => search(call, { centre, stores: true }),
    }),
    command({
      name: `${name}_ro`,
      summary: `Returns the members within a distance of a ${centre}.`,
      syntax,
      arity: -firstOption,
      flags: ['readonly'],
      keys: [source],
      run: (call) => search(call, { centre, stores: false }),
    }),
  ];
}

export const searchCommands = [
  geosearch,
  geosearchstore,
  ...radiusCommands('georadius', 'position'),
  ...radiusCommands('georadiusbymember', 'member'),
];
