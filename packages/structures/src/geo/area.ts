/** Distances on a spherical Earth, and the ranges of scores that cover a circle or a box on it. */
import { cellOf, edgeOf, FINEST_LEVEL, interleave, MOST_LATITUDE, MOST_LONGITUDE, type Position } from './geohash.ts';

const EARTH_RADIUS_METRES = 6372797.560856;
const HALF_EQUATOR_METRES = 20037726.37;
const RADIANS = Math.PI / 180;

/** Steps east and north from the centre's cell, in the order that gives unsorted results Redis's order. */
const BLOCK_OF_CELLS = [
  [0, 0],
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
] as const;

export interface ScoreRange {
  readonly from: number;
  /** Exclusive. */
  readonly to: number;
}

function metresAlongMeridian(latitudeA: number, latitudeB: number): number {
  return EARTH_RADIUS_METRES * Math.abs(latitudeB * RADIANS - latitudeA * RADIANS);
}

/** The haversine formula. `cosines` is the product of the cosines of the two latitudes. */
function metresApart(longitudeA: number, latitudeA: number, longitudeB: number, latitudeB: number, cosines: number) {
  const across = Math.sin((longitudeB * RADIANS - longitudeA * RADIANS) / 2);
  if (across === 0) return metresAlongMeridian(latitudeA, latitudeB);
  const along = Math.sin((latitudeB * RADIANS - latitudeA * RADIANS) / 2);
  return 2 * EARTH_RADIUS_METRES * Math.asin(Math.sqrt(Math.min(along * along + cosines * across * across, 1)));
}

export function metresBetween(a: Position, b: Position): number {
  const cosines = Math.cos(a.latitude * RADIANS) * Math.cos(b.latitude * RADIANS);
  return metresApart(a.longitude, a.latitude, b.longitude, b.latitude, cosines);
}

/** How far an area reaches along one axis, and the cells that this takes at one level. */
class Extent {
  readonly cell: number;
  private readonly low: number;
  private readonly high: number;
  private readonly limit: number;
  private readonly cells: number;

  constructor(centre: number, reach: number, limit: number, level: number) {
    this.low = centre - reach;
    this.high = centre + reach;
    this.limit = limit;
    this.cells = 1 << level;
    this.cell = cellOf(centre, limit, this.cells);
  }

  get fitsThreeCells(): boolean {
    return this.edge(this.neighbour(-1)) <= this.low && this.edge(this.neighbour(1) + 1) >= this.high;
  }

  neighbour(step: number): number {
    return step === 0 ? this.cell : (this.cell + step) & (this.cells - 1);
  }

  reaches(step: number): boolean {
    if (step === 0 || this.cells === 2) return true;
    return step < 0 ? this.edge(this.cell) >= this.low : this.edge(this.cell + 1) <= this.high;
  }

  private edge(cell: number): number {
    return edgeOf(cell, this.limit, this.cells);
  }
}

export class Area {
  private readonly centre: Position;
  private readonly centreCosine: number;
  private readonly isBox: boolean;
  private readonly halfWidth: number;
  private readonly halfHeight: number;

  /** A circle, or a box if it has a `halfHeight`. In metres. */
  constructor(centre: Position, halfWidth: number, halfHeight?: number) {
    this.centre = centre;
    this.centreCosine = Math.cos(centre.latitude * RADIANS);
    this.isBox = halfHeight !== undefined;
    this.halfWidth = halfWidth;
    this.halfHeight = halfHeight ?? halfWidth;
  }

  /** The distance from the centre, or NaN for a position outside the area. */
  metresTo({ longitude, latitude }: Position): number {
    const { centre } = this;
    if (metresAlongMeridian(centre.latitude, latitude) > this.halfHeight) return Number.NaN;
    const cosine = Math.cos(latitude * RADIANS);
    if (this.isBox && metresApart(longitude, latitude, centre.longitude, latitude, cosine * cosine) > this.halfWidth) {
      return Number.NaN;
    }
    const metres = metresApart(centre.longitude, centre.latitude, longitude, latitude, this.centreCosine * cosine);
    return this.isBox || metres <= this.halfWidth ? metres : Number.NaN;
  }

  /** The centre's cell and those of its neighbours that the area touches, at a level where that is enough. */
  scoreRanges(): ScoreRange[] {
    let level = this.likelyLevel();
    let [columns, rows] = this.extentsAt(level);
    if (level > 1 && !(columns.fitsThreeCells && rows.fitsThreeCells)) [columns, rows] = this.extentsAt(--level);
    const scoresInCell = 4 ** (FINEST_LEVEL - level);
    const ranges: ScoreRange[] = [];
    for (const [east, north] of BLOCK_OF_CELLS) {
      if (!columns.reaches(east) || !rows.reaches(north)) continue;
      const from = interleave(columns.neighbour(east), rows.neighbour(north)) * scoresInCell;
      if (!ranges.some((range) => range.from === from)) ranges.push({ from, to: from + scoresInCell });
    }
    return ranges;
  }

  private likelyLevel(): number {
    const radius = this.isBox ? Math.hypot(this.halfWidth, this.halfHeight) : this.halfWidth;
    const latitude = Math.abs(this.centre.latitude);
    // Cells narrow towards the poles.
    const level =
      Math.ceil(Math.log2(HALF_EQUATOR_METRES / radius)) - 1 - Number(latitude > 66) - Number(latitude > 80);
    return Math.max(1, Math.min(level, FINEST_LEVEL));
  }

  private extentsAt(level: number): [Extent, Extent] {
    const { longitude, latitude } = this.centre;
    const latitudeReach = this.halfHeight / EARTH_RADIUS_METRES / RADIANS;
    const narrowest = Math.cos((Math.abs(latitude) + latitudeReach) * RADIANS);
    const longitudeReach = this.halfWidth / EARTH_RADIUS_METRES / narrowest / RADIANS;
    return [
      new Extent(longitude, longitudeReach, MOST_LONGITUDE, level),
      new Extent(latitude, latitudeReach, MOST_LATITUDE, level),
    ];
  }
}
