/**
 * A scalable Bloom filter. When a layer has taken as many items as it was sized for, a larger one is added with half
 * its error rate, so that the rates of all the layers add up to less than the one that was asked for.
 */
import type { ItemHash } from './item-hash.ts';
import { LARGEST_EXPANSION, LayeredFilter, type ShapeReader } from './layered.ts';

const LEAST_ERROR_RATE = 1e-300;
const MOST_HASHES = 1024;
/** The formula gives the mean rate. This much more keeps a filter that is a little unlucky within it too. */
const SAFETY_MARGIN = 1.01;

class Layer {
  readonly errorRate: number;
  readonly capacity: number;
  readonly hashCount: number;
  readonly bytes: Uint8Array;
  count = 0;

  constructor(errorRate: number, capacity: number, hashCount: number, bytes: Uint8Array) {
    this.errorRate = errorRate;
    this.capacity = capacity;
    this.hashCount = hashCount;
    this.bytes = bytes;
  }

  /** Returns whether all of the item's bits were set. */
  probe({ low, high }: ItemHash, setsBits: boolean): boolean {
    const { bytes } = this;
    const scale = bytes.length / 2 ** 32;
    let wasThere = true;
    for (let i = 0, sum = low; i < this.hashCount; i++, sum = (sum + (high | 1)) | 0) {
      // Plain double hashing would miss tight error rates in small filters.
      const mixed = Math.imul(sum ^ (sum >>> 15), 0x2c1b3c6d);
      const at = ((mixed >>> 0) * scale) | 0;
      const bit = 1 << (Math.imul(mixed ^ high, 0x297a2d39) >>> 29);
      if ((bytes[at]! & bit) !== 0) continue;
      if (!setsBits) return false;
      bytes[at]! |= bit;
      wasThere = false;
    }
    return wasThere;
  }
}

export class BloomFilter extends LayeredFilter<Layer> {
  /** 0 if it does not grow. */
  readonly expansion: number;

  constructor(expansion: number) {
    super();
    this.expansion = expansion;
  }

  /** Undefined if it would be too large. */
  static create(errorRate: number, capacity: number, expansion: number): BloomFilter | undefined {
    const filter = new BloomFilter(expansion);
    return filter.grow(expansion === 0 ? errorRate : errorRate / 2, capacity) ? filter : undefined;
  }

  static fromShape(shape: ShapeReader): BloomFilter {
    const filter = new BloomFilter(shape.integer(0, LARGEST_EXPANSION));
    do {
      const [errorRate, capacity] = [shape.number(LEAST_ERROR_RATE, 1), shape.integer(1)];
      const layer = new Layer(
        errorRate,
        capacity,
        shape.integer(1, MOST_HASHES),
        shape.bytesFor(filter, shape.integer(1)),
      );
      layer.count = shape.integer(0, capacity);
      filter.addLayer(layer);
    } while (shape.hasMore);
    return filter;
  }

  get shape(): number[] {
    const numbersOf = (layer: Layer) => [
      layer.errorRate,
      layer.capacity,
      layer.hashCount,
      layer.bytes.length,
      layer.count,
    ];
    return [this.expansion, ...this.layers.flatMap(numbersOf)];
  }

  get capacity(): number {
    return this.layers.reduce((sum, layer) => sum + layer.capacity, 0);
  }

  get count(): number {
    return this.layers.reduce((sum, layer) => sum + layer.count, 0);
  }

  has(hash: ItemHash, layerCount = this.layers.length): boolean {
    for (let i = layerCount - 1; i >= 0; i--) if (this.layers[i]!.probe(hash, false)) return true;
    return false;
  }

  /** Returns whether the item is new, or undefined if there is no room for it. */
  add(hash: ItemHash): boolean | undefined {
    const { layers, expansion } = this;
    const last = layers[layers.length - 1]!;
    if (last.count === last.capacity) {
      if (this.has(hash)) return false;
      return expansion > 0 && this.grow(last.errorRate / 2, last.capacity * expansion) ? this.add(hash) : undefined;
    }
    if (this.has(hash, layers.length - 1) || last.probe(hash, true)) return false;
    last.count++;
    return true;
  }

  private grow(errorRate: number, capacity: number): boolean {
    const hashCount = Math.max(1, Math.round(-Math.log2(errorRate)));
    const bits = (-hashCount * capacity) / Math.log1p(-(errorRate ** (1 / hashCount)));
    const length = 8 * Math.max(1, Math.ceil((bits * SAFETY_MARGIN) / 64));
    if (errorRate < LEAST_ERROR_RATE || !this.hasRoomFor(length)) return false;
    this.addLayer(new Layer(errorRate, capacity, hashCount, new Uint8Array(length)));
    return true;
  }
}
