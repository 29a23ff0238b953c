import { once } from 'node:events';
import { connect } from 'node:net';
import { Listener, tcpEndpoints } from '@cinnabar/net';
import { expect, onTestFinished, test } from 'vitest';
import { startInProcess } from './in-process.ts';

/** More than the OS buffers at both ends, so a client that has read this much has let the server write. */
const STEP_BYTES = 12 * 2 ** 20;
const STEPS = 4;

test('timeout spares a client while it downloads one long reply, and closes it once it stops', async () => {
  const { kernel, clock } = await startInProcess({ settings: { timeout: 2 } });
  const accept = (socket) => kernel.clients.accept(kernel.listeners.acceptor.adopt(socket, tcpEndpoints(socket)));
  const listener = await Listener.onPort(['127.0.0.1'], 0, 1, accept);
  const socket = connect(listener.port, '127.0.0.1');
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
