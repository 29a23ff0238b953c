import { formatFixed, NameTable, type Slice, writeDigits, writeInteger } from '@cinnabar/bytes';
import { type Arguments, ReplyError } from '@cinnabar/kernel';
import { dataCommandGroup, type SortedSet } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import { isOnMap, Position } from '@cinnabar/structures';

export const command = dataCommandGroup('geo');

export const UNIT_SYNTAX = 'M | KM | FT | MI';

const METRES_IN_UNIT = new NameTable([
  ['m', 1],
  ['km', 1000],
  ['ft', 0.3048],
  ['mi', 1609.34],
]);
const UNKNOWN_UNIT = new ReplyError('ERR unsupported unit provided. please use M, KM, FT, MI');
const POINT = 0x2e;
const DISTANCE_DECIMALS = 4;
const DISTANCE_SCALE = 10 ** DISTANCE_DECIMALS;

/** How many metres the unit is. */
export function unitAt(args: Arguments, index: number): number {
  const metres = args.lookUp(index, METRES_IN_UNIT);
  if (metres === undefined) throw UNKNOWN_UNIT;
  return metres;
}

export function positionAt(args: Arguments, index: number): Position {
  const longitude = args.double(index);
  const latitude = args.double(index + 1);
  if (isOnMap(longitude, latitude)) return new Position(longitude, latitude);
  throw new ReplyError(`ERR invalid longitude,latitude pair ${formatFixed(longitude, 6)},${formatFixed(latitude, 6)}`);
}

export function positionOf(set: SortedSet | undefined, member: Slice): Position | undefined {
  const score = set?.scoreOf(member) ?? Number.NaN;
  return Number.isNaN(score) ? undefined : new Position().decode(score);
}

export function replyPosition(reply: Reply, { longitude, latitude }: Position): void {
  reply.array(2);
  reply.double(longitude);
  reply.double(latitude);
}

/** Always text with four decimals. */
export function replyDistance(reply: Reply, scratch: Slice, distance: number): void {
  const scaled = Math.round(distance * DISTANCE_SCALE);
  const whole = Math.floor(scaled / DISTANCE_SCALE);
  const point = writeInteger(scratch.view, 0, whole);
  scratch.view.setUint8(point, POINT);
  scratch.length = writeDigits(scratch.view, point + 1, (scaled - whole * DISTANCE_SCALE) | 0, DISTANCE_DECIMALS);
  reply.bulk(scratch);
}
