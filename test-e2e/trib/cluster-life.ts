import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cluster } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import type { Implementation } from '../support/executables.ts';
import { eventually, executable, freePort, launch, run, temporaryFolder } from '../support/index.ts';
import { trib, tribOk } from './support.ts';

const PASSWORD = 'pässword';
const KEY_COUNT = 3000;

/** The commands, as an operator uses them from a cluster's first day, with a password throughout. */
export function testClusterLife(implementation: Implementation): void {
  test('a cluster is created, filled, grown, resharded under load, backed up and shrunk', {
    timeout: 300_000,
  }, async () => {
    const config = `requirepass "${PASSWORD}"\nmasterauth "${PASSWORD}"\nrepl-diskless-sync-delay 0\n`;
    const start = async () =>
      launch({ implementation, config, args: ['--cluster-enabled', 'yes', '--cluster-port', await freePort()] });
    const [plain, ...servers] = await Promise.all([launch({ implementation }), start(), start(), start(), start()]);
    const [a, b, c, d] = servers.map(({ port }) => `127.0.0.1:${port}`) as [string, string, string, string];
    const source = `127.0.0.1:${plain.port}`;
    const env = { REDISCLI_AUTH: PASSWORD };
    const ok = (...args: (string | number)[]) => tribOk(...args, '--pass', PASSWORD);
    const refusal = async (args: string[], input = '') => {
      const { code, stderr } = await trib(args, { env, input });
      expect(code).toBe(1);
      return stderr;
    };
    const info = async () => JSON.parse(await ok('info', a, '--json'));
    const masterAt = async (address: string) =>
      (await info()).masters.find((it: { address: string }) => it.address === address);

    const nobody = `127.0.0.1:${await freePort()}`;
    expect(await refusal(['create', a, nobody, source])).toMatch(
      new RegExp(`${nobody} is unreachable.*\n.*${source} is not a cluster node`),
    );
    expect(await refusal(['create', a, b, a.replace('127.0.0.1', 'localhost')])).toContain('are the same node');
    expect(await refusal(['create', a, b, c], 'no\n')).toContain('Nothing was changed');
    const created = await trib(['create', a, b, c], { env, input: 'yes\r\n' });
    expect(created).toMatchObject({
      code: 0,
      stderr: '',
      stdout: expect.stringContaining('[OK] All 16384 slots covered.'),
    });
    expect(await refusal(['create', a, b, d, '--yes'])).toContain(`${a} is not empty`);

    const keys = Array.from({ length: KEY_COUNT }, (_, at) => `ключ:${at}`);
    await (await plain.connect()).call('MSET', ...keys.flatMap((key) => [key, 0]));
    expect(await ok('import', a, '--from', source)).toContain('Imported 3,000 keys');

    const client = new Cluster([{ host: '127.0.0.1', port: servers[0]!.port }], {
      redisOptions: { password: PASSWORD },
    });
    onTestFinished(() => client.disconnect());
    await ok('add-node', d, a);
    let passes = 0;
    let isMoving = true;
    const moving = ok('rebalance', a, '--weight', `${d}=0.2`).finally(() => (isMoving = false));
    const keepWriting = async () => {
      for (; isMoving; passes++) await Promise.all(keys.map((key) => client.incr(key)));
    };
    await Promise.all([moving, keepWriting()]);
    expect(new Set(await Promise.all(keys.map((key) => client.get(key))))).toEqual(new Set([String(passes)]));
    expect((await info()).keys).toBe(KEY_COUNT);
    expect(await masterAt(d)).toMatchObject({ slotCount: 1024 });

    const folder = temporaryFolder();
    await ok('backup', a, folder);
    expect(JSON.parse(readFileSync(join(folder, 'nodes.json'), 'utf8'))).toHaveLength(4);
    const snapshot = readdirSync(folder).find((name) => name.includes(`-${servers[3]!.port}-`))!;
    const checked = await run(executable(implementation, 'redis-check-rdb'), [join(folder, snapshot)]);
    expect(checked).toMatchObject({ code: 0, stdout: expect.stringContaining(`${(await masterAt(d)).keys} keys`) });

    expect(await refusal(['del-node', a, d])).toContain('still has 1024 slots');
    const asked = await trib(['reshard', a], { env, input: `1024\n${b}\n${d}\ndone\nyes\n` });
    expect(asked).toMatchObject({ code: 0, stdout: expect.stringContaining('Moved 1,024 slots') });
    await ok('del-node', a, d);
    await ok('set-timeout', a, 4321);
    expect((await ok('call', a, 'CONFIG', 'GET', 'cluster-node-timeout')).match(/^4321$/gm)).toHaveLength(3);
    expect(readFileSync(servers[1]!.file('redis.conf'), 'utf8')).toContain('cluster-node-timeout 4321');
    expect((await info()).keys).toBe(KEY_COUNT);

    await servers[2]!.kill();
    await eventually(async () => {
      const { code, stdout } = await trib(['check', a, '--json'], { env });
      expect([code, JSON.parse(stdout).problems.map(({ kind }: { kind: string }) => kind)]).toEqual([
        1,
        ['unreachable', 'uncovered-slots'],
      ]);
    });
    expect(await refusal(['fix', a, '--yes'])).toContain('--fix-with-unreachable-masters');
    await trib(['fix', a, '--yes', '--fix-with-unreachable-masters'], { env });
    await ok('del-node', a, c);
    await ok('check', a);
  });
}
