import { expect, test } from 'vitest';
import { executable, launch, run } from '../support/index.ts';

/** Not loopback to the server, but it exists only inside the network namespace that each test makes. */
const OUTSIDE = '192.0.2.1';
const SET_UP = `ip link set lo up && ip address add ${OUTSIDE}/32 dev lo && exec "$@"`;

async function launchInNamespace(...args: string[]) {
  const server = await launch({
    wrapper: ['unshare', '--map-root-user', '--net', 'sh', '-c', SET_UP, 'sh'],
    args: ['--bind', '*', ...args],
    readyWhenLogged: /Ready to accept connections/,
  });
  return async (host: string, command: string) => {
    const enter = ['--target', server.pid, '--user', '--net', '--preserve-credentials'];
    const cli = [executable('redis', 'redis-cli'), '-h', host, '-p', server.port];
    return (await run('nsenter', [...enter, ...cli], { input: `${command}\n` })).stdout;
  };
}

test('with no password, only loopback is served', async () => {
  const from = await launchInNamespace();
  expect(await from(OUTSIDE, 'SET k 1')).toMatch(/^DENIED .* protected mode/);
  expect(await from('127.0.0.1', 'EXISTS k')).toBe('0\n');
  await from('127.0.0.1', 'CONFIG SET protected-mode no');
  expect(await from(OUTSIDE, 'PING')).toBe('PONG\n');
});

test('with a password, any address may authenticate', async () => {
  const from = await launchInNamespace('--requirepass', 'secret');
  expect(await from(OUTSIDE, 'PING')).toMatch(/^NOAUTH/);
  expect(await from(OUTSIDE, 'AUTH secret\nPING')).toBe('OK\nPONG\n');
});
