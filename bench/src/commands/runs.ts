/** Turns a case into requests. */
import type { Command } from '@cinnabar/test-e2e/standalone';
import { toBatches } from '../pipelines.ts';
import { type Case, COPY_BACK, MOVE_BACK } from './cases.ts';
import { keyCount, type Place, placeCount, placeOf, type Size } from './data.ts';

export type Run = { requests: number; calls: Buffer[]; undos: Buffer[] };

const MOST_REQUESTS = 8192;

export function mostRequests({ type, oncePerKey, readsEveryKey }: Case, size: Size): number {
  if (readsEveryKey) return 2;
  return Math.min(MOST_REQUESTS, (oncePerKey ? keyCount : placeCount)(size, type));
}

function expand(template: string, places: Place[], dump?: Buffer): Command[] {
  const makers = template.split(' ').map((word) => {
    const [prefix, name] = word.split('$');
    if (name === undefined) return () => word;
    if (name === 'dump') return () => dump!;
    if (name === 'moveBack') return () => MOVE_BACK;
    return (place: Place) => `${prefix}${place[name as keyof Place]}`;
  });
  return places.map((place) => makers.map((make) => make(place)));
}

export function makeRun({ type, call, undo }: Case, size: Size, requests: number, dump?: Buffer): Run {
  const places = Array.from({ length: requests }, (_, n) => placeOf(size, type, n));
  // The first places are each in another key.
  const undone = undo === COPY_BACK ? places.slice(0, keyCount(size, type)) : places;
  return {
    requests,
    calls: toBatches(expand(call, places, dump)),
    undos: undo === undefined ? [] : toBatches(expand(undo, undone)),
  };
}
