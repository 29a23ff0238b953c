/** How the dashboard gets into the nodes. */
import { expect, test } from 'vitest';
import { issueCertificate } from '../support/certificates.ts';
import { launchDashboard } from '../support/dashboard.ts';
import { eventually, freePort, launch } from '../support/index.ts';

const ACL_USER = 'user ops on >data ~* &* +@all';

async function healthsOf(...args) {
  const dashboard = await launchDashboard(args);
  const { sites } = await dashboard.logIn();
  expect(dashboard.log() + JSON.stringify(sites())).not.toMatch(/:data@|watcher/);
  return () =>
    sites()[0]
      .nodes.map(({ role, health }) => `${role} ${health}`)
      .sort();
}

test.each([
  {
    name: 'have their own password',
    server: 'requirepass data',
    sentinel: 'requirepass watcher',
    url: ':data@HOST?sentinel-password=watcher',
  },
  { name: 'alone have a password', server: '', sentinel: 'requirepass watcher', url: 'HOST?sentinel-password=watcher' },
  {
    name: 'have their own user',
    server: ACL_USER,
    sentinel: 'user default off\nuser s on >watcher &* +@all',
    url: 'ops:data@HOST?sentinel-username=s&sentinel-password=watcher',
  },
  { name: "lack the servers' user", server: ACL_USER, sentinel: '', url: 'ops:data@HOST' },
])('it gets into sentinels that $name', async ({ server, sentinel, url }) => {
  const master = await launch({ config: `${server}\n` });
  const config = `${sentinel}\nsentinel monitor m 127.0.0.1 ${master.port} 1\n`;
  const { port } = await launch({ program: 'redis-sentinel', config });
  const healths = await healthsOf(`redis://${url.replace('HOST', `127.0.0.1:${port}`)}`);
  await eventually(() => expect(healths()).toEqual(['master ok', 'sentinel ok']));
});

test('a wrong password does not fall back on the default user of a server', async () => {
  const { port } = await launch({ config: `${ACL_USER}\n` });
  expect((await healthsOf(`redis://ops:wrong@127.0.0.1:${port}`))()).toEqual(['master refused']);
});

test('over TLS, nodes are trusted for their authority, whatever address their certificate names', async () => {
  const authority = issueCertificate('authority');
  const { cert, key } = issueCertificate('node', authority, '127.0.0.2');
  const files = { 'ca.pem': authority.cert, 'both.pem': cert + key, 'other.pem': issueCertificate('other').cert };
  const launchNode = (port, more = '') =>
    launch({
      files,
      config: `tls-ca-cert-file ca.pem\ntls-cert-file both.pem\ntls-key-file both.pem\ntls-replication yes\n${more}\n`,
      args: ['--port', 0, '--tls-port', port],
      readyWhenLogged: /Ready to accept/,
    });
  const port = await freePort();
  const { dir } = await launchNode(port, 'repl-diskless-sync-delay 0');
  await launchNode(await freePort(), `replicaof 127.0.0.1 ${port}`);
  const trusting = (file) =>
    healthsOf('--cacert', `${dir}/${file}`, '--cert', `${dir}/both.pem`, `rediss://127.0.0.1:${port}`);

  const healths = await trusting('ca.pem');
  await eventually(() => expect(healths()).toEqual(['master ok', 'replica ok']));
  expect((await trusting('other.pem'))()).toEqual(['master down']);
});
