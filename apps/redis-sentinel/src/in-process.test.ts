import { port } from '@cinnabar/kernel';
import { RespClient } from '@cinnabar/net';
import { sentinelFeatures } from '@cinnabar/sentinel';
import { assemble, readConfig, serverFeatures } from '@cinnabar/server';
import { expect, onTestFinished, test } from 'vitest';

const features = sentinelFeatures(serverFeatures);

async function start(settings, parts = serverFeatures) {
  const config = readConfig({ settings: { port: 0, bind: '127.0.0.1', save: '', ...settings } }, parts);
  const { lifecycle } = assemble(config, { features: parts });
  await lifecycle.start({ picksFreePort: true });
  const client = new RespClient({ address: { host: '127.0.0.1', port: config.get(port) } });
  onTestFinished(() => {
    client.close();
    lifecycle.stop();
  });
  return { client, port: config.get(port) };
}

const fieldOf = (words, name) => words[words.indexOf(name) + 1];

test('with no file, sentinels that need passwords find each other through a master known by name', async () => {
  const master = await start({ requirepass: 'data' });
  const sentinel = ['resolve-hostnames yes', `monitor m localhost ${master.port} 2`, 'auth-pass m data'];
  const { client } = await start({ sentinel, requirepass: 'shared' }, features);
  await start({ sentinel, requirepass: 'shared' }, features);
  await client.call('AUTH', 'shared');
  const peerFlags = async () => (await client.call('SENTINEL', 'SENTINELS', 'm')).map((peer) => fieldOf(peer, 'flags'));
  await expect.poll(peerFlags, { timeout: 20_000 }).toEqual(['sentinel']);

  const named = () => client.call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'm');
  expect(await named()).toEqual(['127.0.0.1', `${master.port}`]);
  await client.call('SENTINEL', 'CONFIG', 'SET', 'announce-hostnames', 'yes');
  expect(await named()).toEqual(['localhost', `${master.port}`]);
});

test('a command with one bad argument changes nothing', async () => {
  const master = await start({});
  const { client } = await start({ sentinel: `monitor m 127.0.0.1 ${master.port} 2` }, features);
  await expect(client.call('SENTINEL', 'SET', 'm', 'quorum', 5, 'parallel-syncs', 0)).rejects.toThrow('Invalid arg');
  expect(fieldOf(await client.call('SENTINEL', 'MASTER', 'm'), 'quorum')).toBe('2');
});

test('it votes once in an epoch, and ignores malformed hello messages', async () => {
  const master = await start({});
  const { client } = await start({ sentinel: `monitor m 127.0.0.1 ${master.port} 2` }, features);
  const ask = (epoch, id) => client.call('SENTINEL', 'IS-MASTER-DOWN-BY-ADDR', '127.0.0.1', master.port, epoch, id);
  expect([await ask(5, 'a'), await ask(5, 'b'), await ask(4, 'c'), await ask(6, 'b')].map(String)).toEqual([
    '0,a,5',
    '0,a,5',
    '0,a,5',
    '0,b,6',
  ]);
  const [ip, own] = ['127.0.0.1', master.port];
  for (const hello of ['', `${ip},99999,id,1,m,${ip},${own},1`, `${ip},${own},id,1e99,m,${ip},${own},1`]) {
    expect(await client.call('PUBLISH', '__sentinel__:hello', hello)).toBe(1);
  }
  expect(await client.call('SENTINEL', 'SENTINELS', 'm')).toEqual([]);
});

test.each([
  ['monitor m 127.0.0.1 1', /wrong number of arguments for sentinel monitor/],
  ['monitor m 127.0.0.1 1 0', /Quorum must be 1 or greater/],
  ['monitor m 127.0.0.1 65536 1', /Invalid port number/],
  ['monitor m localhost 1 1', /resolve-hostnames yes/],
  ['auth-pass other secret', /^In 'sentinel auth-pass other': No such master with specified name.$/],
  ['down-after-milliseconds m 5s', /Invalid argument '5s'/],
  ['announce-hostnames maybe', /yes or no/],
  ['myid abc', /Malformed Sentinel id/],
  ['colour red', /Unrecognized sentinel configuration statement/],
])('the line "sentinel %s" is refused', (sentinel, complaint) => {
  expect(() => assemble(readConfig({ settings: { sentinel } }, features), { features })).toThrow(complaint);
});
