import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { History, holdsSecret } from './dotfiles.ts';

test.each([
  'auth pw',
  '  "AUTH" user pw',
  '3 auth pw',
  'auth "left open',
  'hello 3 setname a AUTH user pw',
  'acl setuser ann >pw',
  'config set maxmemory 1 requirepass pw',
  'config set masterauth pw',
  'config set tls-key-file-pass pw',
  'migrate host 1 k 0 1 copy auth2 user pw',
  'sentinel set mymaster auth-pass pw',
  'sentinel config set sentinel-pass pw',
])('%j stays out of the history', (line) => expect(holdsSecret(line)).toBe(true));

test.each(['get auth', 'set pass 1', 'hello 3', 'acl whoami', 'config set maxmemory 1'])('%j is kept', (line) =>
  expect(holdsSecret(line)).toBe(false),
);

test('a history that others could read is made private', () => {
  const folder = mkdtempSync(join(tmpdir(), 'history-'));
  const path = join(folder, 'history');
  vi.stubEnv('REDISCLI_HISTFILE', path);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  writeFileSync(path, '', { mode: 0o644 });
  new History().add('get k');
  expect(statSync(path).mode & 0o777).toBe(0o600);
});
