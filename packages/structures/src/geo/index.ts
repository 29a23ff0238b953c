export { Area, metresBetween } from './area.ts';
export { geohashOf, isOnMap, Position, scoreOfPosition } from './geohash.ts';
