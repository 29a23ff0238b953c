import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from '@cinnabar/bytes';
import type { RespClient } from '@cinnabar/net';
import { type Context, connect, demand } from '../connect.ts';
import { itemsOf, textOf } from '../format.ts';
import type { Options } from '../options.ts';

export const SMALL_PAGE = 10;
/** The keys and their order are the same for any size of page, and this one saves most of the round trips. */
const LARGE_PAGE = 500;

/** One pass over the keys, a page at a time. Ctrl-C ends it early, so that what was found can be reported. */
export class KeyScan {
  wasInterrupted = false;

  async *pages(client: RespClient, { pattern, scanCount }: Options, defaultCount: number): AsyncGenerator<string[]> {
    process.once('SIGINT', () => (this.wasInterrupted = true));
    const filter = [...(pattern === undefined ? [] : ['MATCH', pattern]), 'COUNT', scanCount ?? defaultCount];
    let cursor = '0';
    do {
      const [next, keys] = itemsOf(await demand(client, 'SCAN error', 'SCAN', cursor, ...filter));
      cursor = textOf(next);
      yield itemsOf(keys).map(textOf);
    } while (cursor !== '0' && !this.wasInterrupted);
  }
}

export async function listKeys(context: Context): Promise<void> {
  const { options, output } = context;
  const isPaced = options.intervalMs > 0;
  for await (const keys of new KeyScan().pages(await connect(context), options, isPaced ? SMALL_PAGE : LARGE_PAGE)) {
    if (keys.length > 0) output.line((options.format === 'standard' ? keys.map(quote) : keys).join('\n'));
    if (isPaced) await sleep(options.intervalMs);
  }
}
