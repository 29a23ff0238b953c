import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchDashboard } from '../support/dashboard.ts';
import { executable, launchForFile, run, temporaryFolder } from '../support/index.ts';

const PASSWORD = 'p@ss/wörd#1';
const server = await launchForFile({ args: ['--requirepass', PASSWORD, '--masterauth', 'upstream-secret'] });
const node = `127.0.0.1:${server.port}`;
const url = `redis://:${encodeURIComponent(PASSWORD)}@${node}`;
const inConsole = (line) => ({ id: 'one', node, db: 0, isInTransaction: false, line });

async function statusWith(dashboard, headers) {
  const [response] = await once(get(dashboard.url, { headers }), 'response');
  return response.resume().statusCode;
}

test('a link logs in once, other sites are refused, and no password gets out', async () => {
  const dashboard = await launchDashboard([url, '--allow-host', 'Ops.Example']);
  expect(dashboard.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect((await dashboard.post('api/watch', null)).status).toBe(401);
  expect((await dashboard.post('api/0/readInfo', { node }, 'made-up')).status).toBe(401);
  expect((await fetch(`${dashboard.url}metrics`)).status).toBe(401);
  const secret = (await dashboard.newLink()).split('=')[1];
  expect((await dashboard.post('login', { secret })).status).toBe(200);
  expect((await dashboard.post('login', { secret })).status).toBe(401);

  expect(await statusWith(dashboard, { host: 'localhost:9', origin: 'http://localhost:9' })).toBe(200);
  expect(await statusWith(dashboard, { host: 'ops.example', origin: 'https://ops.example' })).toBe(200);
  expect(await statusWith(dashboard, { host: 'other.example' })).toBe(403);
  expect(await statusWith(dashboard, { host: 'localhost:9', origin: 'http://localhost:10' })).toBe(403);
  expect((await fetch(dashboard.url)).headers.get('content-security-policy')).toContain("default-src 'none'");

  const { call, sites, session } = await dashboard.logIn();
  await expect(call('readInfo', { node: '127.0.0.1:1' })).rejects.toThrow('404 127.0.0.1:1 is not a node');
  await expect(call('readKey', { db: 0, key: '中' })).rejects.toThrow('400 key: Expected one byte');
  await expect(call('constructor')).rejects.toThrow('404');
  const seen = [sites(), await call('readConfig', { node }), dashboard.log()];
  for (const line of ['config get *', 'ACL LIST', 'acl getuser default', 'multi', 'config get requirepass', 'exec']) {
    seen.push(await call('runCommand', inConsole(line)));
  }
  expect(seen[1]).toContainEqual({ name: 'requirepass', value: '(hidden)', isSecret: true });
  expect(JSON.stringify(seen)).not.toMatch(/p@ss|p%40ss|upstream-secret|[\da-f]{64}/);

  await dashboard.post('api/logout', null, session);
  await expect(call('readInfo', { node })).rejects.toThrow('401');
});

test('read-only mode holds in the back end, and guesses at the password are limited', async () => {
  const env = { CINNABAR_DASHBOARD_PASSWORD: 'open sesame', REDISCLI_AUTH: PASSWORD };
  const dashboard = await launchDashboard([node, '--read-only'], env);
  const { call } = await dashboard.logIn('open sesame');
  expect(dashboard.log()).not.toContain('#login');
  const changes = `createKey putElement removeElement changeListElement setTtl deleteKey renameKey deleteKeys importKeys
    setConfig rewriteConfig killClient publish failOver moveSlots stopJob forgetNode`;
  for (const name of changes.split(/\s+/)) await expect(call(name), name).rejects.toThrow('403');
  const writes = ['SET k v', 'flushall', 'config set hz 5', 'getex k', 'eval_ro "return 1" 0', 'shutdown', 'nonsense'];
  for (const line of [...writes, 'client kill id 1', 'multi', 'publish a b', 'sort k store j']) {
    await expect(call('runCommand', inConsole(line)), line).rejects.toThrow('403');
  }
  for (const line of ['GET k', 'object encoding k', 'CONFIG GET hz', 'info']) {
    expect((await call('runCommand', inConsole(line))).reply.type, line).not.toBe('error');
  }

  const statuses = [];
  for (let guess = 0; guess < 11; guess++) statuses.push((await dashboard.post('login', { secret: 'no' })).status);
  expect(statuses).toEqual([...Array(10).fill(401), 429]);
});

test('a file of servers may have a BOM, CRLF and comments, and a bad line is named without its password', async () => {
  const path = join(temporaryFolder(), 'servers.txt');
  const lines = ['\ufeff# ours', '', `  ${url.replace('redis', 'REDIS')}/3\tCafé "one"  # main`, url];
  writeFileSync(path, lines.join('\r\n'));
  const dashboard = await launchDashboard(['--servers', path], { CINNABAR_DASHBOARD_METRICS_TOKEN: 'scraper' });
  expect((await dashboard.logIn()).sites()).toMatchObject([{ name: 'Café "one"', db: 3, kind: 'standalone' }]);
  const metrics = await fetch(`${dashboard.url}metrics`, { headers: { authorization: 'Bearer scraper' } });
  expect(await metrics.text()).toContain(`\nredis_up{deployment="Café \\"one\\"",node="${node}",role="master"} 1\n`);

  writeFileSync(path, `${node}\nredis://:hunter2/x@${node}\n`);
  const { code, stderr } = await run(executable('cinnabar', 'cinnabar-dashboard'), ['--servers', path]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(`line 2 of ${path} is not a server's`) });
  expect(stderr).not.toContain('hunter2');
});
