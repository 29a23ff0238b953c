import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { projectRoot } from '../support/executables.ts';
import { eventually, launch, toWire } from '../support/index.ts';
import { DEBUGGABLE, library, nodeRedis, replicate } from './support.ts';

const manual = readFileSync(`${projectRoot}/docs/modules.md`, 'utf8');
const rateLimiter = /```js\n(.*?)```/s.exec(manual)[1].replace("'cinnabar'", `'${library}'`);

const faulty = `
  const type = {
    name: 'counter', version: 0, size: () => 1000,
    save(value, writer) { if (value.n === 13) throw new Error('unlucky'); writer.number(value.n); },
    load: (reader) => ({ n: reader.number() }),
  };
  const command = (access, run) => ({ summary: 'A test.', arity: -2, access, keys: { first: 1 }, isDeterministic: true, run });
  const open = (call, key) => call.write(type, key) ?? call.create(type, key, { n: 0 });
  export default { name: 'faulty', types: [type], commands: {
    'f.get': command('read', (call) => call.read(type, call.args.bytes()).n),
    'f.set': command('grow', (call) => { const key = call.args.bytes(); open(call, key).n = call.args.integer(); call.changed(key); return 1; }),
    'f.throw': command('grow', (call) => { open(call, call.args.bytes()).n = Math.random(); throw new Error('oops'); }),
    'f.sneak': command('read', (call) => open(call, call.args.bytes()).n),
    'f.async': command('read', async () => { throw new Error('later'); }),
    'f.cycle': command('read', () => { const list = [1]; list.push(list); return list; }),
    'f.hole': command('read', () => [1, undefined]),
  } };`;

const listener = `export default {
  name: 'listener',
  start(server) {
    const heard = [...server.args];
    server.onKeyChanged((database, key, event) => { heard.push(event + ' ' + key.toString('utf8')); throw null; });
    return heard;
  },
  commands: { heard: { summary: 'A test.', arity: 1, access: 'read', run: ({ state }) => state } },
};`;

const files = { 'rate-limiter.mjs': rateLimiter, 'faulty.mjs': faulty, 'listener.mjs': listener };
const loading = (file) => ({ files, args: [...DEBUGGABLE, '--save', '', '--loadmodule', file] });

test("the manual's rate limiter limits, in transactions and scripts too, and reaches a replica and the AOF", async () => {
  const options = loading('rate-limiter.mjs');
  const rules = ['--user', 'api', 'on', 'nopass', '~rate:*', '+rl.take'];
  const server = await launch({ files, args: [...options.args, '--appendonly', 'yes', ...rules] });
  const replica = await replicate(server, options);
  const client = await nodeRedis(server);
  const take = ['RL.TAKE', 'rate:a', '3', '0.001'];
  expect(await client.sendCommand(take)).toBe(true);
  expect(await client.multi().addCommand(take).exec()).toEqual([true]);
  expect(await client.eval('return redis.call(unpack(ARGV))', { arguments: take })).toBe(1);
  expect(await client.sendCommand(take)).toBe(false);
  expect(await client.type('rate:a')).toBe('bucket');
  expect(await client.ttl('rate:a')).toBeGreaterThan(2900);
  expect(await client.copy('rate:a', 'copy')).toBe(1);
  await replica.caughtUp();
  await expect(replica.client.call(...take)).rejects.toThrow('READONLY');

  client.on('error', () => {});
  await server.restart();
  const user = await server.connect();
  expect(await user.call('RL.TAKE', 'copy', 3, 0.001)).toBe(0);
  await user.call('AUTH', 'api', 'any');
  expect(await user.call(...take)).toBe(0);
  await expect(user.call('RL.TAKE', 'other', 3, 1)).rejects.toThrow('NOPERM');
});

test("a module's faults fail only its command or the snapshot, and what it wrote reaches a replica", async () => {
  const server = await launch(loading('faulty.mjs'));
  const replica = await replicate(server, loading('faulty.mjs'));
  const client = await server.connect();
  await expect(client.call('F.THROW', 'k')).rejects.toThrow("ERR the command 'f.throw' failed: oops");
  await replica.caughtUp();
  expect(await replica.client.call('F.GET', 'k')).toBe(await client.call('F.GET', 'k'));
  await client.call('F.SET', 'unlucky', 13);
  await expect(client.call('COPY', 'unlucky', 'k', 'REPLACE')).rejects.toThrow('could not be copied: unlucky');
  expect(await client.call('DEL', 'unlucky')).toBe(1);
  expect(await client.call('EXISTS', 'k')).toBe(1);
  await expect(client.call('F.SNEAK', 'k')).rejects.toThrow('cannot write');
  await expect(client.call('F.ASYNC', 'k')).rejects.toThrow('cannot be asynchronous');
  await expect(client.call('F.CYCLE', 'k')).rejects.toThrow('nested too deeply');
  await expect(client.call('F.HOLE', 'k')).rejects.toThrow('cannot be undefined');
  await expect(client.call('F.SET', 'new')).rejects.toThrow('wrong number of arguments');
  await replica.caughtUp();
  expect(await client.call('MEMORY', 'USAGE', 'k')).toBeGreaterThan(1000);

  await client.call('F.SET', 'k', 13);
  await expect(client.call('DUMP', 'k')).rejects.toThrow('could not be saved: unlucky');
  await expect(client.call('COPY', 'k', 'c')).rejects.toThrow('could not be copied: unlucky');
  await client.call('BGSAVE');
  await eventually(async () => expect((await client.info('persistence')).rdb_last_bgsave_status).toBe('err'));
  await client.call('DEL', 'k');
  await client.call('SAVE');
  await server.kill();
  await expect(server.start([])).rejects.toThrow("'counter--', needs a module that is not loaded");
});

