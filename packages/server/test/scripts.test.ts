import { commandGroup, Suspended } from '@cinnabar/kernel';
import { expect, test, vi } from 'vitest';
import { startInProcess } from './in-process.ts';

const evalOf = (source, ...rest) => ['EVAL', source, ...(rest.length > 0 ? rest : ['0'])];
const library = (name, body) => ['FUNCTION', 'LOAD', `#!lua name=${name}\n${body}`];

test.for([
  ["return {1, 2.9, 'a', true, false, {ok = 'fine'}, nil, 7}", '*6 :1 :2 $1 a :1 $-1 +fine'],
  [
    "return {redis.call('get', 'no') == false, redis.call('set', 'k', 1).ok, redis.call('mget', 'k', 'no')}",
    '*3 :1 $2 OK *2 $1 1 $-1',
  ],
  [
    "redis.call('set', 'k', 9007194959773697) redis.call('append', 'k', 0.5) return redis.call('get', 'k')",
    '$19 90071949597736970.5',
  ],
  [
    "redis.call('hset', 'h', 'f', 'v') redis.setresp(3) return {redis.call('hgetall', 'h').map.f, redis.call('get', 'no') == nil}",
    '*2 $1 v :1',
  ],
  ["return redis.pcall('incr', 'a', 'b')", '-ERR Wrong number of args calling Redis command from script'],
  ["return select(2, pcall(redis.call, 'multi'))", '$49 ERR This Redis command is not allowed from script'],
  ["return redis.call('blpop', 'none', 0)", '$-1'],
  ["return redis.error_reply('MINE a\\r\\nb')", '-MINE a  b'],
  ['return 2 ^ 63', ':-9223372036854775808'],
])('%s', async ([source, expected]) => {
  const { connect } = await startInProcess();
  expect(await connect().send(evalOf(source))).toBe(expected);
});

test('an error names the script and the line, and counts once', async () => {
  const { connect, kernel } = await startInProcess();
  const reply = await connect().send(evalOf("redis.call('set', 'k', 'v')\nredis.call('lpush', 'k', 1)"));
  expect(reply).toMatch(/^-WRONGTYPE .* script: [\da-f]{40}, on @user_script:2\.$/);
  expect(kernel.dispatcher.executor.errorCount).toBe(1);
});

test('one script leaves nothing behind for the next', async () => {
  const { connect } = await startInProcess();
  const change = evalOf(
    "redis.call('select', 1) redis.call('set', 'k', 1) redis.setresp(3) cjson.encode_number_precision(2)",
  );
  const observe = evalOf("return {cjson.encode(1.2345), redis.call('get', 'k') == false}");
  expect(await connect().send(change, observe)).toBe('$-1 *2 $6 1.2345 :1');
});

test('a script is replicated as its effects, to those that it chooses', async () => {
  const { connect, kernel, recordEffects } = await startInProcess();
  const logged = recordEffects();
  let replicated = '';
  kernel.effects.subscribe({ wantsMessages: true, consume: (bytes) => (replicated += bytes) });
  const source =
    "for _, to in ipairs {'ALL', 'NONE', 'AOF', 'REPLICA'} do redis.set_repl(redis['REPL_' .. to]) redis.call('set', to, 1) end";
  await connect().send(evalOf(source), 'SET after 1');
  expect(logged()).toEqual(['MULTI', 'SELECT 0', 'set ALL 1', 'set AOF 1', 'EXEC', 'SET after 1']);
  expect(replicated.match(/ALL|NONE|AOF|REPLICA|after/g)).toEqual(['ALL', 'REPLICA', 'after']);
});

test.for([
  ["return redis.call('set', 'k', 1)", /^-OOM .* script: /],
  ["redis.call('del', 'k') return redis.call('set', 'k', 1)", /^\+OK/],
  ['#!lua\nreturn 1', /^-OOM/],
  ['#!lua flags=no-writes\nreturn 1', /^:1/],
  ["#!lua flags=allow-oom\nreturn redis.call('set', 'k', 1)", /^\+OK/],
  ["#!lua flags=no-writes\nreturn redis.call('del', 'k')", /^-ERR Write commands are not allowed from read-only/],
])('out of memory, %j', async ([source, expected]) => {
  const client = (await startInProcess()).connect();
  await client.send('SET other 1', 'CONFIG SET maxmemory 1');
  expect(await client.send(evalOf(source))).toMatch(expected);
});

test("a script has its caller's permissions", async () => {
  const client = (await startInProcess()).connect();
  await client.send('ACL SETUSER app on nopass +@all ~app:*', 'AUTH app x');
  expect(
    await client.send(evalOf("return {redis.acl_check_cmd('get', 'app:1'), redis.acl_check_cmd('get', 'k')}")),
  ).toBe('*2 :1 $-1');
  expect(await client.send(evalOf("return redis.call('get', 'k')"))).toMatch(
    /^-ERR ACL failure in script: No permissions/,
  );
});

