import type { Slice } from '@cinnabar/bytes';
import { integerAt, isStringTag, skipElement } from '../listpack/element.ts';
import { FIRST_ELEMENT } from '../listpack/listpack.ts';
import { validateListpack } from '../listpack/validate.ts';
import { BlockReader, DELETED, LEADING_ELEMENTS, SAME_FIELDS } from './block.ts';
import { StreamId } from './id.ts';

/** Checks blocks that nobody vouches for, in their order in a stream. */
export class BlockValidator {
  /** The ID of the latest entry, deleted or not. */
  private readonly latestId = new StreamId();
  private hasSeenEntry = false;
  private readonly reader = new BlockReader();
  private view = this.reader.view;
  private at = 0;
  private elementsLeft = 0;

  /** Whether the listpack is a block, and its IDs go on from those of the one before. */
  accepts(baseId: StreamId, listpack: Slice): boolean {
    const elementCount = validateListpack(listpack);
    if (elementCount === undefined || (this.hasSeenEntry && baseId.compare(this.latestId) <= 0)) return false;
    this.view = listpack.view;
    this.at = listpack.start + FIRST_ELEMENT;
    this.elementsLeft = elementCount;
    return this.hasBlockShape() && this.hasOrderedIds(baseId, listpack);
  }

  private hasBlockShape(): boolean {
    let liveLeft = this.takeCount();
    const entryCount = liveLeft + this.takeCount();
    const sharedCount = this.takeCount();
    if (!(entryCount > 0 && this.skip(sharedCount) && this.takeCount() === 0)) return false;
    for (let i = 0; i < entryCount; i++) {
      const { at } = this;
      const flags = this.takeCount();
      // A reader takes the flags for one byte and its trailer.
      if (!(flags <= (DELETED | SAME_FIELDS) && this.at === at + 2 && this.takeInteger() && this.takeInteger()))
        return false;
      const isShared = (flags & SAME_FIELDS) !== 0;
      const bodyCount = isShared ? sharedCount : 2 * this.takeCount();
      if (!this.skip(bodyCount) || this.takeCount() !== LEADING_ELEMENTS + bodyCount + (isShared ? 0 : 1)) return false;
      if ((flags & DELETED) === 0) liveLeft--;
    }
    return liveLeft === 0 && this.elementsLeft === 0;
  }

  private hasOrderedIds(baseId: StreamId, { view, start }: Slice): boolean {
    const { reader, latestId } = this;
    reader.baseId.copyFrom(baseId);
    reader.openBytes(view, start);
    for (let at = reader.firstEntryAt; at < reader.end; at = reader.nextAt) {
      reader.readEntry(at);
      if (at === reader.firstEntryAt ? reader.id.compare(baseId) < 0 : reader.id.compare(latestId) <= 0) return false;
      latestId.copyFrom(reader.id);
    }
    this.hasSeenEntry = true;
    return true;
  }

  private skip(count: number): boolean {
    if (!(count <= this.elementsLeft)) return false;
    this.elementsLeft -= count;
    for (let i = 0; i < count; i++) this.at = skipElement(this.view, this.at);
    return true;
  }

  private takeInteger(): boolean {
    return this.elementsLeft > 0 && !isStringTag(this.view.getUint8(this.at)) && this.skip(1);
  }

  /** NaN, which fails every comparison, if the next element is not a count. */
  private takeCount(): number {
    const { at } = this;
    const count = this.takeInteger() ? Number(integerAt(this.view, at)) : NaN;
    return count >= 0 ? count : NaN;
  }
}
