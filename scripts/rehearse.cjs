// `node scripts/rehearse.cjs NAME` writes the code cache of dist/lib/NAME.cjs. V8 compiles a function when it is first
// called, so the bundle first does what nearly every run of it does, and the cache then holds that code too.
const { once } = require('node:events');
const { mkdtempSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { connect, createServer } = require('node:net');
const { tmpdir } = require('node:os');
const { dirname, join, resolve } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { Script } = require('node:vm');
const { cacheOf } = require('./launch.cjs');

const LOOPBACK = '127.0.0.1';
/** It has the usual kinds of statement and expression, so that most of the Lua compiler runs. */
const SCRIPT = `--[[ A comment. ]]
  local function read(key, options) return redis.call('get', key .. '') or options and options.default end
  local n, found = tonumber(ARGV[1]), {}
  for i = 1, n do if not read(KEYS[1], {default = 0}) or i - 1 > #found then return -1 else found[i] = i end end
  for _, i in ipairs(found) do return {i} end`;
const EVAL = ['EVAL', SCRIPT, '1', 's', '1'];
const EVERYDAY_COMMANDS = [
  ...`INFO, SELECT 0, CLIENT SETINFO LIB-NAME client, PING, SET s 1 EX 60, SET s 2 EX 90, GET s, INCR s, MGET s t, HSET h f 1,
    HSET h f v, HGET h f, HGETALL h, RPUSH l a b, RPUSH l c, LRANGE l 0 -1, LLEN l, LPOP l, SADD t a, SADD t b, SMEMBERS t,
    ZADD z 1 a, ZADD z 2 b, ZRANGE z 0 -1 WITHSCORES, XADD x * f v, EXPIRE h 60, TTL h, EXISTS h, KEYS *, DEL h, MULTI,
    SET s 2, EXEC, PUBLISH c m`
    .split(/,\s+/)
    .map((line) => line.split(' ')),
  EVAL,
  ['FLUSHALL'],
];

const name = process.argv[2];
const filename = resolve(`dist/lib/${name}.cjs`);
const script = new Script(readFileSync(filename, 'latin1'), { filename });
const writeCache = () => writeFileSync(cacheOf(filename), script.createCachedData());

/** A cache is good only under the V8 flags that it was made with, and the servers change those once they are up. */
function requireKeepingFlags(id) {
  return id === 'node:v8' ? { ...require(id), setFlagsFromString() {} } : require(id);
}

function run(...args) {
  const exports = {};
  process.argv.splice(2, Infinity, ...args.map(String));
  script.runInThisContext()(requireKeepingFlags, exports, filename, dirname(filename));
  return exports;
}

async function listen(onConnection) {
  const server = createServer(onConnection).listen(0, LOOPBACK).unref();
  await once(server, 'listening');
  return server;
}

async function send(port, commands) {
  const socket = connect(port, LOOPBACK);
  const bulk = (word) => `$${word.length}\r\n${word}\r\n`;
  socket.write(commands.map((words) => `*${words.length}\r\n${words.map(bulk).join('')}`).join(''));
  await once(socket.resume(), 'close');
}

/** Little more than a start, as whatever is in the cache takes memory in an idle server. It ends the process. */
async function startAndStop(configuration, ...commands) {
  const folder = mkdtempSync(join(tmpdir(), 'cinnabar-build-'));
  process.once('exit', () => rmSync(folder, { recursive: true }));
  const probe = await listen();
  const { port } = probe.address();
  await once(probe.close(), 'close');
  writeFileSync(join(folder, 'server.conf'), configuration);
  run(join(folder, 'server.conf'), '--dir', folder, '--bind', LOOPBACK, '--port', port);
  for (;;) await send(port, [['PING'], ...commands, ['SHUTDOWN', 'NOSAVE']]).catch(() => sleep(10));
}

const REHEARSALS = {
  'redis-server': () => startAndStop('databases 16', EVAL),
  'redis-sentinel': () => startAndStop(''),
  async 'redis-cli'() {
    const server = await listen((socket) => socket.on('data', () => socket.write('*2\r\n$1\r\na\r\n:1\r\n')));
    run('-p', server.address().port, 'PING');
  },
  async library() {
    const server = await run().startServer();
    for (const protocol of ['2', '3']) await send(server.port, [['HELLO', protocol], ...EVERYDAY_COMMANDS, ['QUIT']]);
    await server.call('GET', 's');
    await server.reset();
    await server.close();
  },
};

// First without the rehearsal, which needs a loopback network that a build may not have.
writeCache();
process.once('exit', writeCache);
void REHEARSALS[name]();
