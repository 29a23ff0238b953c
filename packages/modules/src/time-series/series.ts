import type { Bucket, Bucketing } from './aggregation.ts';
import { Chunk, type Sample, Samples } from './chunk.ts';

export const DUPLICATE_POLICIES = ['block', 'first', 'last', 'min', 'max', 'sum'] as const;
export type DuplicatePolicy = (typeof DUPLICATE_POLICIES)[number];

export const SMALLEST_CHUNK = 48;
export const LARGEST_CHUNK = 2 ** 20;
const SERIES_BYTES = 512;
const LABEL_BYTES = 128;
const RULE_BYTES = 256;

export class Settings {
  /** How far before the newest sample others are kept, or 0 for ever. */
  retention = 0;
  chunkSize = 4096;
  isCompressed = true;
  duplicatePolicy: DuplicatePolicy = 'block';
  ignoredTimeDifference = 0;
  ignoredValueDifference = 0;
  labels: ReadonlyMap<string, string> = new Map();
}

/** Keeps another series as a summary of this one. */
export interface Rule extends Bucketing {
  destination: string;
  /** The newest bucket, which is written out once a sample falls after it. */
  open: Bucket | undefined;
}

export class Series {
  /** Like every key in this module, of one byte a character. Undefined until a key holds the series. */
  key: string | undefined;
  /** The key of the series that this one summarises. */
  source: string | undefined;
  rules: Rule[] = [];
  chunks: Chunk[] = [];
  settings = new Settings();
  private labelBytes = 0;
  /** Of all the chunks but the last. */
  private closedBytes = 0;

  get memoryBytes(): number {
    const fixed = SERIES_BYTES + this.labelBytes + this.rules.length * RULE_BYTES;
    return fixed + this.closedBytes + (this.newest?.memoryBytes ?? 0);
  }

  get newest(): Chunk | undefined {
    const { chunks } = this;
    return chunks.length === 0 ? undefined : chunks[chunks.length - 1];
  }

  /** -1 if there are no samples. */
  get lastTime(): number {
    return this.newest?.lastTime ?? -1;
  }

  /** Older samples are out of sight, though only whole chunks of them are freed. */
  get oldestRetained(): number {
    return this.settings.retention === 0 ? 0 : Math.max(0, this.lastTime - this.settings.retention);
  }

  get count(): number {
    const hidden = this.chunks[0]?.samples().times.filter((time) => time < this.oldestRetained).length ?? 0;
    return this.chunks.reduce((sum, chunk) => sum + chunk.count, -hidden) + 0;
  }

  configure(settings: Settings): this {
    this.settings = settings;
    this.labelBytes = [...settings.labels].reduce(
      (sum, [name, value]) => sum + LABEL_BYTES + name.length + value.length,
      0,
    );
    this.dropExpiredChunks();
    return this;
  }

  /** `time` must be after `lastTime`. */
  append(time: number, value: number): void {
    const { newest, settings } = this;
    if (newest === undefined || newest.isFull(settings.chunkSize)) {
      this.closedBytes += newest?.memoryBytes ?? 0;
      this.chunks.push(new Chunk(time, value));
    } else newest.append(time, value, settings.chunkSize, settings.isCompressed);
    if (settings.retention > 0) this.dropExpiredChunks();
  }

  /** Adds a sample at any time. If there is one already, `combine` gives its new value, or throws. */
  put(time: number, value: number, combine: (old: number) => number = () => value): void {
    const { newest } = this;
    if (newest === undefined || time > newest.lastTime) return this.append(time, value);
    const index = this.indexOfChunk(time);
    const chunk = this.chunks[index]!;
    if (time === chunk.lastTime) {
      chunk.lastValue = combine(chunk.lastValue);
      return;
    }
    const samples = chunk.samples();
    const at = samples.times.findIndex((other) => other >= time);
    const isThere = samples.times[at] === time;
    samples.values.splice(at, Number(isThere), isThere ? combine(samples.values[at]!) : value);
    if (!isThere) samples.times.splice(at, 0, time);
    this.replaceChunks(index, 1, samples);
  }