test('the cache drops the least used EVAL, and never a loaded script', async () => {
  const client = (await startInProcess()).connect();
  const loaded = (await client.send(['SCRIPT', 'LOAD', `return 0 --${'long'.repeat(1000)}`])).slice(4);
  const dropped = (await client.send(evalOf("return redis.sha1hex('return 1')"))).slice(4);
  await client.send(...Array.from({ length: 501 }, (_, i) => evalOf(`return ${i + 1}`)));
  expect(await client.send(`SCRIPT EXISTS ${loaded} ${dropped}`, `EVALSHA ${loaded.toUpperCase()} 0`)).toBe(
    '*2 :1 :0 :0',
  );
});

test.for([
  ['a loop inside pcall', 'while true do pcall(function() while true do end end) end'],
  ['a metamethod', 'return setmetatable({}, {__index = function() while true do end end}).x'],
  ['a comparison', 'table.sort({1, 2}, function() while true do end end)'],
  ['a coroutine', 'coroutine.resume(coroutine.create(function() while true do end end))'],
  ['tail calls', 'local function f() return f() end f()'],
])('others are told BUSY, and can kill %s', async ([, source]) => {
  const { connect } = await startInProcess({ settings: { 'busy-reply-threshold': 1 } });
  const caller = connect();
  await caller.send(evalOf(source), 'PING');
  expect(await connect().send('GET k', 'SCRIPT KILL')).toMatch(/^-BUSY .*SCRIPT KILL.* \+OK$/);
  expect(await caller.replies()).toMatch(/^-ERR Script killed by user .*@user_script:1\. \+PONG$/);
});

test('a script that has written cannot be killed, and ends its transaction whole', async () => {
  const { connect } = await startInProcess({ settings: { 'busy-reply-threshold': 1 } });
  const caller = connect();
  const untilKillTried = "redis.call('set', 'k', 1) repeat until redis.call('info', 'errorstats'):find('UNKILLABLE')";
  await caller.send('MULTI', evalOf(untilKillTried), 'INCR k', 'EXEC');
  expect(await connect().send('SCRIPT KILL')).toMatch(/^-UNKILLABLE/);
  await vi.waitFor(async () => expect(await caller.replies()).toMatch(/\*2 \$-1 :2$/));
});

test('a script waits for a command that suspends', async () => {
  const run = ({ reply }) => Suspended.on(Promise.resolve(), () => reply.integer(20));
  const slow = commandGroup('server')({ name: 'slow', summary: '', arity: 1, run });
  const { connect } = await startInProcess({ features: [{ commands: [slow] }] });
  expect(await connect().send(evalOf("return 1 + redis.call('slow') + select(2, pcall(redis.call, 'slow'))"))).toBe(
    ':41',
  );
});

test('a function keeps its state between calls, and its library survives DUMP and RESTORE', async () => {
  const client = (await startInProcess()).connect();
  await client.send(
    library(
      'counter',
      "local n = 0 redis.register_function('count', function(keys, args) n = n + args[1] return n end)",
    ),
  );
  expect(await client.send('FCALL count 0 2', 'FCALL COUNT 0 3')).toBe(':2 :5');
  const payload = (await client.send('FUNCTION DUMP')).replace(/^\$\d+ /, '');
  expect(await client.send(['FUNCTION', 'RESTORE', payload])).toBe('-ERR Library counter already exists');
  expect(await client.send('FUNCTION FLUSH', ['FUNCTION', 'RESTORE', payload], 'FCALL count 0 1')).toBe('+OK +OK :1');
});

test.for([
  ["redis.register_function('f', function() end)", '-ERR Function f already exists'],
  ["redis.call('ping')", "nonexistent global variable 'call'"],
  ['while true do end', 'FUNCTION LOAD timeout'],
  ['return', '-ERR No functions registered'],
])('a library that does %s changes nothing', async ([body, message]) => {
  const client = (await startInProcess()).connect();
  await client.send(library('first', "redis.register_function('f', function() return 1 end)"));
  expect(await client.send(library('second', body))).toContain(message);
  expect(await client.send('FCALL f 0', 'FUNCTION DELETE second')).toBe(':1 -ERR Library not found');
});

test('time stands still inside a script, and moves between scripts', async () => {
  const run = ({ reply }) => {
    void server.clock.advance(1000);
    reply.ok();
  };
  const tick = commandGroup('server')({ name: 'tick', summary: '', arity: 1, run });
  const server = await startInProcess({ features: [{ commands: [tick] }] });
  const script = evalOf(
    "local start = redis.call('time')[1] redis.call('tick') return {start % 10, redis.call('time')[1] - start}",
  );
  expect(await server.connect().send(script, script)).toBe('*2 :0 :0 *2 :1 :0');
});
