// Runs docker-compose.yml on the engine that DOCKER_HOST names, from the built dist/. COMPOSE names a standalone executable.
import { Cluster, Redis } from 'ioredis';
import { expect, onTestFailed, onTestFinished, test } from 'vitest';
import { eventually, executable, projectRoot, run } from '../support/index.ts';

const HOST = '127.0.0.1';
const PATIENCE_MS = 60_000;
const options = { timeout: 10 * PATIENCE_MS };

/** Starts a topology under a project name of its own, so that nobody's volumes are touched. */
async function composeUp(...profile) {
  const [program, ...prefix] = process.env.COMPOSE ? [process.env.COMPOSE] : ['docker', 'compose'];
  const compose = async (...args) => {
    const words = [...prefix, '--project-name', `cinnabar-test-${process.pid}`, ...profile, ...args];
    const outcome = await run(program, words, {
      cwd: projectRoot,
      env: { DIST: 'prebuilt' },
      timeoutMs: 5 * PATIENCE_MS,
    });
    expect(outcome.code, outcome.stdout + outcome.stderr).toBe(0);
    return outcome.stdout;
  };
  let logs = '';
  onTestFailed(() => console.error(logs));
  onTestFinished(async () => {
    logs = await compose('logs', '--tail', 15);
    await compose('down', '--volumes');
  }, options.timeout);
  await compose('up', '--build', '--detach');
  return compose;
}

function waitUntilHealthy(port, nodeCount) {
  return eventually(async () => {
    const { code, stdout } = await run(executable('cinnabar', 'cluster-trib'), ['status', `${HOST}:${port}`, '--json']);
    const { nodes } = JSON.parse(stdout);
    expect({ code, count: nodes.length }, stdout).toEqual({ code: 0, count: nodeCount });
    return nodes;
  }, PATIENCE_MS);
}

function closedAtEnd(client) {
  onTestFinished(() => client.disconnect());
  return client.on('error', () => {});
}

/** Not every engine runs health checks by itself. */
async function expectHealthChecksToPass(compose, ...names) {
  const { services } = JSON.parse(await compose('config', '--format', 'json'));
  for (const name of names) {
    const check = services[name].healthcheck.test[1].replaceAll('$$', '$');
    await eventually(() => compose('exec', '-T', name, 'sh', '-c', check), PATIENCE_MS);
  }
}

async function expectDashboard(compose, profile, port) {
  const link = `http://${HOST}:${port}/`;
  await eventually(
    async () => expect(await compose('logs', `${profile}-dashboard`)).toContain(`${link}#login=`),
    PATIENCE_MS,
  );
  expect((await fetch(link)).status).toBe(200);
}

async function restartAll(compose) {
  await compose('down');
  await compose('up', '--detach');
}

const listServices = async (compose) => (await compose('ps', '--services')).trim().split('\n');

test('plain up gives a cluster that survives a killed master, and down and up', options, async () => {
  const compose = await composeUp();
  await eventually(async () => {
    const roles = (await waitUntilHealthy(7000, 6)).map(({ role }) => role);
    expect(roles).toEqual(['master', 'master', 'master', 'replica', 'replica', 'replica']);
  }, PATIENCE_MS);
  expect((await listServices(compose)).filter((name) => !name.startsWith('cluster'))).toEqual([]);
  await expectHealthChecksToPass(compose, 'cluster', 'cluster-7003');
  await expectDashboard(compose, 'cluster', 8001);
  expect(await compose('exec', '-T', 'cluster-7000', 'node', '-p', 'process.getuid()')).toBe('1000\n');

  const redirected = await run(executable('cinnabar', 'redis-cli'), ['-c', '-p', 7000, 'SET', 'username', 'jack']);
  expect(redirected.stdout).toBe('OK\n');
  const client = closedAtEnd(new Cluster([{ host: HOST, port: 7000 }]));
  await client.set('password', '12345');
  const readBoth = async () =>
    expect([await client.get('username'), await client.get('password')]).toEqual(['jack', '12345']);

  await compose('kill', 'cluster-7002');
  await eventually(readBoth, PATIENCE_MS);
  await compose('start', 'cluster-7002');
  await eventually(async () => expect((await waitUntilHealthy(7000, 6))[2].role).toBe('replica'), PATIENCE_MS);

  await restartAll(compose);
  await waitUntilHealthy(7000, 6);
  await eventually(readBoth, PATIENCE_MS);
});

test('the replica profile starts alone, publishes on loopback only, and keeps its data', options, async () => {
  const compose = await composeUp('--profile', 'replica');
  await waitUntilHealthy(6379, 3);
  await expectDashboard(compose, 'replica', 8002);
  expect((await listServices(compose)).filter((name) => !name.startsWith('replica'))).toEqual([]);
  const { services } = JSON.parse(await compose('--profile', '*', 'config', '--format', 'json'));
  const hosts = Object.values(services).flatMap(({ ports = [] }) => ports.map((port) => port.host_ip));
  expect(new Set(hosts)).toEqual(new Set([HOST]));

  await closedAtEnd(new Redis(6379, HOST)).set('kept', 'yes');
  await restartAll(compose);
  await waitUntilHealthy(6379, 3);
  expect(await closedAtEnd(new Redis(6381, HOST)).get('kept')).toBe('yes');
});

test('a client on the host follows a Sentinel failover, which down and up do not undo', options, async () => {
  const compose = await composeUp('--profile', 'sentinel');
  await waitUntilHealthy(26379, 6);
  await expectHealthChecksToPass(compose, 'sentinel-26380');
  await expectDashboard(compose, 'sentinel', 8003);
  for (const port of [26379, 26380, 26381]) await waitUntilHealthy(port, 6);
  const client = closedAtEnd(new Redis({ name: 'mymaster', sentinels: [{ host: HOST, port: 26379 }] }));
  await client.set('before', 1);

  await compose('kill', 'watched-6382');
  await eventually(() => client.set('after', 2), PATIENCE_MS);
  await compose('start', 'watched-6382');
  const isDemoted = async () => expect((await waitUntilHealthy(26379, 6))[0].role).toBe('replica');
  await eventually(isDemoted, PATIENCE_MS);

  await restartAll(compose);
  await eventually(isDemoted, PATIENCE_MS);
  await eventually(async () => expect(await client.mget('before', 'after')).toEqual(['1', '2']), PATIENCE_MS);
});
