import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, launch } from './support/index.ts';
import { expectInSync, launchNode } from './support/replication.ts';

/** Long enough to count as a stall. It is the fault itself, so it has to take real time. */
const FREEZE_MS = 900;

async function linkedPair(args = []) {
  const master = await launchNode({ args });
  const replica = await launchNode({ master });
  await expectInSync(master, replica);
  await master.client.call('SET', 'k', 'v');
  await expectInSync(master, replica);
  return { master, replica };
}

/** The address of a master that starts a full sync, sends `sent`, and then nothing. */
async function silentMaster(sent) {
  const master = createServer((socket) => {
    socket.on('error', () => {});
    socket.on('data', (bytes) => {
      for (const [, name] of bytes.toString().matchAll(/\*\d\r\n\$\d\r\n(PING|PSYNC|REPLCONF(?!\r\n\$3))/g))
        socket.write(name === 'PSYNC' ? `+FULLRESYNC ${'a'.repeat(40)} 0\r\n${sent}` : '+OK\r\n', 'latin1');
    });
  });
  await once(master.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void master.close());
  return ['127.0.0.1', master.address().port];
}

const refusalOf = ({ client }) => eventually(async () => (await client.info()).master_sync_refused ?? false);

test('a replica keeps its data when its master restarts empty, until it is told to accept the loss', async () => {
  const { master, replica } = await linkedPair();
  await master.restart();
  expect(await refusalOf(replica)).toBe('restarted-empty');
  expect(await replica.client.call('GET', 'k')).toBe('v');
  await eventually(async () => expect((await master.client.info()).sync_advice).toContain('repeat its REPLICAOF'));
  expect(await master.client.call('SET', 'new', 'v')).toBe('OK');
  await replica.client.call('REPLICAOF', '127.0.0.1', master.server.port);
  await expectInSync(master, replica);
});

test('a replica refuses a master that restarts from an older snapshot, but not from a current one', async () => {
  const { master, replica } = await linkedPair();
  await master.client.pipeline([['SAVE'], ['WAIT', 2, 20]]);
  await master.restart();
  await expectInSync(master, replica);
  await master.client.pipeline([['SAVE'], ['SET', 'unsaved', 'v'], ['WAIT', 1, 0]]);
  await master.restart();
  expect(await refusalOf(replica)).toBe('behind');
});

test.each([
  { files: 'a snapshot', args: [], saves: [['SAVE']] },
  { files: 'an AOF', args: ['--appendonly', 'yes'], saves: [] },
])('a replica refuses a master that restarted empty, and then again from $files', async ({ args, saves }) => {
  const { master, replica } = await linkedPair();
  replica.server.signal('SIGSTOP');
  await master.server.kill();
  await master.server.start(args);
  await (await master.server.connect()).pipeline([['SET', 'new', 'v'], ...saves]);
  await master.server.kill();
  await master.server.start(args);
  replica.server.signal('SIGCONT');
  expect(await refusalOf(replica)).toBe('restarted-empty');
});

test('a replica refuses a master that went back to a snapshot from before it had replicas, and restarted again', async () => {
  const master = await launchNode();
  await master.client.pipeline([['SET', 'old', 'v'], ['SAVE']]);
  const replica = await launchNode({ master });
  await expectInSync(master, replica);
  await master.client.pipeline([
    ['SET', 'unsaved', 'v'],
    ['WAIT', 1, 0],
  ]);
  replica.server.signal('SIGSTOP');
  await master.restart();
  await master.client.call('SAVE');
  await master.restart();
  replica.server.signal('SIGCONT');
  expect(await refusalOf(replica)).toBe('behind');
});

test('a replica accepts a flush that it missed', async () => {
  const { master, replica } = await linkedPair();
  await master.client.pipeline([['CLIENT', 'KILL', 'TYPE', 'replica'], ['FLUSHALL'], ['DEBUG', 'CHANGE-REPL-ID']]);
  await expectInSync(master, replica);
});

test('a refused master that sentinels watch takes no writes', async () => {
  const { master, replica } = await linkedPair();
  await master.restart();
  await refusalOf(replica);
  const hello = `127.0.0.1,1,${'a'.repeat(40)},0,main,127.0.0.1,${master.server.port},0`;
  await master.client.call('PUBLISH', '__sentinel__:hello', hello);
  await eventually(async () => expect(await master.client.wire('SET', 'k', 'lost')).toMatch(/^-READONLY/));
});

test.each([
  { outcome: 'acknowledges nothing if it was replaced', isReplaced: true, want: /^-READONLY/ },
  { outcome: 'goes on if it was not', isReplaced: false, want: /^\+OK/ },
])('a master that wakes from a freeze $outcome', async ({ isReplaced, want }) => {
  const { master, replica } = await linkedPair();
  master.server.signal('SIGSTOP');
  await sleep(FREEZE_MS);
  const reply = master.client.wire('SET', 'k', 'late');
  if (isReplaced) await replica.client.call('REPLICAOF', 'NO', 'ONE');
  master.server.signal('SIGCONT');
  expect(await reply).toMatch(want);
});

