/**
 * A cuckoo filter: a byte of each item's hash, its fingerprint, sits in one of two buckets, and 0 is a free slot.
 * Either bucket follows from the other and the fingerprint, so a fingerprint can be moved without its item.
 */
import type { ItemHash } from './item-hash.ts';
import { LARGEST_EXPANSION, LARGEST_LAYER, LayeredFilter, type ShapeReader } from './layered.ts';

export const LARGEST_BUCKET = 255;
export const MOST_ITERATIONS = 65535;
const MOST_LAYERS = 32;
const FREE = 0;
const NOWHERE = -1;

function fingerprintOf({ high }: ItemHash): number {
  return 1 + (((high >>> 16) * 255) >>> 16);
}

function powerOfTwoFrom(number: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(1, number)));
}

class Layer {
  readonly bytes: Uint8Array;
  private readonly bucketSize: number;
  private readonly mask: number;

  constructor(bytes: Uint8Array, bucketSize: number) {
    this.bytes = bytes;
    this.bucketSize = bucketSize;
    this.mask = bytes.length / bucketSize - 1;
  }

  /** A slot of the item's two buckets that holds `wanted`. */
  find(hash: number, fingerprint: number, wanted: number): number {
    const slot = this.findIn(hash & this.mask, wanted);
    return slot === NOWHERE ? this.findIn(this.otherBucket(hash, fingerprint), wanted) : slot;
  }

  count(hash: number, fingerprint: number): number {
    const buckets = new Set([hash & this.mask, this.otherBucket(hash, fingerprint)]);
    const slots = [...buckets].flatMap((bucket) => [
      ...this.bytes.subarray(bucket * this.bucketSize, (bucket + 1) * this.bucketSize),
    ]);
    return slots.filter((held) => held === fingerprint).length;
  }

  /** Makes room by moving others to their other buckets. If that fails, it changes nothing. */
  displace(hash: number, fingerprint: number, maxIterations: number): boolean {
    const { bytes, bucketSize } = this;
    const trail: number[] = [];
    let homeless = fingerprint;
    const swapAt = (slot: number): void => {
      const evicted = bytes[slot]!;
      bytes[slot] = homeless;
      homeless = evicted;
    };
    for (let bucket = hash & this.mask; trail.length < maxIterations; ) {
      // The victim is not left to chance, or a replica would pick another.
      const slot = bucket * bucketSize + ((trail.length + homeless) % bucketSize);
      trail.push(slot);
      swapAt(slot);
      bucket = this.otherBucket(bucket, homeless);
      const free = this.findIn(bucket, FREE);
      if (free === NOWHERE) continue;
      bytes[free] = homeless;
      return true;
    }
    trail.reverse().forEach(swapAt);
    return false;
  }

  private otherBucket(bucket: number, fingerprint: number): number {
    return (bucket ^ Math.imul(fingerprint, 0x5bd1e995)) & this.mask;
  }

  private findIn(bucket: number, wanted: number): number {
    const { bytes, bucketSize } = this;
    for (let slot = bucket * bucketSize, end = slot + bucketSize; slot < end; slot++)
      if (bytes[slot] === wanted) return slot;
    return NOWHERE;
  }
}

export interface CuckooSettings {
  bucketSize: number;
  maxIterations: number;
  /** 0 if it does not grow. */
  expansion: number;
}

export class CuckooFilter extends LayeredFilter<Layer> {
  readonly settings: CuckooSettings;
  readonly firstBucketCount: number;
  itemCount = 0;
  deletedCount = 0;

  constructor(capacity: number, { bucketSize, maxIterations, expansion }: CuckooSettings) {
    super();
    this.settings = { bucketSize, maxIterations, expansion: expansion && powerOfTwoFrom(expansion) };
    this.firstBucketCount = powerOfTwoFrom(capacity / bucketSize);
  }

  /** Undefined if it would be too large. */
  static create(capacity: number, settings: CuckooSettings): CuckooFilter | undefined {
    const filter = new CuckooFilter(capacity, settings);
    return filter.grow() ? filter : undefined;
  }

  static fromShape(shape: ShapeReader): CuckooFilter {
    const filter = new CuckooFilter(shape.integer(1, LARGEST_LAYER), {
      bucketSize: shape.integer(1, LARGEST_BUCKET),
      maxIterations: shape.integer(1, MOST_ITERATIONS),
      expansion: shape.integer(0, LARGEST_EXPANSION),
    });
    filter.itemCount = shape.integer(0);
    filter.deletedCount = shape.integer(0);
    for (let left = shape.integer(1, filter.mostLayers); left > 0; left--) {
      filter.addLayer(new Layer(shape.bytesFor(filter, filter.nextLength), filter.settings.bucketSize));
    }
    return filter;
  }

  get shape(): number[] {
    const { bucketSize, maxIterations, expansion } = this.settings;
    const { layers, itemCount, deletedCount } = this;
    return [layers[0]!.bytes.length, bucketSize, maxIterations, expansion, itemCount, deletedCount, layers.length];
  }

  private get mostLayers(): number {
    return this.settings.expansion === 0 ? 1 : MOST_LAYERS;
  }

  private get nextLength(): number {
    return this.firstBucketCount * this.settings.bucketSize * this.settings.expansion ** this.layers.length;
  }

  has(hash: ItemHash): boolean {
    const fingerprint = fingerprintOf(hash);
    return this.layers.some((layer) => layer.find(hash.low, fingerprint, fingerprint) !== NOWHERE);
  }

  count(hash: ItemHash): number {
    return this.layers.reduce((sum, layer) => sum + layer.count(hash.low, fingerprintOf(hash)), 0);
  }

  /** Returns whether there was room. */
  add(hash: ItemHash): boolean {
    const fingerprint = fingerprintOf(hash);
    const isAdded =
      this.replace(hash, FREE, fingerprint) ||
      this.layers.at(-1)!.displace(hash.low, fingerprint, this.settings.maxIterations) ||
      (this.grow() && this.replace(hash, FREE, fingerprint));
    if (isAdded) this.itemCount++;
    return isAdded;
  }

  delete(hash: ItemHash): boolean {
    if (!this.replace(hash, fingerprintOf(hash), FREE)) return false;
    this.itemCount = Math.max(0, this.itemCount - 1);
    this.deletedCount++;
    return true;
  }

  /** Goes from the largest layer down: items that collide there also do in the smaller ones, so a delete loses none. */
  private replace(hash: ItemHash, held: number, replacement: number): boolean {
    for (let i = this.layers.length - 1; i >= 0; i--) {
      const layer = this.layers[i]!;
      const slot = layer.find(hash.low, fingerprintOf(hash), held);
      if (slot === NOWHERE) continue;
      layer.bytes[slot] = replacement;
      return true;
    }
    return false;
  }

  private grow(): boolean {
    if (this.layers.length === this.mostLayers || !this.hasRoomFor(this.nextLength)) return false;
    this.addLayer(new Layer(new Uint8Array(this.nextLength), this.settings.bucketSize));
    return true;
  }
}
