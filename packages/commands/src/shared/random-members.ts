/** What SRANDMEMBER, SPOP, HRANDFIELD and ZRANDMEMBER have in common. */
import { INT64_MAX } from '@cinnabar/bytes';
import { type Call, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import type { Reply } from '@cinnabar/resp';

const OUT_OF_RANGE = new ReplyError('ERR value is out of range');
/** Past this, a reply is checked against the output limits before any of it is made. */
const MANY_PICKS = 2 ** 22;
/** An empty bulk string. */
const LEAST_BYTES_A_PICK = 6;
/** Drawing until enough members differ beats listing them all, while no more than this share is wanted. */
const LARGEST_DRAWN_SHARE = 1 / 8;

/** A collection whose members each have a place: any number that stands for one until the collection changes. */
export interface Population {
  readonly size: number;
  /** Whether `randomPlace` takes constant time. */
  readonly hasRandomAccess: boolean;
  /** Chosen uniformly. */
  randomPlace(): number;
  /** Every member's, in an array that is the caller's to change. */
  places(): number[];
  replyMember(reply: Reply, place: number): void;
  /** The member's value or score. */
  replyValue?(reply: Reply, place: number): void;
}

export interface Picks {
  /** A negative count allows repeats. */
  readonly count: number;
  readonly withValues: boolean;
}

/** Reads `[count [VALUES_KEYWORD]]` after the key. Undefined if there is no count. */
export function picksOf({ args }: Call, valuesKeyword?: string): Picks | undefined {
  if (args.count === 2) return undefined;
  const withValues = args.count > 3;
  if (withValues && valuesKeyword === undefined) throw SYNTAX_ERROR;
  const count = args.integerIn(2, -INT64_MAX, INT64_MAX);
  if (!withValues) return { count, withValues };
  if (args.count > 4 || !args.is(3, valuesKeyword!)) throw SYNTAX_ERROR;
  const exact = args.int64(2);
  if (typeof exact === 'bigint' && (exact > INT64_MAX / 2n || exact < -INT64_MAX / 2n)) throw OUT_OF_RANGE;
  return { count, withValues };
}

/** The places of `count` different members chosen uniformly, or of all if there are no more than that. */
export function distinctPlaces(population: Population, count: number): number[] {
  if (population.hasRandomAccess && count <= population.size * LARGEST_DRAWN_SHARE && count < MANY_PICKS) {
    const drawn = new Set<number>();
    while (drawn.size < count) drawn.add(population.randomPlace());
    return [...drawn];
  }
  // Keeps each place with the chance that the places still wanted have among those still to come.
  const places = population.places();
  if (count >= places.length) return places;
  const kept: number[] = [];
  for (let i = 0; kept.length < count; i++) {
    if (Math.random() * (places.length - i) < count - kept.length) kept.push(places[i]!);
  }
  return kept;
}

/** The whole reply. `population` is undefined for a missing key, and otherwise not empty. */
export function replyRandomMembers(call: Call, population: Population | undefined, picks: Picks | undefined): void {
  const { reply } = call;
  if (population === undefined) return picks === undefined ? reply.null() : reply.array(0);
  if (picks === undefined) return population.replyMember(reply, population.randomPlace());

  const { count, withValues } = picks;
  const nestsPairs = withValues && reply.protocol === 3;
  const begin = (length: number): void => reply.array(withValues && !nestsPairs ? length * 2 : length);
  const write = (place: number): void => {
    if (nestsPairs) reply.array(2);
    population.replyMember(reply, place);
    if (withValues) population.replyValue!(reply, place);
  };

  if (count >= 0) {
    const places = distinctPlaces(population, count);
    begin(places.length);
    for (const place of places) write(place);
    return;
  }
  if (-count > MANY_PICKS) {
    // A script's reply is on the V8 heap, where no output limit reaches.
    if (call.origin === 'script') throw OUT_OF_RANGE;
    call.client.output.enforceLimits(-count * LEAST_BYTES_A_PICK);
    if (reply.isDiscarding) return;
  }
  const places = population.hasRandomAccess ? undefined : population.places();
  begin(-count);
  for (let left = -count; left > 0 && !reply.isDiscarding; left--) {
    write(places === undefined ? population.randomPlace() : places[Math.floor(Math.random() * places.length)]!);
  }
}
