import { expect } from 'vitest';
import type { Client, Command } from './client.ts';
import { eventually, launch } from './index.ts';
import type { LaunchOptions, ServerProcess } from './server-process.ts';

const DEBUGGABLE = ['--enable-debug-command', 'yes', '--save', '', '--repl-diskless-sync-delay', 0];

/** A server and a client of it. */
type Node = { server: ServerProcess; client: Client; restart(signal?: NodeJS.Signals): Promise<void> };

export async function launchNode({
  args = [],
  master,
  implementation,
}: LaunchOptions & { master?: Node } = {}): Promise<Node> {
  const following = master === undefined ? [] : ['--replicaof', '127.0.0.1', master.server.port];
  const server = await launch({ implementation, args: [...DEBUGGABLE, ...following, ...args] });
  const node: Node = {
    server,
    client: await server.connect(),
    async restart(signal = 'SIGKILL') {
      await server.restart(signal);
      node.client = await server.connect();
    },
  };
  return node;
}

/** Waits until the replica is linked, is as far as the master, and has the same data. */
export async function expectInSync(master: Node, replica: Node): Promise<void> {
  await eventually(async () => {
    const [ours, theirs] = [await master.client.info('replication'), await replica.client.info('replication')];
    expect(theirs).toMatchObject({ master_link_status: 'up', master_replid: ours.master_replid });
    expect(theirs.master_repl_offset).toBe(ours.master_repl_offset);
  });
  expect(await replica.client.call('DEBUG', 'DIGEST')).toBe(await master.client.call('DEBUG', 'DIGEST'));
}

/** Writes of every type, with those that must be rewritten for a replica among them. */
export function variedWrites(round: number): Command[] {
  const lines = `SET text:${round} v EX 1000|INCRBYFLOAT float 0.1|RPUSH list a b ${round}|LPOP list|HSET hash f${round} v|
    SADD set a${round} b${round} c|SPOP set|ZADD zset ${round} m${round}|XADD stream * f v|PFADD hll ${round}|
    MULTI|INCR counter|SELECT ${round % 3}|INCR counter|EXEC|PUBLISH news ${round}`;
  const script = ['EVAL', "redis.call('SET', KEYS[1], redis.call('TIME')[2]) redis.call('INCR', 'n')", 1, 'scripted'];
  return [...lines.split('|').map((line) => line.trim().split(' ')), script];
}
