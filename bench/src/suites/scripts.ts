import { createHash } from 'node:crypto';
import { Queue, Worker } from 'bullmq';
import type { BenchServer } from '../contender.ts';
import { digits, measure, type Target, throughput } from '../workload.ts';

const KEYS = 100_000;
/** Jobs run some thirty kinds of command, and the JIT redoes some of its work when connections first close. */
const WARM_UP_RUNS = 4;

const RATE_LIMITER = `
redis.call('set', KEYS[1], 0, 'EX', ARGV[2], 'NX')
local consumed = redis.call('incrby', KEYS[1], ARGV[1])
local ttl = redis.call('pttl', KEYS[1])
if ttl == -1 then
  redis.call('expire', KEYS[1], ARGV[2])
  ttl = 1000 * ARGV[2]
end
return {consumed, ttl}`;

const TOKEN_BUCKET = `
local capacity, rate, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local state = redis.call('hmget', KEYS[1], 'tokens', 'at')
local tokens = math.min(capacity, (tonumber(state[1]) or capacity) + math.max(0, now - (tonumber(state[2]) or now)) * rate)
local allowed = tokens >= 1
if allowed then tokens = tokens - 1 end
redis.call('hset', KEYS[1], 'tokens', tokens, 'at', now)
redis.call('expire', KEYS[1], 600)
return {allowed and 1 or 0, math.floor(tokens)}`;

const CHANGE_JSON = `
local user = cjson.decode(redis.call('get', KEYS[1]))
user.visits = user.visits + 1
user.address.city = ARGV[1]
redis.call('set', KEYS[1], cjson.encode(user))
return user.visits`;

const USER = JSON.stringify({
  id: 1234567,
  name: 'Ada Example',
  email: 'ada@example.com',
  visits: 0,
  balance: 19.99,
  active: true,
  tags: ['admin', 'beta', 'staff'],
  address: { street: '1 Long Road', city: 'Paris', zip: '75001' },
});

type Options = { args?: string; pipeline?: number; fill?(server: BenchServer): Promise<unknown> };

function script(name: string, target: Target, source: string, { args = '0', pipeline, fill }: Options = {}) {
  return throughput({
    name,
    target,
    command: `EVALSHA ${createHash('sha1').update(source).digest('hex')} ${args}`,
    range: KEYS,
    ...(pipeline === undefined ? { connections: 2 } : { pipeline }),
    async fill(server) {
      await server.client.call('SCRIPT', 'LOAD', source);
      await fill?.(server);
    },
  });
}

async function runJobs({ process }: BenchServer, count: number): Promise<void> {
  const connection = { host: '127.0.0.1', port: process.port };
  const queue = new Queue('bench', { connection, defaultJobOptions: { removeOnComplete: true } });
  const worker = new Worker('bench', async ({ data }) => data, { connection, concurrency: 100 });
  let left = count;
  const done = new Promise<void>((resolve) => worker.on('completed', () => --left === 0 && resolve()));
  for (let added = 0; added < count; added += 100) {
    await queue.addBulk(Array.from({ length: 100 }, (_, i) => ({ name: 'mail', data: { to: `user${added + i}` } })));
  }
  await done;
  await Promise.all([worker.close(), queue.close()]);
}

/** About 40 kB, shaped like a job queue's script: a hundred commented local functions, all of which run. */
function largeScript(): string {
  const helper = (i: number) => `
--[[ Moves the job to list ${i}, unless the queue is paused, and records the event for those who listen. ]]
local function move${i}(prefix, jobId, options)
  local state = redis.call("HMGET", prefix .. "meta", "paused", "limit${i}")
  if state[1] or tonumber(state[2] or 0) > ${i} then return -1 end
  redis.call("LPUSH", prefix .. "list${i}", jobId)
  return options and options["delay"] or ${i === 0 ? 0 : `move${i - 1}(prefix, jobId, {delay = 1})`}
end`;
  return `${Array.from({ length: 100 }, (_, i) => helper(i)).join('')}\nreturn move99('q:', '1')`;
}

export default [
  script('rate limiter, fixed window', 2, RATE_LIMITER, { args: '1 rate:__rand_int__ 1 600', pipeline: 64 }),
  script('rate limiter, token bucket', 2, TOKEN_BUCKET, {
    args: '1 rate:__rand_int__ 1000 5 1800000000',
    pipeline: 64,
  }),
  script('cjson decode, change, encode', 2, CHANGE_JSON, {
    args: '1 user:__rand_int__ Lyon',
    pipeline: 64,
    fill: (server) => server.repeat(KEYS, (i) => ['SET', `user:${digits(i)}`, USER]),
  }),
  script('loop', 2, 'local sum = 0 for i = 1, 10000 do sum = (sum + i * i) % 1000003 end return sum'),
  script(
    'tables',
    2,
    `local items, total = {}, 0
     for i = 1, 1000 do items[#items + 1] = {id = i, weight = i * 2} end
     for _, item in ipairs(items) do total = total + item.id + item.weight end
     return total`,
  ),
  script(
    'string keys',
    2,
    `local counts, total = {}, 0
     for i = 1, 1000 do local key = 'key' .. i % 100 counts[key] = (counts[key] or 0) + 1 end
     for _, count in pairs(counts) do total = total + count end
     return total`,
  ),
  script(
    'recursion',
    1,
    'local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end return fib(17)',
  ),
  script(
    'patterns',
    1,
    `local text, count = string.rep('user:1234 logged in from 10.0.0.1; ', 20), 0
     for name, id in text:gmatch('(%a+):(%d+)') do count = count + #name + #id end
     return count + #text:gsub('%d+%.%d+', 'x') + #text:match('.*:(.*)')`,
  ),
  script(
    'table.sort',
    1,
    `local plain, ordered = {}, {}
     for i = 1, 300 do plain[i] = i * 7919 % 1009 ordered[i] = plain[i] end
     table.sort(plain)
     table.sort(ordered, function(a, b) return a > b end)
     return plain[1] + ordered[1]`,
  ),
  measure({
    name: 'BullMQ job, from add to completion',
    unit: 'ns',
    better: 'lower',
    target: 2,
    rounds: 1,
    async run(server, { quick }) {
      const count = quick ? 10_000 : 30_000;
      for (let run = 0; run < WARM_UP_RUNS; run++) await runJobs(server, 10_000);
      return (await server.cpuNs(() => runJobs(server, count))) / count;
    },
  }),
  measure({
    name: 'first EVAL of a 40 kB script',
    unit: 'ms',
    better: 'lower',
    target: { limit: 20 },
    async run({ client }) {
      const source = largeScript();
      const startedMs = performance.now();
      await client.call('EVAL', source, 0);
      return performance.now() - startedMs;
    },
  }),
];
