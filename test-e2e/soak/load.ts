import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect, isDeepStrictEqual } from 'node:util';
import { type ClusterClient, UNKNOWN } from './cluster-client.ts';
import { KINDS, type Kind } from './kinds.ts';

const LANES = 24;
const FLEETING = 'fleeting:';
/** One step in so many also writes a key that is soon to expire. */
const STEPS_PER_FLEETING_KEY = 4;
const FLEETING_KEYS = 500;
const LONGEST_LIFE_MS = 1000;

interface Tracked {
  readonly key: string;
  readonly kind: Kind;
  /** As it was last read. It must lie between the last one that was acknowledged and the last that was sent. */
  version: number;
  acknowledged: number;
  sent: number;
}

/** Writers that remember what was acknowledged. Each key has one, which reads it back before every write. */
export class Load {
  acknowledged = 0;
  unanswered = 0;
  private readonly lanes: { readonly keys: Tracked[]; steps: number }[];

  constructor(
    private readonly client: ClusterClient,
    keyCount: number,
    private readonly writesPerSecond: number,
  ) {
    this.lanes = Array.from({ length: LANES }, () => ({ keys: [], steps: 0 }));
    for (let at = 0; at < keyCount; at++) {
      const kind = KINDS[Math.floor(at / LANES) % KINDS.length]!;
      this.lanes[at % LANES]!.keys.push({ key: `${kind.name}:{${at}}`, kind, version: 0, acknowledged: 0, sent: 0 });
    }
  }

  /** Writes for as long as `work` takes. */
  async during(work: Promise<void>): Promise<void> {
    const periodMs = (1000 * LANES) / this.writesPerSecond;
    let isOver = false;
    const writing = this.lanes.map(async (lane, index) => {
      while (!isOver) {
        await this.advance(lane.keys[lane.steps++ % lane.keys.length]!);
        if (lane.steps % STEPS_PER_FLEETING_KEY === 0) {
          const key = `${FLEETING}${index}:${lane.steps % FLEETING_KEYS}`;
          await this.client.run(key, [['SET', key, lane.steps, 'PX', randomInt(1, LONGEST_LIFE_MS)]]);
        }
        // All lanes wake together, so their commands share system calls.
        await sleep(periodMs - (performance.now() % periodMs));
      }
    });
    await Promise.all([work.finally(() => (isOver = true)), ...writing]);
  }

  /** Reads every key back, and gives how many the masters should hold once the fleeting ones have expired. */
  async verify(): Promise<number> {
    await Promise.all(
      this.lanes.map(async ({ keys }) => {
        for (const tracked of keys) await this.check(tracked);
      }),
    );
    const written = this.lanes.flatMap(({ keys }) => keys).filter(({ version }) => version > 0);
    return written.reduce((count, { kind }) => count + (kind.keyCount ?? 1), 0);
  }

  private async check(tracked: Tracked): Promise<void> {
    const { key, kind, acknowledged, sent } = tracked;
    const found = await this.client.read(key, kind.read(key));
    for (tracked.version = acknowledged; tracked.version <= sent; tracked.version++) {
      if (isDeepStrictEqual(found, kind.expected(key, tracked.version))) return;
    }
    throw new Error(
      `${key} was acknowledged as ${inspect(kind.expected(key, acknowledged))}, and is ${inspect(found)}`,
    );
  }

  private async advance(tracked: Tracked): Promise<void> {
    const { key, kind } = tracked;
    await this.check(tracked);
    tracked.sent = tracked.version + 1;
    if ((await this.client.run(key, kind.write(key, tracked.sent))) === UNKNOWN) return void this.unanswered++;
    tracked.acknowledged = tracked.sent;
    this.acknowledged++;
  }
}
