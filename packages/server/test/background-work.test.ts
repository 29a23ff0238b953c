/**
 * Large values, changed at random between the steps of expiry, freeing, compaction, eviction and snapshots. A seed fixes
 * the commands, but not the hash key or how much a slice gets done: what is asserted holds for every interleaving.
 */
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Slice } from '@cinnabar/bytes';
import { CommandEncoder, Loading, Snapshots } from '@cinnabar/persistence';
import { ArrivingBytes, Codecs } from '@cinnabar/rdb';
import { ReplyParser, RespWriter, toPlainReply } from '@cinnabar/resp';
import { expect, test } from 'vitest';
import { randomFrom, startWithFiles } from './files.ts';
import { DATABASES, dumpEveryType, randomCommands } from './random-commands.ts';

/** For a longer hunt, set SEEDS to a list such as 1,2,3, and ACTIONS to some thousands. */
const SEEDS = process.env.SEEDS?.split(',').map(Number) ?? [5, 6, 13];
const ACTIONS = Number(process.env.ACTIONS ?? 500);
const POLICIES = ['noeviction', 'volatile-ttl'].concat(
  ['lru', 'lfu', 'random'].flatMap((order) => [`allkeys-${order}`, `volatile-${order}`]),
);
const SCRIPT = `
  local at = 1
  while ARGV[at] do
    redis.pcall(unpack(ARGV, at + 1, at + ARGV[at]))
    at = at + ARGV[at] + 1
  end`;

/** A client that runs each command at once. One that replays sees overdue keys, and causes no expiry or eviction. */
function clientOf({ kernel }, { isReplaying = false } = {}) {
  const client = kernel.clients.create();
  client.isReplaying = isReplaying;
  // With no connection, sending would drop the reply.
  client.output.sendIfLarge = () => {};
  const feed = (bytes) => {
    const parser = new ReplyParser();
    kernel.runner.run(client, new DataView(bytes.buffer), bytes.byteOffset, bytes.byteOffset + bytes.length);
    parser.feed(Buffer.from(client.output.writer.bytes));
    client.output.writer.length = 0;
    return parser.next();
  };
  const run = (...words) => {
    const frame = new RespWriter();
    frame.command(words.map((word) => (word instanceof Slice ? word : String(word))));
    const reply = feed(frame.bytes);
    return words[0] === 'DUMP' ? Slice.of(reply.bytes) : toPlainReply(reply);
  };
  return { client, feed, run };
}

const READERS = {
  string: (look, key) => [look('GET', key)],
  list: (look, key) => look('LRANGE', key, 0, -1),
  set: (look, key) => look('SMEMBERS', key).sort(),
  zset: (look, key) => look('ZRANGE', key, 0, -1, 'WITHSCORES'),
  hash(look, key) {
    const fields = look('HKEYS', key).sort();
    return [fields, look('HMGET', key, ...fields), look('HPEXPIRETIME', key, 'FIELDS', fields.length, ...fields)];
  },
  stream: (look, key) => [
    look('XRANGE', key, '-', '+'),
    look('XINFO', 'GROUPS', key).map(([, name, , , , , , lastId]) => [
      lastId,
      look('XPENDING', key, name, '-', '+', 100_000).map(([id, consumer]) => [id, consumer]),
    ]),
  ],
};

/** DEBUG DIGEST is several times slower, and leaves out groups and the times of deadlines. */
function digestOf(look, key) {
  const type = look('TYPE', key);
  const value = createHash('sha1').update(READERS[type](look, key).join()).digest('hex');
  return `${type} ${look('PEXPIRETIME', key)} ${value}`;
}

async function start(settings) {
  const server = await startWithFiles({ settings: { databases: DATABASES, ...settings }, fileSystem: { ...fs } });
  const { client, run } = clientOf(server);
  const look = clientOf(server, { isReplaying: true }).run;
  /** By database and name, for every key, overdue or not. */
  const mapKeys = (map) => {
    const results = {};
    for (const { index, keys } of server.keyspace.databases) {
      const names = [];
      keys.table.walk((entry) => void names.push(server.keyspace.copyKeyOf(entry).asBuffer().toString()));
      look('SELECT', index);
      for (const name of names) results[`${index} ${name}`] = map(name);
    }
    return results;
  };
  return {
    ...server,
    run,
    typeOf: (key) => look('SELECT', client.db.index) && look('TYPE', key),
    contents: () => mapKeys((key) => digestOf(look, key)),
    keySizes: () => mapKeys((key) => look('MEMORY', 'USAGE', key, 'SAMPLES', 0)),
    async expectRunning() {
      if (server.kernel.lifecycle.hasStopped) throw await server.kernel.lifecycle.stopped;
    },
  };
}

