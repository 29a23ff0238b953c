import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { tcpEndpoints, wrapSocket } from '@cinnabar/net';
import { expect, onTestFinished, test } from 'vitest';
import { issueCertificate } from '../../../test-e2e/support/certificates.ts';
import { startInProcess } from './in-process.ts';

/** More than the OS buffers at both ends, so a client that has read this much has let the server write. */
const STEP_BYTES = 12 * 2 ** 20;
const STEPS = 4;
const HOST = '127.0.0.1';

test.each([
  ['TCP', net],
  ['TLS', tls],
])('over %s, timeout spares a client while it downloads one long reply, and no longer', async (_name, transport) => {
  const { kernel, clock } = await startInProcess({ settings: { timeout: 2 } });
  const authority = issueCertificate('authority');
  const { key, cert } = issueCertificate('server', authority);
  const accept = (socket) => kernel.clients.accept(wrapSocket(socket, tcpEndpoints(socket), kernel.pool));
  const listener = transport.createServer({ key, cert }, accept).listen(0, HOST);
  await once(listener, 'listening');
  const socket = transport.connect({ host: HOST, port: listener.address().port, ca: authority.cert });
  onTestFinished(() => {
    listener.close();
    socket.destroy();
  });
  socket.write(`SETRANGE big ${(STEPS + 2) * STEP_BYTES} x\r\nGET big\r\n`);

  for (let step = 0; step < STEPS; step++) {
    for (let read = 0; read < STEP_BYTES; read += socket.read()?.length ?? 0) await once(socket, 'readable');
    await clock.advance(1100);
    expect(kernel.clients.connected.size).toBe(1);
  }
  for (let second = 0; second < 10; second++) await clock.advance(1100);
  expect(kernel.clients.connected.size).toBe(0);
});
