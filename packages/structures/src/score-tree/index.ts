export type { Bound } from './path.ts';
export { ScoreTree } from './score-tree.ts';
export { memberOfRecord, SCORE_BYTES, scoreOfRecord, setScoreOfRecord } from './scored-record.ts';
