import { discover, failOver } from '@cinnabar/topology';
import { expect, test } from 'vitest';
import type { Implementation } from '../support/executables.ts';
import { eventually } from '../support/index.ts';
import { deploy } from './support.ts';

export function testFailovers(implementation: Implementation): void {
  test.each([
    { kind: 'replica', roles: { master: 1, replica: 2 } },
    { kind: 'sentinel', roles: { master: 1, replica: 2, sentinel: 3 } },
    { kind: 'cluster', roles: { master: 3, replica: 3 } },
  ] as const)(
    'a $kind deployment is found from a replica, fails over, and is followed past a death',
    async ({ kind, roles }) => {
      const { connections, servers } = await deploy(implementation, { kind });
      const old = servers[0]!;
      const found = await discover(connections, `localhost:${servers.at(-1)!.port}`);
      expect(found).toMatchObject({ kind, problems: [] });
      expect(found.nodes.map(({ role }) => role).sort()).toEqual(
        Object.entries(roles).flatMap(([role, count]) => Array(count).fill(role)),
      );

      const successor = await failOver(connections, found, old.address);
      expect(found.nodes).toContainEqual(expect.objectContaining({ address: successor, master: old.address }));
      await old.stop('SIGKILL');
      await eventually(async () => {
        const { nodes } = await discover(connections, old.address, found);
        expect(nodes.filter(({ health }) => health !== 'ok')).toMatchObject([{ address: old.address, health: 'down' }]);
        expect(nodes).toContainEqual(expect.objectContaining({ address: successor, role: 'master' }));
      });
    },
  );
}
