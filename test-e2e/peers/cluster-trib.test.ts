import { describe, expect, test } from 'vitest';
import { formCluster, launchMember } from '../support/cluster.ts';
import { testClusterLife } from '../trib/cluster-life.ts';
import { testFailovers } from '../trib/failovers.ts';
import { testRepairs } from '../trib/repairs.ts';
import { binOf, trib, tribOk } from '../trib/support.ts';

describe.each(['cinnabar', 'redis', 'valkey'])('managing %s', testClusterLife);
describe.each(['redis', 'valkey'])('repairing %s', testRepairs);
describe.each(['cinnabar', 'redis'])('following %s', testFailovers);

test("a reshard refuses to lose the keys in Valkey's other databases", async () => {
  const launchValkey = () => launchMember({ implementation: 'valkey', args: ['--cluster-databases', 2] });
  const [source, target] = await Promise.all([launchValkey(), launchValkey()]);
  await formCluster([source, target], 2);
  await source.client.call('SELECT', 1);
  await source.client.call('SET', 'key:20', 'in slot 243');
  const entry = `${source.server.host}:${source.server.port}`;
  const refused = await trib(['reshard', entry, '--from', source.id, '--to', target.id, '--slots', 500, '--yes']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('1 key(s) outside database 0') });
  expect(JSON.parse(await tribOk('info', entry, '--json')).keys).toBe(1);
  await tribOk('check', entry);
});

test.each(['restart-empty', 'partition'])(
  'a drill finds the writes that Redis Cluster loses to a %s',
  async (fault) => {
    const { code, stdout } = await trib([
      'drill',
      'cluster',
      '--fault',
      fault,
      '--timeout',
      1000,
      '--bin',
      binOf('redis'),
    ]);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/[1-9][\d,]* writes were lost/)]);
  },
);

test.each([
  'sentinel --fault pause --min-replicas-to-ack 0',
  'sentinel --fault restart-empty --min-replicas-to-ack 0',
  'sentinel --fault restart-empty --min-replicas-to-ack 1',
  'cluster --fault kill',
  'cluster --fault pause',
  'cluster --fault restart-empty',
  'cluster --fault partition --replicas 2 --min-replicas-to-ack 1',
])('Cinnabar loses nothing in the drill %s', async (line) => {
  expect(await tribOk('drill', ...line.split(' '), '--timeout', 1000)).toContain('No write was lost');
});
