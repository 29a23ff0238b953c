import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Client, eventually, executable, freePort, temporaryFolder } from './support/index.ts';

test.runIf(existsSync('/dev/full'))('lines that standard output has no room for are lost, not kept', async () => {
  const [port, fullDisk] = [await freePort(), openSync('/dev/full', 'w')];
  const args = ['--port', String(port), '--bind', '127.0.0.1', '--enable-debug-command', 'yes'];
  const server = spawn(executable('cinnabar'), args, {
    cwd: temporaryFolder(),
    env: { ...process.env, NODE_OPTIONS: '--max-old-space-size=48' },
    stdio: ['ignore', fullDisk, 'ignore'],
  });
  closeSync(fullDisk);
  onTestFinished(() => void server.kill('SIGKILL'));
  const client = await eventually(() => Client.connect({ host: '127.0.0.1', port }));
  onTestFinished(() => client.close());
  for (let i = 0; i < 800; i++) expect(await client.call('DEBUG', 'LOG', 'x'.repeat(100_000))).toBe('OK');
});
