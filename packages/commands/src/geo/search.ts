/** Finding the members within a circle or a box. */
import { type Arguments, type KeyUse, keyAfter, keyAt } from '@cinnabar/kernel';
import { NO_PLACE, type SortedSet, SortedSetBuilder, sortedSetType } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import { Position, type Ranking } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { storeResult } from '../shared/store.ts';
import { type Form, firstOptionOf, Query, sourceIndexOf } from './query.ts';
import { command, replyDistance, replyPosition, UNIT_SYNTAX } from './shared.ts';

/** The places of the matches, in the order asked for. The size of each one's key is its distance in metres. */
function findMatches(set: SortedSet, query: Query): Ranking {
  const matches = set.ranking;
  collectMatches(set, query, matches);
  const wanted = Math.min(matches.count, query.count);
  if (query.direction !== 0) matches.sort(undefined, wanted);
  matches.count = wanted;
  return matches;
}

function collectMatches(set: SortedSet, query: Query, matches: Ranking): void {
  const { members } = set;
  const { area, count, direction, takesAny } = query;
  const { cellStarts, scoresInCell } = area;
  const position = new Position();
  /** Returns whether there are enough. */
  const consider = (place: number): boolean => {
    const metres = area.metresTo(position.decode(members.scoreAt(place)));
    if (!Number.isNaN(metres)) matches.add(direction < 0 ? -metres : metres, place);
    return takesAny && matches.count === count;
  };

  if (!set.isIndexed) {
    // One pass over a listpack costs less than a search for each cell. The matches then overwrite the candidates.
    set.packed.rank((score) => area.cellIndexOf(score), matches);
    matches.sort();
    const { items, count: candidates } = matches;
    matches.count = 0;
    for (let i = 0; i < candidates; i++) if (consider(items[i]!)) return;
    return;
  }
  for (const from of cellStarts) {
    const first = members.countBelow({ score: from, member: undefined, passesTies: false });
    set.seek(
      first,
      members.countOn(first, { score: from + scoresInCell, member: undefined, passesTies: false }) - first,
    );
    for (let place = set.next(); place !== NO_PLACE; place = set.next()) if (consider(place)) return;
  }
}

function replyMatches(reply: Reply, set: SortedSet, query: Query): void {
  const { withDistance, withHash, withPosition, unit } = query;
  const extras = Number(withDistance) + Number(withHash) + Number(withPosition);
  const matches = findMatches(set, query);
  const position = new Position();
  reply.array(matches.count);
  for (let i = 0; i < matches.count; i++) {
    const place = matches.items[i]!;
    if (extras > 0) reply.array(1 + extras);
    set.replyMember(reply, place);
    if (withDistance) replyDistance(reply, set.scratch, Math.abs(matches.keys[i]!) / unit);
    if (withHash) reply.integer(Math.trunc(set.members.scoreAt(place)));
    if (withPosition) replyPosition(reply, position.decode(set.members.scoreAt(place)));
  }
  matches.clear();
}

function addMatches(result: SortedSetBuilder, set: SortedSet, query: Query): void {
  const matches = findMatches(set, query);
  for (let i = 0; i < matches.count; i++) {
    const place = matches.items[i]!;
    const score = query.storesDistance ? Math.abs(matches.keys[i]!) / query.unit : set.members.scoreAt(place);
    result.add(set.memberAt(place), score);
  }
  matches.clear();
}

function search(call: DataCall, form: Form): void {
  const { db, args, reply } = call;
  const set = db.find(sortedSetType, args.at(sourceIndexOf(form)));
  const query = new Query(args, form, set);
  if (query.destinationIndex === undefined) return set === undefined ? reply.array(0) : replyMatches(reply, set, query);

  const result = new SortedSetBuilder(db.keyspace);
  if (set !== undefined) addMatches(result, set, query);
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
