import { Blocked, commandGroup, ReplyError, Suspended } from '@cinnabar/kernel';
import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

const serverWith = (name, run) =>
  startInProcess({ features: [{ commands: [commandGroup('server')({ name, summary: '', arity: -1, run })] }] });

function deferred() {
  const result = {};
  result.promise = new Promise((resolve, reject) => Object.assign(result, { resolve, reject }));
  return result;
}

/** AWAIT replies with its argument once `flag.isUp`. */
async function serverWithAwait(timeoutMs) {
  const flag = { isUp: false, waiters: new Set() };
  const enlist = (waiter) => {
    flag.waiters.add(waiter);
    return () => flag.waiters.delete(waiter);
  };
  const server = await serverWith('await', ({ args, reply }) =>
    flag.isUp ? reply.bulk(args.at(1)) : new Blocked({ timeoutMs, enlist, timeOut: (later) => later.null() }),
  );
  return { ...server, flag };
}

test('a blocked command keeps its arguments and holds up only its own pipeline', async () => {
  const { connect, flag } = await serverWithAwait(0);
  const [blocked, other] = [connect(), connect()];
  expect(await blocked.send('PING', 'AWAIT kept', 'GET k')).toBe('+PONG');
  expect(await other.send('SET k v')).toBe('+OK');
  const [waiter] = flag.waiters;
  waiter.retry();
  expect(await blocked.replies()).toBe('');
  flag.isUp = true;
  waiter.retry();
  expect(await blocked.replies()).toBe('$4 kept $1 v');
  expect(flag.waiters.size).toBe(0);
});

test('a blocked command times out by the injected clock, or by CLIENT UNBLOCK', async () => {
  const { connect, clock } = await serverWithAwait(5000);
  const blocked = connect();
  await blocked.send('AWAIT a', 'AWAIT b');
  await clock.advance(4999);
  expect(await blocked.replies()).toBe('');
  await clock.advance(1);
  expect(await blocked.replies()).toBe('$-1');
  expect(await connect().send('CLIENT UNBLOCK 1 ERROR')).toBe(':1');
  expect(await blocked.replies()).toMatch(/^-UNBLOCKED/);
});

test('a blocked client that disconnects stops waiting', async () => {
  const { connect, flag } = await serverWithAwait(0);
  const blocked = connect();
  await blocked.send('AWAIT a');
  expect(flag.waiters.size).toBe(1);
  blocked.stream.push(null);
  await blocked.replies();
  expect(flag.waiters.size).toBe(0);
});

test('while a command is suspended, no other runs and no key expires', async () => {
  const work = deferred();
  const { connect, clock, keyspace } = await serverWith('slow', ({ args, reply }) =>
    Suspended.on(work.promise, (result) => reply.bulkText(`${args.text(1)} ${result}`)),
  );
  const [slow, other] = [connect(), connect()];
  await other.send('SET k v PX 10');
  await slow.send('SLOW very', 'PING');
  expect(await other.send('GET k')).toBe('');
  await clock.advance(1000);
  expect(keyspace.databases[0].size).toBe(1);
  work.resolve('late');
  expect(await slow.replies()).toBe('$9 very late +PONG');
  expect(await other.replies()).toBe('$-1');
});

test('a suspension can turn others away, and can fail', async () => {
  const work = deferred();
  const { connect } = await serverWith('slow', () => {
    const { ready, resume } = Suspended.on(work.promise, () => {});
    return new Suspended(ready, resume, new ReplyError('BUSY'));
  });
  const slow = connect();
  await slow.send('SLOW');
  expect(await connect().send('GET k', 'RESET')).toBe('-BUSY +RESET');
  work.reject(new ReplyError('ERR failed'));
  expect(await slow.replies()).toBe('-ERR failed');
});

test('an unexpected exception stops the server, with nothing more acknowledged', async () => {
  const { connect, kernel } = await serverWith('bug', () => {
    throw new TypeError('a bug');
  });
  expect(await connect().send('SET k v', 'BUG')).toBe('');
  expect(await kernel.lifecycle.stopped).toEqual(new TypeError('a bug'));
});

test('an HTTP request is cut off before its body can run', async () => {
  const { connect, keyspace } = await startInProcess();
  const browser = connect();
  browser.stream.push('POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET k v\r\n');
  await browser.replies();
  expect([browser.stream.destroyed, keyspace.databases[0].size]).toEqual([true, 0]);
});
