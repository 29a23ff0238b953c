/** The built library, as a user's program meets it. A program that left a handle open would never end. */
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { expect, test } from 'vitest';
import { projectRoot } from './support/executables.ts';
import { run, temporaryFolder } from './support/index.ts';

function project(name, source) {
  const cwd = temporaryFolder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(projectRoot, join(cwd, 'node_modules/cinnabar'));
  symlinkSync(join(projectRoot, 'node_modules/ioredis'), join(cwd, 'node_modules/ioredis'));
  writeFileSync(join(cwd, name), source);
  return cwd;
}

async function expectQuietSuccess(name, source) {
  const cwd = project(name, source);
  expect(await run(process.execPath, ['--no-warnings', name], { cwd })).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(readdirSync(cwd).sort()).toEqual([name, 'node_modules'].sort());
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

test("in a realm of its own, as under Jest, its replies and errors are that realm's", () =>
  expectQuietSuccess(
    'runner.cjs',
    `const { readFileSync } = require('node:fs');
    const { createRequire } = require('node:module');
    const { dirname } = require('node:path');
    const { compileFunction, createContext } = require('node:vm');
    const parsingContext = createContext({ Buffer, URL, process, AbortController, TextDecoder, TextEncoder });
    function load(file, source = readFileSync(file, 'utf8')) {
      const outer = createRequire(file);
      const inner = (id) => (require('node:module').isBuiltin(id) ? outer(id) : load(outer.resolve(id)));
      const module = {};
      compileFunction(source, ['require', 'module', '__dirname'], { parsingContext })(inner, module, dirname(file));
      return module.exports;
    }
    load(__filename, \`require('cinnabar').startServer().then(async (server) => {
      const assert = require('node:assert/strict');
      assert.deepEqual(await server.call('EVAL', 'return {1, "a"}', 0), [1, 'a']);
      await assert.rejects(server.call('GET', null), TypeError);
      await server.close();
    })\`);`,
  ));

test('a program that is bundled with it runs without the package', async () => {
  const source = `import { startServer } from 'cinnabar';
    startServer().then((server) => server.call('PING').then(console.log).finally(() => server.close()));`;
  const cwd = project('program.mjs', source);
  const file = join(temporaryFolder(), 'bundle.cjs');
  const resolve = { conditionNames: ['module', 'import', 'node'] };
  await build({ cwd, input: 'program.mjs', platform: 'node', resolve, output: { file, format: 'cjs' } });
  expect(await run(process.execPath, [file])).toEqual({ code: 0, stdout: 'PONG\n', stderr: '' });
});
