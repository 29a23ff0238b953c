import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launch } from './support/index.ts';

const withAclFile = (text, ...args) =>
  launch({ files: { 'users.acl': text }, args: ['--aclfile', 'users.acl', ...args] });

test('CONFIG REWRITE keeps users across a restart, and leaves the default one to requirepass', async () => {
  const server = await launch({ config: 'user alice on >secret (+get ~a*)\n' });
  const file = () => readFileSync(server.file('redis.conf'), 'utf8');
  const admin = await server.connect();
  await admin.call('CONFIG', 'REWRITE');
  expect(file()).toContain('user alice on >secret (+get ~a*)\n');

  await admin.call('ACL', 'SETUSER', 'bob', 'on', '>b', '~"\'é', '+@read');
  await admin.call('CONFIG', 'SET', 'requirepass', 'root');
  await admin.call('CONFIG', 'REWRITE');
  expect(file()).not.toContain('user default');
  const users = await admin.wire('ACL', 'LIST');
  await server.restart();
  const client = await server.connect();
  await client.call('AUTH', 'root');
  expect(await client.wire('ACL', 'LIST')).toBe(users);
});

test('an ACL file is read as people save it, and ACL LOAD is all or nothing', async () => {
  const server = await withAclFile(
    '\ufeff# People\r\n\r\nUSER alice\tON  >secret +ping # reads\r\nuser bob on nopass\r\n',
  );
  const [admin, alice, bob] = [await server.connect(), await server.connect(), await server.connect()];
  await alice.call('AUTH', 'alice', 'secret');
  await bob.call('AUTH', 'bob', '');

  writeFileSync(server.file('users.acl'), 'user alice off\nuser bob hunter2\n');
  const refusal = await admin.wire('ACL', 'LOAD');
  expect(refusal).toContain('users.acl:2: Syntax error');
  expect(refusal).not.toContain('hunter2');
  expect(await alice.call('PING')).toBe('PONG');

  writeFileSync(server.file('users.acl'), 'user alice on +echo\n');
  await admin.call('ACL', 'LOAD');
  await bob.closed;
  expect(await alice.wire('PING')).toMatch(/^-NOPERM/);
  await admin.call('ACL', 'SAVE');
  expect(readFileSync(server.file('users.acl'), 'utf8')).toBe(`${(await admin.call('ACL', 'LIST')).join('\n')}\n`);
});

test('requirepass guards the default user when the ACL file does not declare it', async () => {
  const server = await withAclFile('user alice on nopass\n', '--requirepass', 'root');
  expect(await (await server.connect()).wire('PING')).toMatch(/^-NOAUTH/);
});

test.each([
  ['user alice on +nonesuch', "operation '+nonesuch'"],
  ['user alice\nuser alice', 'Duplicate user'],
  ['user alice\naclfile users.acl', 'one or the other'],
  ['aclfile missing.acl', 'No such file'],
  ['rename-command get set', 'already exists'],
])('%j stops the start', async (config, cause) => {
  await expect(launch({ config })).rejects.toThrow(cause);
});

test.each([
  { save: ['ACL', 'SAVE'], start: () => withAclFile('') },
  { save: ['CONFIG', 'REWRITE'], start: () => launch({ config: '' }) },
])('$save keeps names and patterns that look like the syntax of its file', async ({ save, start }) => {
  const server = await start();
  const admin = await server.connect();
  const users = {
    keys: ['~root)', '(~a) %R~(b) +get)', '(~c))'],
    channels: ['&root)', '(&a) &b) +@all -get)', '(~) allchannels)'],
    words: ['+select|0)', '(+select|1) +echo|a))', '(+get)'],
    quotes: ['~"a', '(~\'b) &"c\\ ~#) ~à)'],
    '#': ['on'],
    '//': ['on'],
  };
  for (const [name, rules] of Object.entries(users)) await admin.call('ACL', 'SETUSER', name, ...rules);
  expect(await admin.wire('ACL', 'SETUSER', 'spaces', '~a b')).toContain('Syntax error');
  const describe = (client) => client.pipeline(Object.keys(users).map((name) => ['ACL', 'GETUSER', name]));
  const before = await describe(admin);
  await admin.call(...save);
  await server.restart();
  expect(await describe(await server.connect())).toEqual(before);
});
