import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

test('a message reaches channels and patterns, each in its own protocol', async () => {
  const { connect } = await startInProcess();
  const [old, modern, publisher] = [connect(), connect(), connect()];
  await modern.send('HELLO 3');
  expect(await old.send('SUBSCRIBE news news')).toBe('*3 $9 subscribe $4 news :1 *3 $9 subscribe $4 news :1');
  expect(await modern.send('PSUBSCRIBE n*', 'GET k')).toBe('>3 $10 psubscribe $2 n* :1 _');
  expect(await publisher.send('SELECT 3', 'PUBLISH news hi', 'PUBLISH other hi')).toBe('+OK :2 :0');
  expect(await old.replies()).toBe('*3 $7 message $4 news $2 hi');
  expect(await modern.replies()).toBe('>4 $8 pmessage $2 n* $4 news $2 hi');
});

test('shard channels are apart from the others', async () => {
  const { connect } = await startInProcess();
  const [subscriber, other] = [connect(), connect()];
  await subscriber.send('SSUBSCRIBE a', 'PSUBSCRIBE *');
  expect(await other.send('SPUBLISH a x', 'PUBSUB NUMSUB a', 'PUBSUB SHARDNUMSUB a', 'PUBSUB CHANNELS')).toBe(
    ':1 *2 $1 a :0 *2 $1 a :1 *0',
  );
  expect(await subscriber.replies()).toBe('*3 $8 smessage $1 a $1 x');
});