test.each([
  { user: 'peer', want: ['AUTH', 'peer', 'secret'] },
  { user: 'backup', want: ['INFO', 'replication'] },
])('a master that wakes sends masterauth only to a replica that knew it: $user', async ({ user, want }) => {
  let heard = '';
  const named = createServer((socket) => socket.on('error', () => {}).once('data', (bytes) => (heard = String(bytes))));
  await once(named.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void named.close());
  const { server, client } = await launchNode({ args: ['--masteruser', 'peer', '--masterauth', 'secret'] });
  await client.call('ACL', 'SETUSER', user, 'on', '>secret', '+psync', '+replconf');
  const link = connect(server.port, server.host).on('error', () => {});
  onTestFinished(() => link.destroy());
  link.resume().write(`AUTH ${user} secret\r\nREPLCONF listening-port ${named.address().port}\r\nPSYNC ? -1\r\n`);
  await eventually(() => server.log.includes('succeeded'));
  await client.call('PING');
  server.signal('SIGSTOP');
  await sleep(FREEZE_MS);
  server.signal('SIGCONT');
  await client.call('SET', 'k', 'v');
  await eventually(() => heard !== '');
  expect(heard.match(/^\w+/gm)).toEqual(want);
});

test('a killed master has acknowledged nothing that its replica lacks', async () => {
  const { master, replica } = await linkedPair();
  let acknowledged = 0;
  const writing = (async () => {
    for (let i = 0; i < 1e6; i++) acknowledged = await master.client.call('INCR', 'n');
  })().catch(() => {});
  await eventually(() => acknowledged > 300);
  await master.server.kill();
  await writing;
  await eventually(async () => (await replica.client.info()).master_link_status === 'down');
  expect(Number(await replica.client.call('GET', 'n'))).toBeGreaterThanOrEqual(acknowledged);
});

test('min-replicas-to-ack answers a write only once a replica has it, and otherwise says that it is unknown', async () => {
  const { master, replica } = await linkedPair(['--min-replicas-to-ack', 1]);
  await master.client.call('CONFIG', 'SET', 'min-replicas-ack-timeout', 100);
  replica.server.signal('SIGSTOP');
  const replies = await master.client.pipeline([
    ['GET', 'k'],
    ['INCR', 'n'],
    ['ECHO', 'kept'],
    ['INCR', 'n'],
  ]);
  replica.server.signal('SIGCONT');
  expect(replies.map(({ type }) => type)).toEqual(['bulk', 'error', 'bulk', 'error']);
  await master.client.call('CONFIG', 'SET', 'min-replicas-ack-timeout', 20_000);
  expect(await master.client.call('INCR', 'n')).toBe(3);
  expect(await replica.client.call('GET', 'n')).toBe('3');
});

test('min-replicas-to-ack counts a replica once, however many links it has', async () => {
  const master = await launch({ args: ['--min-replicas-to-ack', 2, '--min-replicas-ack-timeout', 100] });
  const client = await master.connect();
  async function attach(port, onlineCount) {
    const link = connect(master.port, master.host).on('error', () => {});
    onTestFinished(() => link.destroy());
    const acknowledge = () => link.write('REPLCONF ACK 1000000\r\n');
    link.on('data', acknowledge).write(`REPLCONF listening-port ${port}\r\nPSYNC ? -1\r\n`);
    await eventually(async () => {
      acknowledge();
      expect((await client.call('ROLE'))[2].filter(([, , offset]) => offset === '1000000')).toHaveLength(onlineCount);
    });
  }
  await attach(1, 1);
  await attach(1, 2);
  expect(await client.wire('SET', 'k', 1)).toMatch(/^-UNCONFIRMED/);
  await attach(2, 3);
  await client.call('CONFIG', 'SET', 'min-replicas-ack-timeout', 20_000);
  expect(await client.call('SET', 'k', 2)).toBe('OK');
});

test.each([
  { moment: 'a snapshot', sent: '$1000\r\nREDIS0011', complaint: 'Error syncing with MASTER' },
  { moment: 'a command', sent: `$18\r\nREDIS0011\xff${'\0'.repeat(8)}*2\r\n$3\r\nDEL`, complaint: 'MASTER timeout' },
])('a replica gives up a master that falls silent in the middle of $moment', async ({ sent, complaint }) => {
  const following = await silentMaster(sent);
  const { server } = await launchNode({ args: ['--replicaof', ...following, '--repl-timeout', 2] });
  await eventually(() => server.log.includes(complaint));
});

test('a replica can be promoted, with its old data, while a snapshot is arriving', async () => {
  const { client } = await launchNode();
  await client.call('SET', 'k', 'v');
  await client.call('REPLICAOF', ...(await silentMaster('$1000\r\nREDIS0011')));
  await eventually(async () => (await client.info()).async_loading === '1');
  expect(await client.call('REPLICAOF', 'NO', 'ONE')).toBe('OK');
  await eventually(async () => (await client.info()).async_loading === '0');
  expect(await client.call('GETSET', 'k', 'new')).toBe('v');
});
