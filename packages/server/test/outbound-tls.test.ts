import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect, createServer } from 'node:tls';
import { Tls } from '@cinnabar/kernel';
import { expect, onTestFinished, test } from 'vitest';
import { issueCertificate } from '../../../test-e2e/support/certificates.ts';
import { temporaryFolder } from '../../../test-e2e/support/index.ts';
import { startInProcess } from './in-process.ts';

async function tlsOf(authority) {
  const dir = temporaryFolder();
  const [server, client] = ['server', 'client'].map((name) => issueCertificate(name, authority));
  const files = {
    'tls-ca-cert-file': authority.cert,
    'tls-cert-file': server.cert,
    'tls-key-file': server.key,
    'tls-client-cert-file': client.cert,
    'tls-client-key-file': client.key,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  const paths = Object.fromEntries(Object.keys(files).map((name) => [name, name]));
  return (await startInProcess({ settings: { dir, 'tls-cluster': true, ...paths } })).kernel.get(Tls);
}

test('an outgoing link shows the client certificate, and trusts only our authority', async () => {
  const [ours, theirs] = [await tlsOf(issueCertificate('ours')), await tlsOf(issueCertificate('theirs'))];
  const bus = createServer(ours.clusterBusOptions, (socket) => socket.end(socket.getPeerCertificate().subject.CN));
  onTestFinished(() => bus.close());
  await once(bus.listen(0, '127.0.0.1'), 'listening');
  const greeting = (tls) => once(connect(bus.address().port, '127.0.0.1', tls.outboundOptions('cluster')), 'data');

  expect(String(await greeting(ours))).toBe('client');
  await expect(greeting(theirs)).rejects.toThrow(/certificate/);
  expect(ours.outboundOptions('replication')).toBeUndefined();
});