/**
 * Compaction would find nothing to do in so small an arena. This leaves sparse spans, so that each round visits every
 * key, and has it move all that it visits. Returns a function that frees them.
 */
function provokeCompaction(arena) {
  const cells = Array.from({ length: 1024 }, () => arena.allocate(232));
  const free = (some) => some.map((cell) => arena.free(cell));
  free(cells.filter((_, i) => i % 32 !== 0));
  arena.relocate = (pointer) => {
    const moved = arena.duplicate(pointer);
    arena.free(pointer);
    return moved;
  };
  return () => free(cells.filter((_, i) => i % 32 === 0));
}

function stepBackground({ kernel }, steps) {
  const { background, dispatcher } = kernel;
  for (let step = 0; step < steps && background.runnable.length > 0; step++) {
    dispatcher.currentClient = undefined;
    kernel.readClock();
    background.step(background.runnable.shift());
    dispatcher.settle();
  }
}

/** Returns a function that runs commands as a replica would. An error in one stops the server. */
function replayerOf(server) {
  const { client, feed } = clientOf(server, { isReplaying: true });
  client.onError = ({ args }, error) => server.kernel.crash(new Error(`${args.excerpt(0)}: ${error.text}`));
  return feed;
}

/** Takes one snapshot at a time, as a file or as commands, and has the loader check each that finishes. */
class SnapshotChecker {
  #server;
  #loader;
  #taken;
  #stall;

  constructor(server, loader) {
    this.#server = server;
    this.#loader = loader;
  }