  /** Returns how many there were. Like every range here, it includes both ends. */
  delete(from: number, to: number): number {
    const { chunks, oldestRetained } = this;
    if (to < Math.max(from, oldestRetained) || from > this.lastTime) return 0;
    // Deleting the newest samples must not bring expired ones back into sight.
    if (to >= this.lastTime && oldestRetained > (chunks[0]?.firstTime ?? 0)) this.cut(0, oldestRetained - 1);
    return this.cut(from, to, oldestRetained);
  }

  /** The samples of each chunk that the range touches. Some may lie outside it. */
  *walk(from: number, to: number, isReversed = false): Generator<Samples> {
    const { chunks } = this;
    const [first, last] = [this.indexOfChunk(from), Math.min(this.indexOfChunk(to), chunks.length - 1)];
    for (let i = 0; i <= last - first; i++) yield chunks[isReversed ? last - i : first + i]!.samples();
  }

  before(time: number): Sample | undefined {
    for (const samples of this.walk(this.oldestRetained, time, true)) {
      const sample = samples.at(samples.times.findLastIndex((other) => other < time));
      if (sample !== undefined) return sample.time >= this.oldestRetained ? sample : undefined;
    }
    return undefined;
  }

  after(time: number): Sample | undefined {
    const from = Math.max(time + 1, this.oldestRetained);
    const samples = this.chunks[this.indexOfChunk(from)]?.samples();
    return samples?.at(samples.times.findIndex((other) => other >= from));
  }

  /** Appends samples that come after all the others as chunks of their own, as they were when they were saved. */
  appendChunk(samples: Samples): void {
    this.replaceChunks(this.chunks.length, 0, samples, LARGEST_CHUNK);
  }

  private cut(from: number, to: number, countedFrom = from): number {
    const { chunks } = this;
    const first = this.indexOfChunk(from);
    const kept = new Samples();
    let end = first;
    let count = 0;
    for (; end < chunks.length && chunks[end]!.firstTime <= to; end++) {
      const { times, values } = chunks[end]!.samples();
      for (const [i, time] of times.entries()) {
        if (time < from || time > to) kept.push(time, values[i]!);
        else if (time >= countedFrom) count++;
      }
    }
    if (end > first) this.replaceChunks(first, end - first, kept);
    return count;
  }

  /** Of the first chunk that does not end before `time`. */
  private indexOfChunk(time: number): number {
    const { chunks } = this;
    let [low, high] = [0, chunks.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (chunks[middle]!.lastTime < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private replaceChunks(
    index: number,
    count: number,
    { times, values }: Samples,
    limitBytes = this.settings.chunkSize,
  ): void {
    const bytesOf = (chunks: Chunk[]): number => chunks.reduce((sum, chunk) => sum + chunk.memoryBytes, 0);
    const made: Chunk[] = [];
    for (const [i, time] of times.entries()) {
      const chunk = made.at(-1);
      if (chunk === undefined || chunk.isFull(limitBytes)) made.push(new Chunk(time, values[i]!));
      else chunk.append(time, values[i]!, limitBytes, this.settings.isCompressed);
    }
    // Filled to the brim, the first would shed one sample into a chunk of its own at every later insertion.
    if (made.length === 2 && count === 1 && made[1]!.count < made[0]!.count / 4)
      return this.halve(index, { times, values });
    const total = this.closedBytes + (this.newest?.memoryBytes ?? 0);
    const removed = this.chunks.splice(index, count, ...made);
    this.closedBytes = total + bytesOf(made) - bytesOf(removed) - (this.newest?.memoryBytes ?? 0);
  }

  private halve(index: number, { times, values }: Pick<Samples, 'times' | 'values'>): void {
    const [older, newer] = [new Samples(), new Samples()];
    for (const [i, time] of times.entries()) (2 * i < times.length ? older : newer).push(time, values[i]!);
    this.replaceChunks(index, 1, newer);
    this.replaceChunks(index, 0, older);
  }

  private dropExpiredChunks(): void {
    const { chunks, oldestRetained } = this;
    while (chunks.length > 1 && chunks[0]!.lastTime < oldestRetained) this.closedBytes -= chunks.shift()!.memoryBytes;
  }
}
