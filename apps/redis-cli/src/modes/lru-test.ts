import { formatFixed } from '@cinnabar/bytes';
import { type Context, connect } from '../connect.ts';
import { textOf } from '../format.ts';

const BATCH = 250;
/** A power law with this exponent gives a fifth of the keys four fifths of the requests. */
const SKEW = 7.2;

/** --lru-test: writes and reads keys as a cache's user would, and reports the hit rate each second. */
export async function testLru(context: Context): Promise<void> {
  const { options, output } = context;
  const client = await connect(context);
  const keyCount = Number(options.modeArgument);
  const randomKey = (): string => `lru:${1 + Math.floor(keyCount * (1 - Math.random() ** (1 / SKEW)))}`;
  const sendBatch = (words: () => string[]) => Promise.all(Array.from({ length: BATCH }, () => client.send(words())));
  for (;;) {
    let hits = 0;
    let misses = 0;
    for (const end = performance.now() + 1000; performance.now() < end; ) {
      await sendBatch(() => ['SET', randomKey(), Math.random().toString(36).slice(2, 7)]);
      for (const reply of await sendBatch(() => ['GET', randomKey()])) {
        if (reply.type === 'error') output.warn(textOf(reply));
        else if (reply.type === 'null') misses++;
        else hits++;
      }
    }
    const share = (count: number): string => `${count} (${formatFixed((100 * count) / (hits + misses), 2)}%)`;
    output.line(`${hits + misses} Gets/sec | Hits: ${share(hits)} | Misses: ${share(misses)}`);
  }
}
