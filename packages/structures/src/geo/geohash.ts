/**
 * Positions as scores. The map is cut into 2^26 columns and rows, and a score interleaves the bits of the two, the
 * column's first. So at any coarser level, the positions in one cell are one range of scores.
 */

export const FINEST_LEVEL = 26;
export const MOST_LONGITUDE = 180;
/** Where the square Web Mercator map ends. */
export const MOST_LATITUDE = 85.05112878;

const FINEST_CELLS = 2 ** FINEST_LEVEL;
const WORD = 2 ** 32;
const GEOHASH_DIGITS = '0123456789bcdefghjkmnpqrstuvwxyz';

export function isOnMap(longitude: number, latitude: number): boolean {
  return Math.abs(longitude) <= MOST_LONGITUDE && Math.abs(latitude) <= MOST_LATITUDE;
}

/** Which of so many `cells`, from `-limit` to `limit`, holds a coordinate. */
export function cellOf(degrees: number, limit: number, cells: number): number {
  return Math.floor(((degrees + limit) / (2 * limit)) * cells);
}

/** Where a cell starts. */
export function edgeOf(cell: number, limit: number, cells: number): number {
  return -limit + (cell / cells) * (2 * limit);
}

export function interleave(column: number, row: number): number {
  const high = (spread(column >>> 16) << 1) | spread(row >>> 16);
  const low = (spread(column & 0xffff) << 1) | spread(row & 0xffff);
  return high * WORD + (low >>> 0);
}

export function scoreOfPosition(longitude: number, latitude: number, mostLatitude = MOST_LATITUDE): number {
  return interleave(cellOf(longitude, MOST_LONGITUDE, FINEST_CELLS), cellOf(latitude, mostLatitude, FINEST_CELLS));
}

/** The standard text form, whose rows reach the poles. A score has too few bits for its last character. */
export function geohashOf({ longitude, latitude }: Position): string {
  const bits = scoreOfPosition(longitude, latitude, 90);
  const high = Math.floor(bits / 2 ** 27) | 0;
  return fiveDigitsOf(high) + fiveDigitsOf((bits - high * 2 ** 27) >> 2) + GEOHASH_DIGITS[0];
}

function fiveDigitsOf(bits: number): string {
  return String.fromCharCode(
    digitOf(bits >> 20),
    digitOf(bits >> 15),
    digitOf(bits >> 10),
    digitOf(bits >> 5),
    digitOf(bits),
  );
}

function digitOf(bits: number): number {
  return GEOHASH_DIGITS.charCodeAt(bits & 31);
}

export class Position {
  longitude: number;
  latitude: number;

  constructor(longitude = Number.NaN, latitude = Number.NaN) {
    this.longitude = longitude;
    this.latitude = latitude;
  }

  /** Moves to the middle of a score's cell. Any score gives some position, as its cast to 64 bits does in Redis. */
  decode(score: number): this {
    const bits = score >= 2 ** 64 ? 0 : Math.trunc(Math.max(score, -(2 ** 63)));
    const high = Math.floor(bits / WORD);
    const low = bits - high * WORD;
    this.longitude = middleOf(gather(high >>> 1) * 0x10000 + gather(low >>> 1), MOST_LONGITUDE);
    this.latitude = middleOf(gather(high) * 0x10000 + gather(low), MOST_LATITUDE);
    return this;
  }
}

function middleOf(cell: number, limit: number): number {
  return Math.min((edgeOf(cell, limit, FINEST_CELLS) + edgeOf(cell + 1, limit, FINEST_CELLS)) / 2, limit);
}

/** Moves 16 bits to the even places of 32. */
function spread(half: number): number {
  let bits = (half | (half << 8)) & 0x00ff00ff;
  bits = (bits | (bits << 4)) & 0x0f0f0f0f;
  bits = (bits | (bits << 2)) & 0x33333333;
  return (bits | (bits << 1)) & 0x55555555;
}

function gather(word: number): number {
  let bits = word & 0x55555555;
  bits = (bits | (bits >> 1)) & 0x33333333;
  bits = (bits | (bits >> 2)) & 0x0f0f0f0f;
  bits = (bits | (bits >> 4)) & 0x00ff00ff;
  return (bits | (bits >> 8)) & 0xffff;
}
