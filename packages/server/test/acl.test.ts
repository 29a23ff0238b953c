import { Slice } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

/** A server, its administrator, and a client that is logged in as `alice` with these rules. */
async function withAlice(rules, options = {}) {
  const server = await startInProcess(options);
  const [admin, alice] = [server.connect(), server.connect()];
  expect(await admin.send(`acl setuser alice on >secret ${rules}`)).toBe('+OK');
  expect(await alice.send('auth alice secret')).toBe('+OK');
  return { ...server, admin, alice };
}

const NO_KEY = '-NOPERM No permissions to access a key';
const noCommand = (name) => `-NOPERM User alice has no permissions to run the '${name}' command`;

test.each([
  ['~*', 'get k', noCommand('get')],
  ['~* +@all -@string', 'get k', noCommand('get')],
  ['~* +@all -@string +get', 'get k', '$-1'],
  ['~* +get -@string', 'get k', noCommand('get')],
  ['+client -client|id', 'client id', noCommand('client|id')],
  ['-client|getname +client', 'client getname', '$-1'],
  ['+select|1', 'select 1', '+OK'],
  ['+select|1', 'select 2', noCommand('select')],
  ['+select|1 -@connection', 'select 1', noCommand('select')],
  ['+@all ~a:*', 'mget a:1 b:1', NO_KEY],
  ['+@all %R~k', 'get k', '$-1'],
  ['+@all %R~k', 'set k v', NO_KEY],
  ['+@all %W~k', 'set k v', '+OK'],
  ['+@all %W~k', 'set k v get', NO_KEY],
  ['+@all %W~k %R~k', 'set k v get', '$-1'],
  ['+@all %W~k', 'exists k', ':0'],
  ['+sort ~k', 'sort k by nosort get #', '*0'],
  ['+sort ~k', 'sort k by w*', '-ERR BY option of SORT denied due to insufficient ACL permissions.'],
  ['+sort ~k (+get ~*)', 'sort k get w*', '-ERR GET option of SORT denied due to insufficient ACL permissions.'],
  ['+sort %R~*', 'sort k by w* get w*', '*0'],
  ['+@all ~a', 'mset a b a c', '+OK'],
  ['+@all ~a', 'mset a a b a', NO_KEY],
  ['+@all %R~a %W~b', 'copy a b', ':0'],
  ['+@all %R~a %W~b', 'copy b a', NO_KEY],
  ['+@all ~a', 'zunionstore a 1 b', NO_KEY],
  ['+@all &n*', 'publish news hello', ':0'],
  ['+@all &n*', 'subscribe news sport', '-NOPERM No permissions to access a channel'],
  ['+@all &n*', 'psubscribe ne*', '-NOPERM No permissions to access a channel'],
  ['+get ~a (+set ~b)', 'set b v', '+OK'],
  ['+get ~a (+set ~b)', 'set a v', NO_KEY],
  ['+mget ~a (+mget ~b)', 'mget a b', NO_KEY],
  ['(+set ~b) clearselectors', 'set b v', noCommand('set')],
])('with %s, %s gives %s', async (rules, request, reply) => {
  const { alice } = await withAlice(rules);
  expect(await alice.send(request)).toBe(reply);
});

test('a change of rules reaches a client that is logged in, and its queued commands', async () => {
  const { admin, alice } = await withAlice('~* &* +@all');
  await alice.send('multi', 'set a 1', 'incr b');
  await admin.send('acl setuser alice -incr');
  expect(await alice.send('exec')).toMatch(/^\*2 \+OK -NOPERM ACLs rules changed/);
  expect(await admin.send('acl log')).toMatch(/reason \$7 command \$7 context \$5 multi \$6 object \$4 incr/);
});

test('a bad rule changes nothing', async () => {
  const { admin, alice } = await withAlice('~* +get');
  expect(await admin.send('acl setuser alice -get +nonesuch')).toContain('Unknown command or category');
  expect(await alice.send('get k')).toBe('$-1');
});

