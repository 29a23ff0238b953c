/** The cluster under test: three masters and three replicas, with the AOF on. */
import assert from 'node:assert';
import { type Command, eventually, executable, run, ServerProcess, type Value } from '../support/standalone.ts';

/** Only a hang takes this long, even on a machine that starves the servers for a minute. */
const PATIENCE_MS = 300_000;

const CONFIG = `
cluster-enabled yes
cluster-node-timeout 2000
appendonly yes
auto-aof-rewrite-min-size 1mb
# A trimmed stream keeps its dead entries until their block goes, which would look like a leak.
stream-node-max-entries 2
enable-debug-command local
logfile server.log
`;

export interface Shard {
  readonly master: ServerProcess;
  readonly replica: ServerProcess;
}

export const addressOf = ({ host, port }: ServerProcess): string => `${host}:${port}`;

export async function call(server: ServerProcess, ...command: Command): Promise<Value> {
  const client = await server.connect();
  return client.call(...command).finally(() => client.close());
}

export async function infoOf(server: ServerProcess): Promise<Record<string, string>> {
  const client = await server.connect();
  return client.info().finally(() => client.close());
}

export class Site {
  readonly servers: ServerProcess[] = [];

  async start(replicasToAck: number): Promise<void> {
    const config = `${CONFIG}min-replicas-to-ack ${replicasToAck}\n`;
    for (let left = 6; left > 0; left--) this.servers.push(await ServerProcess.launch({ config }));
    const { code, stdout, stderr } = await this.trib(['create', '--replicas', 1, ...this.servers.map(addressOf)]);
    assert.equal(code, 0, stdout + stderr);
  }

  /** Runs cluster-trib, and kills it after `timeoutMs`. */
  trib(args: Command, timeoutMs = PATIENCE_MS): ReturnType<typeof run> {
    return run(executable('cinnabar', 'cluster-trib'), [...args, '--yes'], { timeoutMs });
  }

  /** Waits until every node serves and every master has a replica that has synced. */
  shards(): Promise<Shard[]> {
    return eventually(async () => {
      const infos = await Promise.all(this.servers.map(infoOf));
      for (const server of this.servers) {
        assert.match(String(await call(server, 'CLUSTER', 'INFO')), /cluster_state:ok/);
        assert.doesNotMatch(String(await call(server, 'CLUSTER', 'NODES')), /fail|disconnected/);
      }
      const shards = this.servers.flatMap((master, at) => {
        const replica = infos.findIndex((it) => it.master_link_status === 'up' && it.master_port === `${master.port}`);
        return infos[at]!.role === 'master' && replica >= 0 ? { master, replica: this.servers[replica]! } : [];
      });
      assert.equal(shards.length, 3, 'a master has no working replica');
      return shards;
    }, PATIENCE_MS);
  }

  /** Closes the slots that an interrupted move left open, as an operator would. */
  async repair(): Promise<void> {
    const entry = addressOf(this.servers[0]!);
    await eventually(async () => {
      await this.shards();
      const { code, stdout, stderr } = await this.trib(['fix', entry, '--replace']);
      assert.equal(code, 0, stdout + stderr);
    }, PATIENCE_MS);
  }

  /** With the load at rest: the masters hold `keyCount` keys and no more, and each replica has the same data. */
  async requireConsistent(keyCount: number): Promise<void> {
    await eventually(async () => {
      const shards = await this.shards();
      let held = 0;
      for (const { master } of shards) held += Number(await call(master, 'DBSIZE'));
      assert.equal(held, keyCount, 'the masters hold keys that have expired or are copies, or too few');
      for (const { master, replica } of shards) {
        const digests = await Promise.all([master, replica].map((server) => call(server, 'DEBUG', 'DIGEST')));
        assert.equal(digests[1], digests[0], `${addressOf(replica)} differs from its master`);
      }
    }, PATIENCE_MS);
  }
}
