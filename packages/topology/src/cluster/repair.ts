/**
 * Gives every slot one owner that has all its keys. A repair is planned from the cluster's state alone, so it can finish
 * a resharding that was stopped at any step, or an earlier repair.
 */
import { countSlots, slotsIn } from '@cinnabar/bytes';
import type { Connections } from '../nodes/connections.ts';
import { onEach, step, TopologyError } from '../operation.ts';
import { straySlots, takeCensus } from './census.ts';
import { claimantsBySlot } from './check.ts';
import { type Cluster, type Member, mastersOf, waitForAgreement } from './cluster.ts';
import { type MigrateOptions, withPatience } from './migrate.ts';
import { drainSlots, requireOneDatabase, runMoves, setSlots } from './move-slots.ts';
import { allSlots, formatRanges, rangesOf } from './slots.ts';

/** Slots that are in the same state, and get the same owner. */
export interface Repair {
  readonly slots: number[];
  readonly owner: Member;
  /** The masters that claim the slots now. */
  readonly claimants: readonly Member[];
  /** The masters other than the owner that may have keys in them. */
  readonly holders: readonly Member[];
}

export interface RepairRequest {
  /** Also looks for keys on masters that do not own their slot. */
  readonly searchMultipleOwners?: boolean | undefined;
  /** Gives away the slots of masters that do not answer, whose keys are then lost. */
  readonly withUnreachableMasters?: boolean | undefined;
}

function findBrokenSlots(masters: readonly Member[], claimants: readonly Member[][]): Set<number> {
  const broken = new Set(allSlots().filter((slot) => claimants[slot]!.length !== 1));
  for (const { migrating, importing, view } of masters) {
    for (const slot of [...migrating.keys(), ...importing.keys()]) broken.add(slot);
    const confirmed = new Set(
      view.nodes.flatMap(({ id, slots }) => slotsIn(slots).filter((slot) => claimants[slot]![0]?.id === id)),
    );
    for (const slot of allSlots()) if (!confirmed.has(slot)) broken.add(slot);
  }
  return broken;
}

/** Undefined if nothing ties the slot to any master. */
function chooseOwner(
  slot: number,
  masters: readonly Member[],
  claimants: readonly Member[],
  keysOn: (master: Member) => number,
): Member | undefined {
  const isAwaited = ({ id }: Member) => masters.some(({ migrating }) => migrating.get(slot) === id);
  const hasBegun = (master: Member) => master.importing.has(slot) || claimants.includes(master);
  const heir = masters.find((master) => isAwaited(master) && hasBegun(master));
  const candidates =
    claimants.length > 0 ? claimants : masters.filter((master) => hasBegun(master) || keysOn(master) > 0);
  return heir ?? candidates.toSorted((a, b) => keysOn(b) - keysOn(a) || b.configEpoch - a.configEpoch)[0];
}

export async function planRepairs(
  connections: Connections,
  cluster: Cluster,
  request: RepairRequest = {},
): Promise<Repair[]> {
  const lost = cluster.absentees.filter(({ slots }) => slots.length > 0);
  if (lost.length > 0 && !request.withUnreachableMasters) {
    const advice =
      'Bring it back or promote its replica. To give up its keys instead, use --fix-with-unreachable-masters';
    throw new TopologyError([...lost.map(({ problem }) => problem), advice].join('\n'));
  }
  const masters = mastersOf(cluster);
  if (masters.length === 0) throw new TopologyError('No master answers');
  const claimantsOf = claimantsBySlot(cluster);
  const censuses = new Map(
    await onEach(masters, async (master) => [master, await takeCensus(connections, master)] as const),
  );
  const strays = request.searchMultipleOwners ? [...censuses].flatMap((census) => straySlots(...census)) : [];
  const broken = [...new Set([...findBrokenSlots(masters, claimantsOf), ...strays])].sort((a, b) => a - b);
  const byNeed = masters.toSorted((a, b) => countSlots(a.slots) - countSlots(b.slots));

  const repairs = new Map<string, Repair>();
  for (const [at, slot] of broken.entries()) {
    const claimants = claimantsOf[slot]!;
    const keysOn = (master: Member) => censuses.get(master)![slot]!;
    // Slots that are nobody's are dealt out in runs.
    const owner =
      chooseOwner(slot, masters, claimants, keysOn) ?? byNeed[Math.floor((at * masters.length) / broken.length)]!;
    // Clients may yet give keys to a claimant or an importer.
    const mayHold = (master: Member) => keysOn(master) > 0 || claimants.includes(master) || master.importing.has(slot);
    const holders = masters.filter((master) => master !== owner && mayHold(master));
    const state = [[owner], claimants, holders].map((nodes) => nodes.map(({ id }) => id)).join(' ');
    if (!repairs.has(state)) repairs.set(state, { slots: [], owner, claimants, holders });
    repairs.get(state)!.slots.push(slot);
  }
  return [...repairs.values()];
}

async function repair(
  connections: Connections,
  cluster: Cluster,
  plan: Repair,
  options: MigrateOptions,
): Promise<void> {
  const { slots, owner, claimants, holders } = plan;
  const [source] = claimants;
  const isMove = source !== undefined && !claimants.includes(owner);
  if (isMove) await runMoves(connections, cluster, [{ source, target: owner, slots }], options);
  else {
    step(options, `Settling ${formatRanges(rangesOf(slots))} on ${owner.address}`);
    if (source === undefined) await setSlots(connections, owner, slots, 'NODE', owner.id);
    await setSlots(connections, owner, slots, 'STABLE');
  }
  for (const holder of holders) {
    if (isMove && holder === source) continue;
    // MIGRATE works only in an open slot, and a node that has lost its claim can open it only as an importer.
    await setSlots(connections, holder, slots, 'MIGRATING', owner.id).catch(() =>
      setSlots(connections, holder, slots, 'IMPORTING', owner.id),
    );
    await drainSlots(connections, { source: holder, target: owner, slots }, options, () => {});
  }
  // Not before now: a rival that hears of the higher epoch deletes its keys.
  await connections.call(owner.address, 'CLUSTER', 'BUMPEPOCH');
  await onEach(
    mastersOf(cluster).filter((master) => master !== owner),
    async (master) => {
      await setSlots(connections, master, slots, 'NODE', owner.id);
      await setSlots(connections, master, slots, 'STABLE');
    },
  );
}

export async function applyRepairs(
  connections: Connections,
  cluster: Cluster,
  repairs: readonly Repair[],
  options: MigrateOptions = {},
): Promise<Cluster> {
  await requireOneDatabase(
    connections,
    repairs.flatMap(({ holders }) => holders),
  );
  await withPatience(connections, options, async (patient) => {
    for (const plan of repairs) await repair(patient, cluster, plan, options);
  });
  return waitForAgreement(connections, cluster.entry, options);
}
