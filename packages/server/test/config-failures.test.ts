import { Server } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startInProcess } from './in-process.ts';

test('a CONFIG SET of requirepass that fails leaves the passwords that ACL gave the default user', async () => {
  const { connect } = await startInProcess();
  const admin = connect();
  await admin.send('acl setuser default >old');
  expect(await admin.send('config set requirepass new tls-port 1')).toMatch(/^-ERR CONFIG SET failed/);
  expect(await connect().send('ping', 'auth new', 'auth old')).toMatch(/^-NOAUTH.* -WRONGPASS.* \+OK$/);
  expect(await admin.send('config set requirepass new')).toBe('+OK');
  expect(await connect().send('auth old', 'auth new')).toMatch(/^-WRONGPASS.* \+OK$/);
});

test('a server that stops while it opens its port does not go on listening', async () => {
  const { kernel } = await startInProcess({ settings: { bind: '127.0.0.1', port: 0 } });
  const listen = vi.spyOn(Server.prototype, 'listen');
  onTestFinished(() => listen.mockRestore());
  const opening = kernel.listeners.open(true);
  kernel.lifecycle.stop();
  await opening;
  expect(listen.mock.contexts.map(({ listening }) => listening)).toEqual([false]);
});