test('MODULE loads, lists and unloads, and a listener hears of changes', async () => {
  const server = await launch({ files, config: '', args: ['--enable-module-command', 'local'] });
  const client = await server.connect({ protocol: 3 });
  const load = (...words) => client.call('MODULE', 'LOAD', ...words);
  expect(await load('listener.mjs', 'é')).toBe('OK');
  await client.call('SET', '朱', 'v', 'PX', 1);
  await eventually(async () => expect(await client.call('HEARD')).toContain('expired 朱'));
  expect((await client.call('HEARD')).slice(0, 2)).toEqual(['é', 'set 朱']);
  expect(await client.wire('MODULE', 'LIST')).toContain('listener.mjs');
  expect(await client.call('INFO', 'modules')).toContain('module:name=listener,ver=1');
  await client.call('CONFIG', 'REWRITE');
  expect(readFileSync(server.file('redis.conf'), 'utf8')).toMatch(/^loadmodule .*listener\.mjs/m);

  await expect(load('listener.mjs')).rejects.toThrow("already a command named 'heard'");
  await expect(load('missing.mjs')).rejects.toThrow('no such file');
  await expect(load('native.so')).rejects.toThrow('not those in C');
  await load('faulty.mjs');
  await expect(client.call('MODULE', 'UNLOAD', 'faulty')).rejects.toThrow('data types');
  expect(await client.call('MODULE', 'UNLOAD', 'listener')).toBe('OK');
  await expect(client.call('MODULE', 'LOADEX', 'listener.mjs', 'CONFIG', 'a', 'b')).rejects.toThrow('no settings');
  await client.call('MODULE', 'LOADEX', 'listener.mjs', 'ARGS', 'extended');
  expect(await client.wire('MODULE', 'LIST')).toContain('args\r\n*1\r\n$8\r\nextended');
  await client.call('MODULE', 'UNLOAD', 'listener');
  await expect(client.call('HEARD')).rejects.toThrow('unknown command');
});

test('a script that has run before calls the module that is loaded now', async () => {
  const version = (number) => `export default { name: 'versioned', commands: {
    version: { summary: 'A test.', arity: 2, access: 'read', keys: { first: 1 }, run: () => ${number} },
  } };`;
  const versions = { 'old.mjs': version(1), 'new.mjs': version(2) };
  const server = await launch({ files: versions, args: ['--enable-module-command', 'yes', '--loadmodule', 'old.mjs'] });
  const client = await server.connect();
  const ask = () => client.call('EVAL', "return redis.call('version', 'k')", 0);
  expect(await ask()).toBe(1);
  await client.call('MODULE', 'UNLOAD', 'versioned');
  await client.call('MODULE', 'LOAD', 'new.mjs');
  expect(await ask()).toBe(2);
});

test("the debugger's scratch server refuses a key of a loaded module's type, rather than miss it", async () => {
  const client = await (await launch(loading('faulty.mjs'))).connect();
  await client.call('F.SET', 'k', 1);
  await client.call('SCRIPT', 'DEBUG', 'YES');
  await client.call('EVAL', "return redis.call('EXISTS', 'k')", 0);
  await client.call('continue');
  expect(toWire(await client.read())).toContain('use SCRIPT DEBUG SYNC');
});

test('an embedded server takes modules, notifies of their changes, and refuses MODULE LOAD by default', async () => {
  const { startServer } = await import(library);
  const module = await import(`data:text/javascript,${encodeURIComponent(faulty)}`);
  const server = await startServer({ modules: [module.default], config: { 'notify-keyspace-events': 'Kd' } });
  onTestFinished(() => server.close());
  const [client, subscriber] = [await nodeRedis(server), await nodeRedis(server)];
  const event = new Promise((resolve) => subscriber.subscribe('__keyspace@0__:k', resolve));
  await subscriber.ping();
  await client.sendCommand(['F.SET', 'k', '1']);
  expect(await event).toBe('f.set');
  await expect(client.moduleLoad('faulty.mjs')).rejects.toThrow('MODULE command not allowed');
});
