import { expect, test } from 'vitest';
import { startFailover } from '../src/protocol/failover.ts';
import { Sentinel } from '../src/protocol/sentinel.ts';

const at = (host) => ({ host, port: 6379 });

function watch(master, ...replicas) {
  const sentinel = new Sentinel('a'.repeat(40), 1_000_000);
  sentinel.context.settings['resolve-hostnames'] = true;
  const group = sentinel.monitor('main', at(master), 1);
  for (const host of replicas) group.addReplica(at(host));
  return { sentinel, group, hosts: () => group.servers.map(({ address }) => address.host) };
}

test('a reset while replicas are being moved keeps the promoted master, and tells clients', () => {
  const { sentinel, group, hosts } = watch('192.0.2.1', '192.0.2.2', '192.0.2.3');
  startFailover(group, true);
  Object.assign(group.failover, { stage: 'reconf_slaves', promoted: group.replicas[0] });
  group.reset();
  expect(hosts()).toEqual(['192.0.2.2']);
  expect(sentinel.finish()).toContainEqual(expect.objectContaining({ type: '+switch-master' }));
});

test.each([
  { servers: ['192.0.2.1', '192.0.2.2', 'two.test'], left: ['192.0.2.1', 'two.test'] },
  { servers: ['two.test', '192.0.2.2', '192.0.2.3'], left: ['two.test', '192.0.2.3'] },
  { servers: ['192.0.2.2', 'two.test'], left: ['192.0.2.2'] },
])(
  'a server that was found by its address before its name was looked up counts once: $servers',
  ({ servers, left }) => {
    const { sentinel, hosts } = watch(...servers);
    sentinel.resolved('two.test', '192.0.2.2');
    expect(hosts()).toEqual(left);
    expect(sentinel.finish()).toContainEqual({ kind: 'persist' });
  },
);

test('a name whose lookup fails, or has yet to be repeated, takes no other server with it', () => {
  const { sentinel, hosts } = watch('one.test', 'two.test');
  sentinel.resolved('one.test', '192.0.2.1');
  sentinel.resolved('two.test', '192.0.2.1');
  sentinel.resolved('one.test', undefined);
  expect(hosts()).toEqual(['one.test', 'two.test']);
});