test('a subscriber is closed once it loses its channel', async () => {
  const { admin, alice } = await withAlice('+@all &news &sport');
  await alice.send('subscribe news');
  await admin.send('acl setuser alice resetchannels &n*');
  expect(alice.stream.destroyed).toBe(false);
  await admin.send('acl setuser alice resetchannels &sport');
  expect(alice.stream.destroyed).toBe(true);
});

test('a blocked client that loses its key takes nothing', async () => {
  const { admin, alice } = await withAlice('+@all ~*');
  await alice.send('blpop jobs 0');
  await admin.send('acl setuser alice resetkeys', 'rpush jobs one');
  expect([await alice.replies(), await admin.send('llen jobs')]).toEqual([NO_KEY, ':1']);
});

test('removing a user closes its connections', async () => {
  const { admin, alice } = await withAlice('+@all');
  expect(await admin.send('acl deluser alice alice bob')).toBe(':1');
  expect(alice.stream.destroyed).toBe(true);
});

test('like denials are counted together for a minute', async () => {
  const { admin, alice, clock } = await withAlice('');
  await alice.send('get a', 'get b', 'auth alice wrong');
  await clock.advance(60_001);
  await alice.send('get a');
  const log = await admin.send('acl log');
  expect(log.match(/(?<=count :)\d+/g)).toEqual(['1', '1', '2']);
  expect(log).not.toContain('wrong');
  expect(await admin.send('info stats')).toContain('acl_access_denied_auth:1 acl_access_denied_cmd:3');
});

test('a disabled default user lets nobody in', async () => {
  const { admin, connect } = await withAlice('');
  await admin.send('acl setuser default off');
  expect(await connect().send('ping', 'auth default x')).toMatch(/^-NOAUTH.* -WRONGPASS/);
});

test('a user reads back from its description as the same user', async () => {
  const { users } = (await startInProcess()).kernel.acl;
  const rule = fc.constantFrom(
    ...'on off nopass >p >q resetpass reset resetkeys allkeys ~a* %R~* %W~* %W~a* &c allchannels resetchannels'.split(
      ' ',
    ),
    ...'+@all -@all +@read -@slow +get -get +client -client|id +select|1 -select clearselectors'.split(' '),
    '(+set ~b)',
  );
  const meaning = ({ profile }) => [profile.toRules(), profile.acceptsPassword(Slice.fromText('p'))];
  const roundTrip = fc.property(fc.array(rule), (rules) => {
    users.remove(['first', 'second']);
    try {
      users.edit('first', rules);
    } catch (error) {
      return void expect(error.message).toMatch(/^Adding a pattern after/);
    }
    users.edit('second', users.find('first').profile.toRules().join(' ').split(' '));
    expect(meaning(users.find('second'))).toEqual(meaning(users.find('first')));
  });
  fc.assert(roundTrip, { seed: 1, numRuns: 300 });
});

test('a renamed command is logged and replayed under its declared name', async () => {
  const settings = { 'rename-command': ['SET put', 'del ""'] };
  const { kernel, connect, recordEffects } = await startInProcess({ settings });
  const effects = recordEffects();
  const client = connect();
  expect(await client.send('set k v', 'del k', 'PUT k v')).toMatch(/^-ERR unknown.* -ERR unknown.* \+OK$/);
  expect(effects()).toEqual(['SELECT 0', 'set k v']);

  const master = connect();
  [...kernel.clients.connected.values()].at(-1).isReplaying = true;
  expect(await master.send('SET a 1', 'put b 2', 'DEL a b k')).toBe('+OK +OK :3');
});

test('rules name a renamed command by its declared name', async () => {
  const { alice } = await withAlice('~* +@all -set', { settings: { 'rename-command': 'set put' } });
  expect(await alice.send('put k v')).toBe(noCommand('set'));
});
