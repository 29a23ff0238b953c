/** Distances on a spherical Earth, and the ranges of scores that cover a circle or a box on it. */
import { cellOf, edgeOf, FINEST_LEVEL, interleave, MOST_LATITUDE, MOST_LONGITUDE, type Position } from './geohash.ts';

const EARTH_RADIUS_METRES = 6372797.560856;
const HALF_EQUATOR_METRES = 20037726.37;
const RADIANS = Math.PI / 180;

/** Steps east and north from the centre's cell, in the order that gives unsorted results Redis's order. */
const STEPS_EAST = [0, 0, 0, 1, -1, 1, -1, 1, -1];
const STEPS_NORTH = [0, 1, -1, 0, 0, 1, 1, -1, -1];

/** The haversine is costly, so flat estimates settle what they can. Up to this many degrees, they are within 5%. */
const MOST_FLAT_REACH = 55;
const CURVATURE_ALLOWANCE = 1.05;
/** In degrees or metres; far more than rounding can come to. */
const SLACK = 1e-6;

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
  /** The first scores of the centre's cell and of the neighbours that the area touches, at a level where that is enough. */
  readonly cellStarts: number[] = [];
  readonly scoresInCell: number;
  private readonly centre: Position;
  private readonly centreCosine: number;
  private readonly isBox: boolean;
  private readonly halfWidth: number;
  private readonly halfHeight: number;
  /** Nothing whose longitude differs by more is inside. */
  private readonly mostDegreesAcross: number;

  /** A circle, or a box if it has a `halfHeight`. In metres. */
  constructor(centre: Position, halfWidth: number, halfHeight?: number) {
    this.centre = centre;
    this.centreCosine = Math.cos(centre.latitude * RADIANS);
    this.isBox = halfHeight !== undefined;
    this.halfWidth = halfWidth;
    this.halfHeight = halfHeight ?? halfWidth;

    const { longitude, latitude } = centre;
    const latitudeReach = this.halfHeight / EARTH_RADIUS_METRES / RADIANS;
    const farthestLatitude = Math.abs(latitude) + latitudeReach;
    const longitudeReach = halfWidth / EARTH_RADIUS_METRES / Math.cos(farthestLatitude * RADIANS) / RADIANS;
    const isFlat = farthestLatitude < 90 && longitudeReach < MOST_FLAT_REACH;
    this.mostDegreesAcross = isFlat ? longitudeReach * CURVATURE_ALLOWANCE + SLACK : Number.POSITIVE_INFINITY;

    let level = this.likelyLevel();
    let columns = new Extent(longitude, longitudeReach, MOST_LONGITUDE, level);
    let rows = new Extent(latitude, latitudeReach, MOST_LATITUDE, level);
    if (level > 1 && !(columns.fitsThreeCells && rows.fitsThreeCells)) {
      columns = new Extent(longitude, longitudeReach, MOST_LONGITUDE, --level);
      rows = new Extent(latitude, latitudeReach, MOST_LATITUDE, level);
    }
    const side = 1 << (FINEST_LEVEL - level);
    this.scoresInCell = side * side;
    this.listCells(columns, rows);
  }

  /** The distance from the centre, or NaN for a position outside the area. */
  metresTo({ longitude, latitude }: Position): number {
    const { centre } = this;
    if (metresAlongMeridian(centre.latitude, latitude) > this.halfHeight) return Number.NaN;
    const apart = Math.abs(longitude - centre.longitude);
    const degreesAcross = Math.min(apart, 360 - apart);
    if (degreesAcross > this.mostDegreesAcross) return Number.NaN;
    const cosine = Math.cos(latitude * RADIANS);
    // The way along a parallel is never shorter than the direct one.
    const mayBeBeside = this.isBox && degreesAcross * RADIANS * cosine * EARTH_RADIUS_METRES > this.halfWidth - SLACK;
    if (mayBeBeside && metresApart(longitude, latitude, centre.longitude, latitude, cosine * cosine) > this.halfWidth) {
      return Number.NaN;
    }
    const metres = metresApart(centre.longitude, centre.latitude, longitude, latitude, this.centreCosine * cosine);
    return this.isBox || metres <= this.halfWidth ? metres : Number.NaN;
  }

  /** Which of `cellStarts` a score falls under, or -1. */
  cellIndexOf(score: number): number {
    const { cellStarts, scoresInCell } = this;
    for (let i = 0; i < cellStarts.length; i++)
      if (score >= cellStarts[i]! && score < cellStarts[i]! + scoresInCell) return i;
    return -1;
  }

  private listCells(columns: Extent, rows: Extent): void {
    for (let i = 0; i < STEPS_EAST.length; i++) {
      const east = STEPS_EAST[i]!;
      const north = STEPS_NORTH[i]!;
      if (!columns.reaches(east) || !rows.reaches(north)) continue;
      const start = interleave(columns.neighbour(east), rows.neighbour(north)) * this.scoresInCell;
      if (!this.cellStarts.includes(start)) this.cellStarts.push(start);
    }
  }

  private likelyLevel(): number {
    const { halfWidth, halfHeight } = this;
    const radius = this.isBox ? Math.sqrt(halfWidth * halfWidth + halfHeight * halfHeight) : halfWidth;
    const latitude = Math.abs(this.centre.latitude);
    // Cells narrow towards the poles.
    const level =
      Math.ceil(Math.log2(HALF_EQUATOR_METRES / radius)) - 1 - Number(latitude > 66) - Number(latitude > 80);
    return Math.max(1, Math.min(level, FINEST_LEVEL));
  }
}
