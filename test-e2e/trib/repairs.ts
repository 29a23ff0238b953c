import { applyRepairs, findProblems, findStrayKeys, planRepairs, readCluster } from '@cinnabar/topology';
import { expect, test } from 'vitest';
import type { Implementation } from '../support/executables.ts';
import { deploy } from './support.ts';

type Who = 'source' | 'target';

/** A slot's move, step by step. Capitals stand for that node's id. */
const MOVE: [Who, string][] = [
  ['target', 'CLUSTER SETSLOT $slot IMPORTING SOURCE'],
  ['source', 'CLUSTER SETSLOT $slot MIGRATING TARGET'],
  ['source', 'MIGRATE 127.0.0.1 $port $tag:1 0 5000'],
  ['source', 'MIGRATE 127.0.0.1 $port $tag:2 0 5000 COPY'],
  ['source', 'MIGRATE 127.0.0.1 $port $tag:2 0 5000 REPLACE'],
  ['target', 'CLUSTER SETSLOT $slot NODE TARGET'],
];

const ACCIDENTS: [Who, string][][] = [
  ...MOVE.map((_, at) => MOVE.slice(0, at + 1)),
  [MOVE[1]!],
  [...MOVE.slice(0, 5), ['source', 'CLUSTER SETSLOT $slot NODE TARGET']],
  [...MOVE.slice(0, 3), ['source', 'CLUSTER SETSLOT $slot STABLE']],
  [...MOVE.slice(0, 3), ['source', 'CLUSTER SETSLOT $slot STABLE'], ['target', 'CLUSTER SETSLOT $slot STABLE']],
];

export function testRepairs(implementation: Implementation): void {
  test('fix recovers every key of moves that were stopped at any step, or closed by hand', async () => {
    const { connections, servers } = await deploy(implementation, { kind: 'cluster', replicas: 0 });
    const nodes = { source: servers[0]!, target: servers[1]! };
    const entry = nodes.source.address;
    const idOf = async (who: Who) => String(await connections.call(nodes[who].address, 'CLUSTER', 'MYID'));
    const ids = { SOURCE: await idOf('source'), TARGET: await idOf('target') };
    const candidates = Array.from({ length: 60 }, async (_, at) => {
      const tag = `{${at}}`;
      return { tag, slot: Number(await connections.call(entry, 'CLUSTER', 'KEYSLOT', tag)) };
    });
    const places = (await Promise.all(candidates)).filter(({ slot }) => slot <= 5460).slice(0, ACCIDENTS.length);

    for (const [at, steps] of ACCIDENTS.entries()) {
      const { tag, slot } = places[at]!;
      await connections.call(entry, 'MSET', `${tag}:1`, 'one', `${tag}:2`, 'two');
      const values: Record<string, unknown> = { ...ids, $slot: slot, $tag: tag, $port: nodes.target.port };
      for (const [who, command] of steps) {
        const words = command.replace(/\$\w+|SOURCE|TARGET/g, (name) => String(values[name])).split(' ');
        await connections.call(nodes[who].address, ...words);
      }
    }
    const broken = await readCluster(connections, entry);
    expect(findProblems(broken).map(({ kind }) => kind)).toContain('open-slots');
    expect(await findStrayKeys(connections, broken)).not.toEqual([]);

    const fixed = await applyRepairs(
      connections,
      broken,
      await planRepairs(connections, broken, { searchMultipleOwners: true }),
    );
    expect([...findProblems(fixed), ...(await findStrayKeys(connections, fixed))]).toEqual([]);
    for (const { tag, slot } of places) {
      const owner = fixed.members.find(({ slots }) => slots.some(([first, last]) => first <= slot && slot <= last))!;
      expect(await connections.call(owner.address, 'MGET', `${tag}:1`, `${tag}:2`)).toEqual(['one', 'two']);
    }
  });
}
