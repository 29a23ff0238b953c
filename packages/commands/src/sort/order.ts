/** The order in which SORT gives its elements. Each kind of order is a numeric key for each, and a way to break ties. */
import { parseDouble, Slice } from '@cinnabar/bytes';
import { ReplyError } from '@cinnabar/kernel';
import { type BreakTie, heapLimitBytes, type Ranking, usedHeapBytes } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { localeCollate } from './collation.ts';
import type { SortOptions } from './options.ts';
import type { Texts } from './texts.ts';
import type { SortWorkspace } from './workspace.ts';

const NOT_A_SCORE = new ReplyError("ERR One or more scores can't be converted into double");
/** As many as a double holds exactly. */
const KEY_BYTES = 6;
const MISSING_KEY = -1;
/** Far more than any collation needs, and short enough to be a string. */
const LONGEST_COLLATED = 2 ** 20;
/** The most that a string takes besides its characters, with its place in an array. */
const STRING_BYTES = 32;
/** Up to this much, strings are made without a look at the heap. */
const SURELY_FREE_BYTES = 2 ** 20;

function weighByScore({ db }: DataCall, { elements, ranking }: SortWorkspace, { by }: SortOptions): BreakTie {
  for (let i = 0; i < elements.count; i++) {
    const weight = by === undefined ? elements.at(i) : by.lookUp(db, elements.at(i));
    const key = weight === undefined ? 0 : parseDouble(weight);
    if (Number.isNaN(key)) throw NOT_A_SCORE;
    ranking.add(key, i);
  }
  return (a, b) => elements.compare(a, b);
}

/** How many leading bytes all of the weights share, which a key would be wasted on. */
function sharedPrefixLength(weights: Texts, { keys, count }: Ranking): number {
  let first = 0;
  while (first < count && keys[first] === MISSING_KEY) first++;
  if (first === count) return 0;
  const { view, start, length } = weights.at(first);
  let shared = length;
  for (let i = first + 1; i < count && shared > 0; i++) {
    if (keys[i] === MISSING_KEY) continue;
    const weight = weights.at(i);
    let same = 0;
    while (same < shared && same < weight.length && weight.byteAt(same) === view.getUint8(start + same)) same++;
    shared = same;
  }
  return shared;
}

function weighByBytes(weights: Texts, ranking: Ranking): BreakTie {
  const { keys, count } = ranking;
  const shared = sharedPrefixLength(weights, ranking);
  for (let i = 0; i < count; i++) {
    if (keys[i] === MISSING_KEY) continue;
    const weight = weights.at(i);
    let key = 0;
    for (let at = shared; at < shared + KEY_BYTES; at++) key = key * 256 + (at < weight.length ? weight.byteAt(at) : 0);
    keys[i] = key;
  }
  return (a, b) => weights.compare(a, b);
}

function weighByText({ db, kernel }: DataCall, workspace: SortWorkspace, { by, targetAt }: SortOptions): BreakTie {
  const { elements, ranking, collation } = workspace;
  const weights = by === undefined ? elements : workspace.weights.prepare(elements.count);
  const nothing = new Slice();
  for (let i = 0; i < elements.count; i++) {
    const weight = by === undefined ? nothing : by.lookUp(db, elements.at(i));
    ranking.add(weight === undefined ? MISSING_KEY : 0, i);
    if (by !== undefined) weights.bulk(weight ?? nothing);
  }
  // What is stored must come out the same on a replica, whatever its locale.
  const collator = targetAt === undefined && collation.collatorFor(kernel.config.get(localeCollate));
  if (!collator) return weighByBytes(weights, ranking);
  const textAt = (index: number): string => weights.at(index).asBuffer().toString('utf8', 0, LONGEST_COLLATED);
  const texts = fitsOnHeap(weights) ? Array.from({ length: elements.count }, (_, index) => textAt(index)) : [];
  return (a, b) => collator.compare(texts[a] ?? textAt(a), texts[b] ?? textAt(b)) || weights.compare(a, b);
}

/** Whether all may be decoded at once, which is quicker than at each comparison. */
function fitsOnHeap({ count, bytes }: Texts): boolean {
  const needed = 2 * bytes + count * STRING_BYTES;
  return needed <= SURELY_FREE_BYTES || needed <= (heapLimitBytes() - usedHeapBytes()) / 2;
}

/** Fills the workspace's ranking, in order as far as the first `wanted` elements. */
export function rankElements(call: DataCall, workspace: SortWorkspace, options: SortOptions, wanted: number): void {
  const { ranking } = workspace;
  const breakTie = (options.isAlphabetic ? weighByText : weighByScore)(call, workspace, options);
  if (!options.isDescending) return ranking.sort(breakTie, wanted);
  const { keys, count } = ranking;
  for (let i = 0; i < count; i++) keys[i] = -keys[i]!;
  ranking.sort((a, b) => breakTie(b, a), wanted);
}
