/** The order in which SORT gives its elements. Each kind of order is a numeric key for each, and a way to break ties. */
import { parseDouble, Slice } from '@cinnabar/bytes';
import { ReplyError } from '@cinnabar/kernel';
import type { DataCall } from '../shared/call.ts';
import { Collation, localeCollate } from './collation.ts';
import { type BreakTie, smallestFirst } from './key-sort.ts';
import type { SortOptions } from './options.ts';
import { Texts } from './texts.ts';

const NOT_A_SCORE = new ReplyError("ERR One or more scores can't be converted into double");
/** As many as a double holds exactly. */
const KEY_BYTES = 6;
const MISSING_KEY = -1;
/** Far more than any collation needs, and short enough to be a string. */
const LONGEST_COLLATED = 2 ** 20;

function weighByScore({ db }: DataCall, elements: Texts, { by }: SortOptions, keys: Float64Array): BreakTie {
  for (let i = 0; i < keys.length; i++) {
    const weight = by === undefined ? elements.at(i) : by.lookUp(db, elements.at(i));
    if (weight !== undefined) keys[i] = parseDouble(weight);
    if (Number.isNaN(keys[i])) throw NOT_A_SCORE;
  }
  return (a, b) => elements.compare(a, b);
}

/** How many leading bytes all of the weights share, which a key would be wasted on. */
function sharedPrefixLength(weights: Texts, keys: Float64Array): number {
  const model = weights.at(Math.max(keys.indexOf(0), 0)).clone();
  let shared = model.length;
  for (let i = 0; i < keys.length && shared > 0; i++) {
    if (keys[i] === MISSING_KEY) continue;
    const weight = weights.at(i);
    let same = 0;
    while (same < shared && same < weight.length && weight.byteAt(same) === model.byteAt(same)) same++;
    shared = same;
  }
  return shared;
}

function weighByBytes(weights: Texts, keys: Float64Array): BreakTie {
  const shared = sharedPrefixLength(weights, keys);
  for (let i = 0; i < keys.length; i++) {
    if (keys[i] === MISSING_KEY) continue;
    const weight = weights.at(i);
    let key = 0;
    for (let at = shared; at < shared + KEY_BYTES; at++) key = key * 256 + (at < weight.length ? weight.byteAt(at) : 0);
    keys[i] = key;
  }
  return (a, b) => weights.compare(a, b);
}

function weighByText({ db, kernel }: DataCall, elements: Texts, options: SortOptions, keys: Float64Array): BreakTie {
  const { by, targetAt } = options;
  const weights = by === undefined ? elements : new Texts(keys.length);
  const nothing = new Slice();
  for (let i = 0; by !== undefined && i < keys.length; i++) {
    const weight = by.lookUp(db, elements.at(i));
    if (weight === undefined) keys[i] = MISSING_KEY;
    weights.bulk(weight ?? nothing);
  }
  // What is stored must come out the same on a replica, whatever its locale.
  const collator = targetAt === undefined && kernel.get(Collation).collatorFor(kernel.config.get(localeCollate));
  if (!collator) return weighByBytes(weights, keys);
  const textAt = (index: number): string => weights.at(index).asBuffer().toString('utf8', 0, LONGEST_COLLATED);
  const texts = Array.from(keys, (_, index) => textAt(index));
  return (a, b) => collator.compare(texts[a]!, texts[b]!) || weights.compare(a, b);
}

/** The indexes of the first `wanted` elements. */
export function orderOf(call: DataCall, elements: Texts, options: SortOptions, wanted: number): Int32Array {
  const keys = new Float64Array(elements.count);
  const breakTie = (options.isAlphabetic ? weighByText : weighByScore)(call, elements, options, keys);
  if (!options.isDescending) return smallestFirst(keys, wanted, breakTie);
  for (let i = 0; i < keys.length; i++) keys[i] = -keys[i]!;
  return smallestFirst(keys, wanted, (a, b) => breakTie(b, a));
}
