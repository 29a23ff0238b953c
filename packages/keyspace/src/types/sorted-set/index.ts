export { SortedSetBuilder } from './builder.ts';
export { SortedSetLimits, sortedSetParameters } from './limits.ts';
export { NO_PLACE, Scores } from './members.ts';
export { scoreInListpack } from './packed-members.ts';
export { type SortedSet, sortedSetType } from './sorted-set.ts';
