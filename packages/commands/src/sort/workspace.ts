import { Ranking } from '@cinnabar/structures';
import { Collation } from './collation.ts';
import { Texts } from './texts.ts';

/** Each 64 MB of new buffers costs a full collection, so a busy server keeps its own for a moment. */
const MOST_BYTES_BETWEEN_SORTS = 2 ** 24;
const MOST_BYTES_AT_REST = 2 ** 16;

/** What SORT works in. Making it anew would take longer than sorting a short list does. */
export class SortWorkspace {
  readonly elements = new Texts();
  /** What BY finds for each element, where that is compared as text. */
  readonly weights = new Texts();
  /** Its items are indexes into both. */
  readonly ranking = new Ranking();
  readonly collation = new Collation();

  clear(): void {
    this.ranking.clear();
    this.trim(MOST_BYTES_BETWEEN_SORTS);
  }

  trim(mostBytes = MOST_BYTES_AT_REST): void {
    this.elements.trim(mostBytes);
    this.weights.trim(mostBytes);
  }
}
