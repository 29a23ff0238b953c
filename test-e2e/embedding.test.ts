/** The built library, as a user's program meets it. A program that left a handle open would never end. */
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from './support/executables.ts';
import { run, temporaryFolder } from './support/index.ts';

async function expectQuietSuccess(name, source) {
  const cwd = temporaryFolder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(projectRoot, join(cwd, 'node_modules/cinnabar'));
  symlinkSync(join(projectRoot, 'node_modules/ioredis'), join(cwd, 'node_modules/ioredis'));
  writeFileSync(join(cwd, name), source);
  expect(await run(process.execPath, ['--no-warnings', name], { cwd })).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(readdirSync(cwd).sort()).toEqual([name, 'node_modules']);
}

const manual = readFileSync(join(projectRoot, 'docs/embedding.md'), 'utf8');
const examples = [...manual.matchAll(/^```js\r?\n(.*?)^```/gms)].map(([, source]) => source);

test('the examples of the manual run', async () => {
  expect(examples.length).toBeGreaterThan(0);
  await Promise.all(examples.map((source) => expectQuietSuccess('example.mjs', source)));
});

test('from CommonJS and with timers mocked, it works and leaves its host as it was', () =>
  expectQuietSuccess(
    'host.cjs',
    `const assert = require('node:assert/strict');
    const { startServer, startSentinel, startCluster } = require('cinnabar');
    const host = () => [process.title, process.cwd(), process.eventNames(), require('node:v8').cachedDataVersionTag()];
    require('node:test').mock.timers.enable({ apis: ['setTimeout', 'setInterval', 'setImmediate', 'Date'] });
    (async () => {
      const before = host();
      process.exitCode = 1;
      const server = await startServer();
      // Enough for the server to let go of a segment, when the executable would force a collection.
      await server.call('SETRANGE', 'large', 40e6, 'x');
      await server.call('EVAL', 'return redis.call("del", KEYS[1])', 1, 'large');
      await server.call('MEMORY', 'PURGE');
      assert.equal(await server.call('BLPOP', 'list', 0.01), null);
      await server.close();
      await (await startSentinel({ sentinels: 1, replicas: 1 })).close();
      await (await startCluster({ replicas: 0 })).close();
      assert.deepEqual(host(), before);
      // The pipes are its standard streams.
      assert.deepEqual(process.getActiveResourcesInfo().filter((name) => name !== 'PipeWrap'), []);
      process.exitCode = 0;
    })();`,
  ));
