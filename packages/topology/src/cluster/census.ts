/** Where the keys are, whoever owns their slots. */
import { slotsIn } from '@cinnabar/bytes';
import type { Word } from '@cinnabar/resp';
import type { Connections } from '../nodes/connections.ts';
import { isMaster, type Member } from './cluster.ts';
import { allSlots } from './slots.ts';

const countOf = (slot: number): Word[] => ['CLUSTER', 'COUNTKEYSINSLOT', slot];

/** The slots that a master neither owns nor imports. No client can reach a key that it holds in one. */
function foreignSlots(master: Member): number[] {
  const owned = new Set(slotsIn(master.slots));
  return allSlots().filter((slot) => !owned.has(slot) && !master.importing.has(slot));
}

/** How many keys a master holds in each slot. */
export async function takeCensus(connections: Connections, master: Member): Promise<number[]> {
  const [total, ...counts] = (await connections.transact(master.address, [
    ['DBSIZE'],
    ...allSlots().map(countOf),
  ])) as number[];
  const other = master.view.nodes.find((node) => isMaster(node) && node.id !== master.id);
  if (other === undefined || counts.reduce((a, b) => a + b) >= total!) return counts;

  // Redis 8.8 hides the keys of foreign slots. Importing shows them, and within a transaction nobody else sees that.
  const slots = foreignSlots(master);
  const peek = (slot: number): Word[][] => [
    ['CLUSTER', 'SETSLOT', slot, 'IMPORTING', other.id],
    countOf(slot),
    ['CLUSTER', 'SETSLOT', slot, 'STABLE'],
  ];
  const replies = await connections.transact(master.address, slots.flatMap(peek));
  for (const [at, slot] of slots.entries()) counts[slot] = Number(replies[3 * at + 1]);
  return counts;
}

export function straySlots(master: Member, census: readonly number[]): number[] {
  return foreignSlots(master).filter((slot) => census[slot]! > 0);
}
