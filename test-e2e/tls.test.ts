import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect as connectPlain } from 'node:net';
import { connect } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { issueCertificate } from './support/certificates.ts';
import { Client, freePort, launch } from './support/index.ts';

const authority = issueCertificate('authority');
const [ours, alice, bob] = ['server', 'alice', 'bob'].map((name) => issueCertificate(name, authority));
const stranger = issueCertificate('alice', issueCertificate('authority'));

const files = { 'ca.pem': authority.cert, 'cert.pem': ours.cert, 'key.pem': ours.key };
const config = 'tls-ca-cert-file ca.pem\ntls-cert-file cert.pem\ntls-key-file key.pem\n';

function dial(port, { cert, key } = {}, options = {}) {
  const socket = connect({ host: '127.0.0.1', port, ca: authority.cert, cert, key, ...options });
  onTestFinished(() => socket.destroy());
  return new Client(socket);
}

const isServed = (client) =>
  client.call('PING').then(
    () => true,
    () => false,
  );

async function launchWithTls(...args) {
  const port = await freePort();
  const server = await launch({
    files,
    config,
    args: ['--tls-port', port, ...args],
    readyWhenLogged: /Ready to accept/,
  });
  return { server, port };
}

test('a server with only a TLS port serves large pipelines, and stops with a handshake under way', async () => {
  const { server, port } = await launchWithTls('--port', 0);
  const client = dial(port, alice);
  const value = 'x'.repeat(1_000_000);
  const silent = connectPlain(port, '127.0.0.1').on('error', () => {});
  await once(silent, 'connect');
  const replies = await Promise.all([client.call('SET', 'k', value), client.call('GET', 'k'), client.call('GET', 'k')]);
  expect(replies.map(({ length }) => length)).toEqual([2, value.length, value.length]);
  expect((await client.info('server')).listener0).toBe(`name=tls,bind=127.0.0.1,port=${port}`);
  expect((await server.kill('SIGTERM')).code).toBe(0);
});

test('tls-auth-clients decides who gets in, and a certificate can name a user', async () => {
  const { server, port } = await launchWithTls();
  const admin = await server.connect();
  const served = () => Promise.all([alice, undefined, stranger].map((identity) => isServed(dial(port, identity))));
  expect(await served()).toEqual([true, false, false]);
  expect(await isServed(await Client.connect({ host: '127.0.0.1', port }))).toBe(false);
  await admin.call('CONFIG', 'SET', 'tls-auth-clients', 'no');
  expect(await served()).toEqual([true, true, true]);
  await admin.call('CONFIG', 'SET', 'tls-auth-clients', 'optional');
  expect(await served()).toEqual([true, true, false]);

  await admin.call('ACL', 'SETUSER', 'alice', 'on', '+acl');
  await admin.call('CONFIG', 'SET', 'tls-auth-clients-user', 'CN', 'requirepass', 'root');
  expect(await dial(port, alice).call('ACL', 'WHOAMI')).toBe('alice');
  expect(await dial(port, bob).wire('ACL', 'WHOAMI')).toMatch(/^-NOAUTH/);
  expect((await admin.info('stats')).acl_access_denied_tls_cert).toBe('1');
});

test('TLS is turned on, renewed and narrowed at run time, and a bad change leaves it as it was', async () => {
  const server = await launch({ files, config });
  const [admin, port] = [await server.connect(), await freePort()];
  const set = (...words) => admin.wire('CONFIG', 'SET', ...words);
  expect(await set('tls-port', port)).toBe('+OK\r\n');
  const early = dial(port, alice);
  expect(await isServed(early)).toBe(true);

  const renewed = issueCertificate('renewed', authority);
  const encryption = { type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase: 'open' };
  writeFileSync(server.file('cert.pem'), renewed.cert);
  writeFileSync(server.file('key.pem'), renewed.privateKey.export(encryption));
  expect(await set('tls-cert-file', 'cert.pem')).toContain('Unable to update TLS configuration');
  expect(await isServed(dial(port, alice))).toBe(true);

  const cipher = 'ECDHE-ECDSA-AES256-GCM-SHA384';
  expect(await set('tls-key-file-pass', 'open', 'tls-protocols', 'TLSv1.2', 'tls-ciphers', cipher)).toBe('+OK\r\n');
  const late = dial(port, alice);
  await late.call('PING');
  expect(late.socket.getPeerCertificate().subject.CN).toBe('renewed');
  expect(late.socket.getCipher().name).toBe(cipher);
  expect(await isServed(dial(port, alice, { minVersion: 'TLSv1.3' }))).toBe(false);

  await set('tls-port', 0);
  expect([await isServed(dial(port, alice)), await isServed(early)]).toEqual([false, true]);
});

test.each([
  ['tls-ca-cert-file ""', 'Either tls-ca-cert-file or tls-ca-cert-dir'],
  ['tls-ca-cert-file key.pem', 'Failed to load tls-ca-cert-file'],
  ['tls-cert-file ca.pem', 'mismatch'],
])('%s stops the start', async (line, cause) => {
  const launching = launch({ files, config: `${config}tls-replication yes\n${line}`, readyWhenLogged: /Ready to/ });
  await expect(launching).rejects.toThrow(cause);
});

test('node:tls is not loaded by a server that does not use it', async () => {
  const report = "process.on('exit', () => console.log(process.moduleLoadList.join(', ')))";
  const server = await launch({ files: { 'report.cjs': report }, env: { NODE_OPTIONS: '--require ./report.cjs' } });
  await server.kill('SIGTERM');
  expect(server.log).toContain('NativeModule net,');
  expect(server.log).not.toContain('NativeModule tls');
});