test('a RESP2 subscriber may do little else until it has left everything', async () => {
  const { connect } = await startInProcess();
  const client = connect();
  await client.send('SUBSCRIBE a');
  expect(await client.send('GET k')).toMatch(/^-ERR Can't execute 'get'/);
  expect(await client.send('PING', 'UNSUBSCRIBE', 'UNSUBSCRIBE', 'GET k')).toBe(
    '*2 $4 pong $0  *3 $11 unsubscribe $1 a :0 *3 $11 unsubscribe $-1 :0 $-1',
  );
});

test.each(['RESET', 'QUIT'])('%s ends every subscription', async (command) => {
  const { connect } = await startInProcess();
  await connect().send('SUBSCRIBE a', 'PSUBSCRIBE b', 'SSUBSCRIBE c', command);
  expect(await connect().send('PUBSUB CHANNELS', 'PUBSUB NUMPAT', 'PUBSUB SHARDCHANNELS')).toBe('*0 :0 *0');
});

test("a client's own message comes after its reply, never inside it", async () => {
  const { connect } = await startInProcess();
  const client = connect();
  await client.send('HELLO 3', 'SUBSCRIBE a', 'MULTI', 'PUBLISH a x', 'PING');
  expect(await client.send('EXEC', 'PING')).toBe('*2 :1 +PONG >3 $7 message $1 a $1 x +PONG');
});

test.each([100, 200_000])('a subscriber is dropped at its output limit, with messages of %i bytes', async (size) => {
  const { connect } = await startInProcess({ settings: { 'client-output-buffer-limit': 'pubsub 100kb 0 0' } });
  const [subscriber, publisher] = [connect(), connect()];
  await subscriber.send('SUBSCRIBE a');
  subscriber.stream.cork();
  await publisher.send(...Array(200_000 / size).fill(['PUBLISH', 'a', 'x'.repeat(size)]));
  expect(subscriber.stream.destroyed).toBe(true);
  expect(await publisher.send('PUBLISH a x')).toBe(':0');
});

test('messages keep their order across channels, protocols and changes of subscription', async () => {
  const { connect } = await startInProcess();
  const [old, modern, publisher] = [connect(), connect(), connect()];
  await old.send('SUBSCRIBE a b');
  await modern.send('HELLO 3', 'SUBSCRIBE a');
  const publishing = publisher.send('PUBLISH a 1', 'PUBLISH b 2', 'PUBLISH a 3', 'PUBLISH a 4');
  const [fromOld, fromModern] = await Promise.all([old.send('PING'), modern.send('UNSUBSCRIBE'), publishing]);
  const message = (marker, channel, text) => `${marker}3 $7 message $1 ${channel} $1 ${text}`;
  expect(fromOld).toBe(`${['a1', 'b2', 'a3', 'a4'].map((pair) => message('*', ...pair)).join(' ')} *2 $4 pong $0`);
  expect(fromModern).toBe(`${[1, 3, 4].map((text) => message('>', 'a', text)).join(' ')} >3 $11 unsubscribe $1 a :0`);
});

test('a reply just over the output limit is not sent', async () => {
  const { connect } = await startInProcess({ settings: { 'client-output-buffer-limit': 'normal 100000 0 0' } });
  const client = connect();
  await client.send(['SET', 'k', 'x'.repeat(1000)]);
  expect(await client.send(['MGET', ...Array(105).fill('k')])).toBe('');
  expect(client.stream.destroyed).toBe(true);
});

test('a subscriber is dropped when its user loses the channel', async () => {
  const { connect } = await startInProcess();
  const [admin, kept, dropped] = [connect(), connect(), connect()];
  await admin.send('ACL SETUSER u on nopass +@all &a &b');
  await kept.send('AUTH u x', 'SUBSCRIBE a');
  await dropped.send('AUTH u x', 'SUBSCRIBE b');
  await admin.send('ACL SETUSER u resetchannels &a');
  expect([kept.stream.destroyed, dropped.stream.destroyed]).toEqual([false, true]);
});

test('a message enters the effect stream only for the consumers that want it', async () => {
  const { connect, kernel, recordEffects } = await startInProcess();
  const logged = recordEffects();
  let replicated = '';
  kernel.effects.subscribe({ wantsMessages: true, consume: (bytes) => (replicated += bytes) });
  await connect().send('PUBLISH a 1', 'MULTI', 'PUBLISH a 2', 'SET k v', 'SPUBLISH a 3', 'EXEC', 'SET k w');
  expect(logged()).toEqual(['MULTI', 'SELECT 0', 'SET k v', 'EXEC', 'SET k w']);
  expect(replicated.replace(/[*$]\d+\r\n/g, '').replaceAll('\r\n', ' ')).toBe(
    'PUBLISH a 1 MULTI PUBLISH a 2 SELECT 0 SET k v SPUBLISH a 3 EXEC SET k w ',
  );
});

/** The notifications of `commands`, less the channels' underscores. */
async function notificationsOf(letters, commands) {
  const { connect, clock } = await startInProcess({ settings: { 'notify-keyspace-events': letters } });
  const subscriber = connect();
  await subscriber.send('PSUBSCRIBE *');
  await connect().send(...commands);
  await clock.advance(1000);
  const messages = (await subscriber.replies()).split('*4 $8 pmessage $1 * ').slice(1);
  return messages.map((message) => message.replace(/\$\d+ |__/g, '').trim());
}

test.each([
  { letters: 'A', commands: ['SET k v'], want: [] },
  { letters: 'KE$', commands: ['SELECT 2', 'SET k v', 'DEL k'], want: ['keyspace@2:k set', 'keyevent@2:set k'] },
  { letters: 'Kx', commands: ['SET k v PX 10'], want: ['keyspace@0:k expired'] },
  { letters: 'Knm', commands: ['GET k', 'SET k v', 'SET k v'], want: ['keyspace@0:k keymiss', 'keyspace@0:k new'] },
  { letters: 'Koc', commands: ['SET k 1', 'INCR k', 'SET k 2'], want: ['keyspace@0:k overwritten'] },
  {
    letters: 'Kgoc',
    commands: ['SET k v', 'SADD s m', 'RENAME s k'],
    want: [
      'keyspace@0:s rename_from',
      'keyspace@0:k rename_to',
      'keyspace@0:k overwritten',
      'keyspace@0:k type_changed',
    ],
  },
  {
    letters: 'Koc',
    commands: ['SADD k m', ['RESTORE', 'k', '0', '\x00\xc0\n\n\x00n\x9fWE\x0e\xaec\xbb', 'REPLACE']],
    want: ['keyspace@0:k overwritten', 'keyspace@0:k type_changed'],
  },
  {
    letters: 'Sh',
    commands: ['HSET h a 1 bc 2', 'HDEL h a z', 'HPEXPIRE h 10 FIELDS 2 bc z'],
    want: ['hset|1:a,2:bc', 'hdel|1:a', 'hexpire|2:bc', 'hexpired|2:bc'].map((text) => `subkeyspace@0:h ${text}`),
  },
  {
    letters: 'TIVh',
    commands: ['HSET h a 1'],
    want: ['subkeyevent@0:hset 1:h|1:a', 'subkeyspaceitem@0:h\na hset', 'subkeyspaceevent@0:hset|h 1:a'],
  },
])('notify-keyspace-events $letters, after $commands', async ({ letters, commands, want }) => {
  expect(await notificationsOf(letters, commands)).toEqual(want);
});
