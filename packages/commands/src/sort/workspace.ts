import { Ranking } from '@cinnabar/structures';
import { Collation } from './collation.ts';
import { Texts } from './texts.ts';

/** What SORT works in. Making it anew would take longer than sorting a short list does. */
export class SortWorkspace {
  readonly elements = new Texts();
  /** What BY finds for each element, where that is compared as text. */
  readonly weights = new Texts();
  /** Its items are indexes into both. */
  readonly ranking = new Ranking();
  readonly collation = new Collation();

  clear(): void {
    this.elements.trim();
    this.weights.trim();
    this.ranking.clear();
  }
}
