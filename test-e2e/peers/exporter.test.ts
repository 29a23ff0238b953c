/** Needs `prometheus-redis-exporter` on the PATH, as Debian installs it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, freePort, launch } from '../support/index.ts';

const ACTIVITY = ['SET text v EX 100', 'INCR text', 'RPUSH list a b', 'XADD stream 1 f v', 'XGROUP CREATE stream g 0'];
const OPTIONS = ['-check-keys=*', '-check-streams=stream', '-export-client-list', '-include-system-metrics'];
/** Metrics of forks, threads, jemalloc and the like, and of INFO's Keysizes. */
const INTERNAL = /cow_size|fork|thread|defrag|distrib|sanitizations|expired_(stale|time_cap)|unexpected_error/;

/** Scrapes a new server, and gives the metrics and the exporter's log. */
async function scrape(implementation) {
  const server = await launch({ implementation, args: ['--slowlog-log-slower-than', 0] });
  const client = await server.connect();
  await client.pipeline([...ACTIVITY, 'XREADGROUP GROUP g c STREAMS stream >'].map((line) => line.split(' ')));
  const address = `127.0.0.1:${await freePort()}`;
  const args = [`-redis.addr=redis://${server.host}:${server.port}`, `-web.listen-address=${address}`, ...OPTIONS];
  const exporter = spawn('prometheus-redis-exporter', args);
  onTestFinished(() => void exporter.kill());
  let log = '';
  exporter.stderr.on('data', (text) => (log += text));
  await once(exporter, 'spawn');
  const metrics = await eventually(async () => (await fetch(`http://${address}/metrics`)).text());
  return { metrics, log, names: new Set(metrics.match(/^redis_\w+/gm)) };
}

test("Prometheus's exporter scrapes without an error, and gets what it does from Redis", async () => {
  const [ours, theirs] = await Promise.all([scrape('cinnabar'), scrape('redis')]);
  expect(ours.log).not.toMatch(/level=(error|warn)/);
  expect(ours.metrics.split('\n')).toEqual(
    expect.arrayContaining([
      'redis_up 1',
      'redis_exporter_last_scrape_error{err=""} 0',
      'redis_db_keys{db="db0"} 3',
      'redis_db_keys_expiring{db="db0"} 1',
      'redis_errors_total{err="ERR"} 1',
      'redis_key_size{db="db0",key="list"} 2',
      'redis_stream_group_messages_pending{db="db0",group="g",stream="stream"} 1',
    ]),
  );
  expect([...theirs.names].filter((name) => !ours.names.has(name) && !INTERNAL.test(name))).toEqual([]);
});