  start(isCommands) {
    if (this.#taken !== undefined) return;
    const { kernel, contents } = this.#server;
    const chunks = [];
    const write = async (bytes) => {
      chunks.push(Buffer.from(bytes));
      await this.#stall;
    };
    const encoder = isCommands ? new CommandEncoder(kernel.get(Codecs)) : undefined;
    const want = contents();
    const snapshot = kernel.get(Snapshots).start('save', { write }, encoder);
    const taken = { isCommands, chunks, want, snapshot, hasEnded: false };
    const end = () => (taken.hasEnded = true);
    taken.ended = snapshot.done.then(end, end);
    this.#taken = taken;
  }

  resume = () => {};

  stall() {
    this.resume();
    this.#stall = new Promise((resolve) => (this.resume = resolve));
  }

  abort() {
    this.#taken?.snapshot.abort();
    this.#taken = undefined;
  }

  async finish() {
    this.resume();
    await this.#taken?.ended;
  }

  async checkIfEnded() {
    if (!this.#taken?.hasEnded) return;
    const { isCommands, chunks, want, snapshot } = this.#taken;
    const loader = this.#loader;
    this.#taken = undefined;
    await snapshot.done;
    const bytes = Buffer.concat(chunks);
    if (isCommands) {
      loader.run('FLUSHALL', 'ASYNC');
      // Annotations come before the first command.
      replayerOf(loader)(bytes.subarray(/^(#.*\r\n)*/.exec(bytes.toString('latin1'))[0].length));
      await loader.expectRunning();
    } else {
      const loading = loader.kernel.get(Loading);
      const source = new ArrivingBytes();
      source.push(bytes);
      source.end();
      const end = loading.begin();
      await loading.run(loading.snapshot(source)).finally(end);
    }
    expect(loader.contents()).toEqual(want);
  }
}

/** All but one of the keys that go must have been needed to get under the limit. */
function expectFrugalEviction(server, policy, excess) {
  // The former limit may claim keys of its own.
  server.run('CONFIG', 'SET', 'maxmemory', 0);
  const before = server.keySizes();
  const limit = server.keyspace.usedBytes - excess;
  server.run('CONFIG', 'SET', 'maxmemory-eviction-tenacity', 100, 'maxmemory-policy', policy, 'maxmemory', limit);
  server.run('PING');
  const after = server.keySizes();
  const evicted = Object.entries(before).flatMap(([key, bytes]) => (key in after ? [] : [bytes]));
  expect(evicted.reduce((sum, bytes) => sum + bytes, 0) - Math.max(0, ...evicted)).toBeLessThan(excess * 1.25 + 20_000);
  if (policy.startsWith('allkeys') && Object.keys(after).length > 0)
    expect(server.keyspace.usedBytes).toBeLessThanOrEqual(limit);
}

async function expectEmptyArena({ kernel: { background, lifecycle }, keyspace, until, expectRunning }) {
  await until(() => lifecycle.hasStopped || (background.runnable.length === 0 && keyspace.reclaimer.isIdle));
  await expectRunning();
  expect(keyspace.arena.usedBytes).toBe(0);
}

const dumps = {};

test.each(SEEDS)('background work keeps the data whole under random commands (seed %i)', async (seed) => {
  const random = randomFrom(seed);
  const settings = {
    'list-max-listpack-size': [4, 16, -1][seed % 3],
    'list-compress-depth': seed % 2,
    'stream-node-max-entries': [100, 8][(seed >> 1) % 2],
  };
  const [server, follower, loader] = [await start(settings), await start(settings), await start(settings)];
  const { run, kernel, keyspace } = server;
  kernel.effects.subscribe({ consume: replayerOf(follower) });
  dumps.byType ??= dumpEveryType(loader.run);
  const commands = randomCommands(random, dumps.byType, { keyCount: [4, 6, 16][random(3)], typeOf: server.typeOf });
  const several = () => Array.from({ length: 1 + random(4) }, commands.next);
  const [purger, ...waiters] = Array.from({ length: 3 }, server.connect);
  const freeSparseSpans = provokeCompaction(keyspace.arena);
  const snapshots = new SnapshotChecker(server, loader);
  const startSnapshot = () => snapshots.start(random(4) === 0);
  const squeeze = () => {
    if (random(2) === 0) startSnapshot();
    expectFrugalEviction(server, POLICIES[random(POLICIES.length)], random(1 + (keyspace.arena.usedBytes >> 2)));
  };
  const actionsByWeight = [
    [120, () => run(...commands.next())],
    [90, () => stepBackground(server, 1 + random(4))],
    [[1, 8][random(2)], () => nextTurn()],
    [8, () => void server.clock.advance(random(60))],
    [1, () => void server.clock.advance(1000)],
    [4, () => [['MULTI'], ...several(), ['EXEC']].map((words) => run(...words))],
    [4, () => run('EVAL', SCRIPT, 0, ...several().flatMap((words) => [words.length, ...words]))],
    [4, () => void waiters[random(waiters.length)].send(commands.blocking().map(String))],
    [1, () => void purger.send(random(8) === 0 ? 'FLUSHDB SYNC' : 'MEMORY PURGE')],
    [[1, 30][random(2)], () => void keyspace.compactor.start(random(2) === 0)],
    [[1, 6][random(2)], startSnapshot],
    [1, () => snapshots.stall()],
    [3, () => snapshots.resume()],
    [1, () => snapshots.abort()],
    [2, squeeze],
    [2, () => run('CONFIG', 'SET', ...commands.setting())],
    [1, () => run('DEBUG', 'SET-ACTIVE-EXPIRE', Math.min(random(4), 1))],
    [2, () => run('CONFIG', 'SET', 'maxmemory-eviction-tenacity', 0)],
    [6, () => run('CONFIG', 'SET', 'maxmemory', 0)],
  ];
  const actions = actionsByWeight.flatMap(([weight, action]) => Array(weight).fill(action));

  for (const words of commands.fill()) run(...words);
  for (let i = 1; i <= ACTIONS; i++) {
    await (i < ACTIONS ? actions[random(actions.length)]() : snapshots.finish());
    await server.expectRunning();
    await snapshots.checkIfEnded();
  }

  kernel.effects.flush();
  await follower.expectRunning();
  expect(follower.contents()).toEqual(server.contents());

  freeSparseSpans();
  run('FLUSHALL', 'ASYNC');
  kernel.effects.flush();
  loader.run('FLUSHALL', 'ASYNC');
  for (const each of [server, follower, loader]) await expectEmptyArena(each);
});

// Random commands seldom replace a value in the last steps of its compaction.
test('compaction goes on safely when the value that it is part-way through is replaced', async () => {
  const server = await start({ 'list-max-listpack-size': 16 });
  const { run, keyspace } = server;
  dumps.byType ??= dumpEveryType(run);
  const large = ['list', 'set', 'zset', 'timed', 'stream'].map((type) => dumps.byType[type][1]);
  const restore = (dump) => {
    run('RESTORE', 'key', 0, dump, 'REPLACE');
    while (keyspace.reclaimer.hurry());
  };
  const finishRound = () => {
    let steps = 0;
    for (; keyspace.compactor.isRunning; steps++) stepBackground(server, 1);
    return steps;
  };
  const freeSparseSpans = provokeCompaction(keyspace.arena);
  for (const first of large) {
    restore(first);
    void keyspace.compactor.start();
    const steps = finishRound();
    for (const second of large) {
      restore(first);
      void keyspace.compactor.start();
      stepBackground(server, steps >> 1);
      restore(second);
      finishRound();
    }
  }
  freeSparseSpans();
  run('FLUSHALL', 'ASYNC');
  await expectEmptyArena(server);
});
