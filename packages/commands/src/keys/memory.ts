/** MEMORY, and the client's say in eviction. */

import { getHeapStatistics } from 'node:v8';
import { humanBytes } from '@cinnabar/bytes';
import { Blocked, CLIENT_FLAGS, keyAt, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup, type MemoryFigures, MemoryReport, STARTUP_BYTES } from '@cinnabar/keyspace';
import { writeValue } from '@cinnabar/resp';
import { NULL } from '@cinnabar/structures';

const command = dataCommandGroup('server');

const REPORT = { arity: 2, tips: ['nondeterministic_output', 'request_policy:all_shards', 'response_policy:special'] };
const DEFAULT_SAMPLES = 5;
/** A key's slot in the table, at the usual load. */
const SLOT_BYTES = 14;
const LEAST_WORTH_A_REMARK = 16 * 2 ** 20;

const container = command({ name: 'memory', summary: 'Reports on memory.', arity: -2 });

const usage = command({
  name: 'memory|usage',
  summary: 'Returns the bytes that a key and its value take, estimated from some elements; 0 samples all.',
  syntax: 'key [SAMPLES count:integer]',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(2, 'RO')],
  run({ db, args, reply }) {
    let samples = DEFAULT_SAMPLES;
    for (let i = 3; i < args.count; i += 2) {
      if (!args.is(i, 'samples') || i + 1 === args.count) throw SYNTAX_ERROR;
      samples = args.integer(i + 1);
      if (samples < 0) throw SYNTAX_ERROR;
    }
    const { arena, values } = db.keyspace;
    const entry = db.peek(args.at(2));
    if (entry === NULL) return reply.null();
    reply.integer(SLOT_BYTES + arena.sizeOf(entry) + Math.round(values.of(entry).memoryUsage(samples)));
  },
});

const stats = command({
  ...REPORT,
  name: 'memory|stats',
  summary: 'Tells where the memory is.',
  run({ db, kernel, reply }) {
    const { used, peak, overhead, rss, ...figures } = kernel.get(MemoryReport).figures();
    const databases = db.keyspace.databases.filter(({ size }) => size > 0);
    const keyCount = databases.reduce((sum, { size }) => sum + size, 0);
    const netBytes = used - STARTUP_BYTES;
    writeValue(reply, {
      'peak.allocated': peak,
      'total.allocated': used,
      'startup.allocated': STARTUP_BYTES,
      'clients.slaves': figures.replicaClients,
      'clients.normal': figures.normalClients,
      ...Object.fromEntries(
        databases.map(({ index, keys }) => [`db.${index}`, { 'overhead.hashtable.main': keys.table.overheadBytes() }]),
      ),
      'overhead.total': overhead,
      'keys.count': keyCount,
      'keys.bytes-per-key': Math.floor(netBytes / (keyCount || 1)),
      'dataset.bytes': used - overhead,
      'dataset.percentage': (100 * (used - overhead)) / (netBytes || 1),
      'peak.percentage': (100 * used) / peak,
      'allocator.allocated': figures.allocated,
      'allocator.active': figures.active,
      'allocator.resident': figures.resident,
      fragmentation: rss / used,
      'fragmentation.bytes': rss - used,
    });
  },
});

function diagnose({ used, peak, resident, normalClients, replicaClients }: MemoryFigures): string[] {
  const findings = [
    { excess: peak - used, text: 'Memory use has been higher by' },
    { excess: resident - used, text: 'Compaction, which MEMORY PURGE starts at once, may give back up to' },
    { excess: normalClients, text: "CLIENT LIST shows which are slow to read: clients' buffers hold" },
    { excess: replicaClients, text: 'A replica is slow to read: the buffers of replicas hold' },
  ];
  return findings
    .filter(({ excess }) => excess > Math.max(LEAST_WORTH_A_REMARK, used / 2))
    .map(({ excess, text }) => `${text} ${humanBytes(excess)}.`);
}

const doctor = command({
  ...REPORT,
  name: 'memory|doctor',
  summary: 'Points out anything unusual about the memory.',
  run({ kernel, reply }) {
    reply.verbatim(`${diagnose(kernel.get(MemoryReport).figures()).join('\n') || 'No memory problems found.'}\n`);
  },
});

const mallocStats = command({
  ...REPORT,
  name: 'memory|malloc-stats',
  summary: "Gives the statistics of the arena and of V8's heap.",
  run({ kernel, reply }) {
    const { allocated, active, resident } = kernel.get(MemoryReport).figures();
    const all = { arena_allocated: allocated, arena_active: active, arena_resident: resident, ...getHeapStatistics() };
    reply.verbatim(Object.entries(all).reduce((text, [name, value]) => `${text}${name}: ${value}\n`, ''));
  },
});

const purge = command({
  name: 'memory|purge',
  summary: 'Compacts the data, and gives what that frees back to the OS.',
  arity: 2,
  tips: ['request_policy:all_shards', 'response_policy:all_succeeded'],
  run: ({ db }) => Blocked.until(db.keyspace.compactor.start(), (reply) => reply.ok()),
});

const noTouch = dataCommandGroup('connection')({
  name: 'client|no-touch',
  summary: "Keeps the connection's commands, TOUCH aside, from counting as uses of their keys.",
  syntax: '(ON | OFF)',
  arity: 3,
  flags: CLIENT_FLAGS,
  run({ db, args, client, reply }) {
    db.keyspace.access.setTraceless(client, args.isOn(2));
    reply.ok();
  },
});

export const memoryCommands = [container, usage, stats, doctor, mallocStats, purge, noTouch];
