/** Ways to take out of a reply what two correct servers may disagree on, and no more. */
import { type Reply, toWire } from '../../support/standalone.ts';
import { oneOf, type Rule, type Words, wordsAfter } from './hints.ts';

export const textOf = (reply: Reply) => ('bytes' in reply ? reply.bytes.toString('latin1') : '');

export function mapItems(reply: Reply, change: (item: Reply, index: number) => Reply): Reply {
  return 'items' in reply ? { type: reply.type, items: reply.items.map(change) } : reply;
}

/** Keeps types and lengths of aggregates, and nothing else. */
export function shapeOnly(reply: Reply): Reply {
  return 'items' in reply ? mapItems(reply, shapeOnly) : { type: reply.type, bytes: Buffer.from('?') };
}

function chunks(items: Reply[], size: number): Reply[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** Sorts an aggregate's items, keeping each run of `stride` together. */
export function sorted(reply: Reply, stride = 1): Reply {
  if (!('items' in reply)) return reply;
  if (reply.items.length <= stride) return reply;
  const runs = chunks(reply.items, stride).map((run) => ({ run, order: run.map(toWire).join('') }));
  runs.sort((a, b) => (a.order < b.order ? -1 : 1));
  return { type: reply.type, items: runs.flatMap(({ run }) => run) };
}

export const unordered: Rule = { normalise: (reply) => sorted(reply) };

/** Changes the values of named fields, in maps and in RESP2's flat form of them, at any depth. `undefined` drops one. */
export function mapFields(reply: Reply, changes: Record<string, (value: Reply) => Reply | undefined>): Reply {
  if (!('items' in reply)) return reply;
  const items = chunks(reply.items, 2).flatMap((pair) => {
    const [name, value] = pair as [Reply, Reply?];
    if (!value || !Object.hasOwn(changes, textOf(name))) return pair.map((item) => mapFields(item, changes));
    const changed = changes[textOf(name)]!(value);
    return changed ? [name, changed] : [];
  });
  return { type: reply.type, items };
}

const scalars = (reply: Reply): Reply[] => ('items' in reply ? reply.items.flatMap(scalars) : [reply]);

/**
 * For a command that picks at random from what `population` lists, with an optional count after the key, and then a
 * token that asks for values too. Picks that are in the population, and not repeated unless that is allowed, are blanked.
 */
export function sampleOf(population: (key: string) => Words, { hasValues = false } = {}): Rule {
  return {
    // A negative count sets the length of the reply, whatever the population.
    skip: (words) => Number(words[2]) < -1000 && words[2] !== '-9223372036854775808',
    before: (words) => [population(words[1] ?? '')],
    normalise(reply, words, [all]) {
      const stride = words.length > 3 ? 2 : 1;
      const entries = (of: Reply, size: number) => chunks(scalars(of), size).map((run) => run.map(toWire));
      const members = entries(all!, hasValues ? 2 : 1);
      const allowed = new Set(members.map((entry) => entry.slice(0, stride).join('')));
      const picks = entries(reply, stride).map((entry) => entry.join(''));
      const repeatsWrongly = Number(words[2]) > 0 && new Set(picks).size < picks.length;
      return picks.every((pick) => allowed.has(pick)) && !repeatsWrongly ? shapeOnly(reply) : reply;
    },
  };
}

const WHOLE_SCAN_COUNT = '100000';

/** For the SCAN family. Pages are the server's own business, so only a scan that takes one call is compared. */
export function scans(cursorPosition: number, stride: (words: Words) => number): Rule {
  return {
    arguments: { cursor: oneOf(0), count: oneOf(WHOLE_SCAN_COUNT) },
    // No server gives out these cursors, which only C's number parser reads.
    skip: (words) => /^(\s|-0)/.test(words[cursorPosition] ?? ''),
    normalise(reply, words) {
      const isWhole = words[cursorPosition] === '0' && wordsAfter(words, 'COUNT').at(-1) === WHOLE_SCAN_COUNT;
      if (isWhole) return mapItems(reply, (item) => sorted(item, stride(words)));
      return mapItems(reply, (item) => ('items' in item ? { type: item.type, items: [] } : shapeOnly(item)));
    },
  };
}
