import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../api.ts';
import { forTerminal } from './pino-log.ts';

test('a message on a terminal is one line, whatever it quotes', () => {
  const entry = { level: 'warning', time: '2027-01-02T03:04:05.678Z', pid: 7, msg: 'é\n\x1b[2J' };
  expect(forTerminal(entry)).toBe('7 2027-01-02T03:04:05.678Z # é\\x0a\\x1b[2J\n');
});

test("an embedded server logs when asked, inside its dir, and keeps its host's directory and title", async () => {
  const dir = mkdtempSync(join(tmpdir(), 'cinnabar-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const host = [process.cwd(), process.title];
  const server = await startServer({ config: { dir, logfile: 'redis.log' } });
  expect([process.cwd(), process.title]).toEqual(host);
  await server.close();
  expect(readFileSync(join(dir, 'redis.log'), 'utf8')).toContain('Ready to accept connections');
});

test('a log file that cannot be opened stops the start', async () => {
  await expect(startServer({ config: { logfile: '/no/such/redis.log' } })).rejects.toThrow(
    "Can't open the log file '/no/such/redis.log': No such file or directory",
  );
});
