import { type Hints, hasToken, type Words } from '../hints.ts';

export default {
  /** Cuts the scenario into runs, and makes transactions of most. What comes before one may touch its watched keys. */
  surround(scenario, draw) {
    const keys = scenario.flat().filter((word) => /^[a-z-]+:\d$/.test(word));
    const result: Words[] = [];
    // In Redis, the growth of a string by a BITFIELD that fails does not abort a WATCH.
    for (const rest = scenario.filter((words) => !hasToken(words, 'FAIL')); rest.length > 0; ) {
      if (draw.chance(0.6)) result.push(['WATCH', draw.pick(keys)]);
      result.push(...rest.splice(0, draw.between(0, 2)));
      if (draw.chance(0.05)) result.push(['UNWATCH']);
      // Settings stay outside, so that an abort cannot undo the choice of protocol or limits.
      while (/^(HELLO|CONFIG)$/.test(rest[0]?.[0] ?? '')) result.push(rest.shift()!);
      result.push(['MULTI'], ...rest.splice(0, draw.between(0, 5)), [draw.chance(0.05) ? 'DISCARD' : 'EXEC']);
    }
    return result;
  },
} satisfies Hints;
