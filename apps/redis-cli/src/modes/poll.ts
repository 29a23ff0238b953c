import { setTimeout as sleep } from 'node:timers/promises';
import type { RespClient } from '@cinnabar/net';
import type { ParsedReply } from '@cinnabar/resp';
import { type Context, connect } from '../connect.ts';

const RETRY_MS = 1000;
const CLEAR_LINE = '\r\x1b[0K';

async function reconnect(context: Context): Promise<RespClient> {
  for (let tries = 1; ; tries++) {
    context.output.write(`${CLEAR_LINE}Reconnecting... ${tries}\r`);
    await sleep(RETRY_MS);
    const client = await connect(context).catch(() => undefined);
    if (client === undefined) continue;
    context.output.write(CLEAR_LINE);
    return client;
  }
}

/** Sends `command` for ever, through restarts of the server, and yields each reply with the time that it took. */
export async function* poll(
  context: Context,
  command: string,
  pauseMs: number,
): AsyncGenerator<{ reply: ParsedReply; tookMs: number }> {
  for (let client = await connect(context); ; await sleep(pauseMs)) {
    const start = performance.now();
    const reply = await client.send([command]).catch(() => undefined);
    if (reply === undefined) client = await reconnect(context);
    else yield { reply, tookMs: performance.now() - start };
  }
}
