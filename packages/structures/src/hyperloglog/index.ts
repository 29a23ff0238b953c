export { denseRankAt } from './dense.ts';
export { HyperLogLogEditor } from './editor.ts';
export {
  cacheCount,
  cachedCountOf,
  isDense,
  isHyperLogLog,
  markCountStale,
  Outcome,
  REGISTER_COUNT,
} from './format.ts';
export { Registers } from './registers.ts';
export { describeRuns } from './sparse.ts';
