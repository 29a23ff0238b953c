/** Each doubling of nanoseconds is cut into this many buckets, so a percentile is at most 1/32 too high. */
const STEP_BITS = 5;
const STEPS = 1 << STEP_BITS;
/** About two seconds. Longer calls count as this. */
const LONGEST_NS = 2 ** 31 - 1;

function bucketOf(ns: number): number {
  const shift = Math.max(0, 31 - STEP_BITS - Math.clz32(ns));
  return shift * STEPS + (ns >> shift);
}

/** The first duration that is past the bucket. */
function endNs(bucket: number): number {
  const shift = Math.max(0, Math.floor(bucket / STEPS) - 1);
  return (bucket - shift * STEPS + 1) * 2 ** shift;
}

/**
 * The durations of one command's calls. A sample stands for the untimed calls that follow it, but only for those that
 * have really been made, so the counts add up to the command's own.
 */
export class Histogram {
  count = 0;
  private readonly buckets = new Float64Array(bucketOf(LONGEST_NS) + 1);
  private callsSeen = 0;
  private sampleBucket = 0;
  /** How many more calls the latest sample may stand for. */
  private sampleWeight = 0;

  /** `callsBefore` is how often the command had run before this call. */
  record(durationMs: number, weight: number, callsBefore: number): void {
    const bucket = bucketOf(Math.min(durationMs * 1e6, LONGEST_NS) | 0);
    this.catchUp(callsBefore);
    this.buckets[bucket]!++;
    this.count++;
    this.callsSeen++;
    if (weight === 1) return;
    this.sampleBucket = bucket;
    this.sampleWeight = weight - 1;
  }

  /** Accounts for the untimed calls, given how often the command has run in all. */
  catchUp(calls: number): this {
    const untimed = Math.max(0, Math.min(calls - this.callsSeen, this.sampleWeight));
    this.buckets[this.sampleBucket]! += untimed;
    this.count += untimed;
    this.sampleWeight -= untimed;
    this.callsSeen = calls;
    return this;
  }

  percentileMicros(percentile: number): number {
    let wanted = Math.max(1, Math.round((this.count * percentile) / 100));
    let bucket = 0;
    for (; wanted > this.buckets[bucket]!; bucket++) wanted -= this.buckets[bucket]!;
    return endNs(bucket) / 1000;
  }

  /** How many calls took up to about 1, 2, 4... microseconds, leaving out the bounds that add none. */
  cumulative(): Map<number, number> {
    const upTo = new Map<number, number>();
    let sum = 0;
    this.buckets.forEach((count, bucket) => {
      if (count === 0) return;
      sum += count;
      const boundNs = 2 ** Math.max(10, Math.ceil(Math.log2(endNs(bucket))));
      upTo.set(Math.floor(boundNs / 1000), sum);
    });
    return upTo;
  }
}
