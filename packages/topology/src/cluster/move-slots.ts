/**
 * Live resharding. Slots move in batches, and each step is taken for a whole batch before the next begins:
 *
 *   target IMPORTING -> source MIGRATING -> keys -> NODE on the target -> on the source -> on the other masters
 *
 * In that order a key is always where redirections lead, so stopping anywhere loses nothing. A node saves its
 * configuration once for a pipeline of SETSLOTs, which is why batches are much faster than single slots.
 */
import { type Connections, ignoreRefusal } from '../nodes/connections.ts';
import { countKeysOutsideDatabase0 } from '../nodes/replies.ts';
import { attempt, onEach, step, TopologyError } from '../operation.ts';
import { type Cluster, type Member, mastersOf, waitForAgreement, waitUntilServing } from './cluster.ts';
import { drainSlot, type MigrateOptions, withPatience } from './migrate.ts';
import type { Move } from './plan-moves.ts';

const MOST_BATCH_SLOTS = 128;
/** Clients of an open slot pay for redirections, so full slots are opened few at a time. */
const MOST_BATCH_KEYS = 20_000;
/** A source runs the MIGRATEs of one pipeline before it serves anyone else. */
const SLOTS_DRAINED_AT_ONCE = 4;

/** A master that has given away its last slot turns into a replica, and has nothing more to be told. */
const hasStoppedBeingMaster = ignoreRefusal(/SETSLOT only with masters/);

export async function setSlots(
  connections: Connections,
  node: Member,
  slots: readonly number[],
  ...state: string[]
): Promise<void> {
  await onEach(slots, async (slot) => {
    const setting = connections.call(node.address, 'CLUSTER', 'SETSLOT', slot, ...state);
    const isRelease = state[0] === 'STABLE' || (state[0] === 'NODE' && state[1] !== node.id);
    await (isRelease ? setting.catch(hasStoppedBeingMaster) : setting);
  });
}

function countKeysIn(connections: Connections, { address }: Member, slots: readonly number[]): Promise<number[]> {
  return onEach(slots, async (slot) => Number(await connections.call(address, 'CLUSTER', 'COUNTKEYSINSLOT', slot)));
}

/** A Valkey cluster may have several databases. Only the first is moved, and a master deletes what it has in a lost slot. */
export async function requireOneDatabase(connections: Connections, sources: readonly Member[]): Promise<void> {
  await onEach([...new Set(sources)], async ({ address }) => {
    const count = countKeysOutsideDatabase0(await connections.info(address, 'keyspace'));
    if (count === 0) return;
    throw new TopologyError(`${address} holds ${count} key(s) outside database 0, which moving its slots would lose`);
  });
}

export async function drainSlots(
  connections: Connections,
  { source, target, slots }: Move,
  options: MigrateOptions,
  onMoved: (keyCount: number) => void,
): Promise<void> {
  // One round trip rules out all the empty slots, which stay empty since a migrating slot takes no new keys.
  const keyCounts = await countKeysIn(connections, source, slots);
  const queue = slots.filter((_, at) => keyCounts[at]! > 0).values();
  await onEach(Array.from({ length: SLOTS_DRAINED_AT_ONCE }), async () => {
    for (const slot of queue) {
      await drainSlot(connections, { source: source.address, target: target.address, slot }, options, onMoved);
    }
  });
  // Clients may have begun to use another database since the move began.
  await requireOneDatabase(connections, [source]);
}

async function batchesOf(connections: Connections, move: Move): Promise<Move[]> {
  const keyCounts = await countKeysIn(connections, move.source, move.slots);
  const batches: number[][] = [];
  let keys = Number.POSITIVE_INFINITY;
  for (const [at, slot] of move.slots.entries()) {
    if (keys >= MOST_BATCH_KEYS || batches.at(-1)!.length === MOST_BATCH_SLOTS) {
      batches.push([]);
      keys = 0;
    }
    batches.at(-1)!.push(slot);
    keys += keyCounts[at]!;
  }
  return batches.map((slots) => ({ ...move, slots }));
}

async function handOver(connections: Connections, cluster: Cluster, { source, target, slots }: Move): Promise<void> {
  const tell = (node: Member) => setSlots(connections, node, slots, 'NODE', target.id);
  await tell(target);
  await tell(source);
  // Gossip would tell the others too, so one that is down does not stop the move.
  const others = mastersOf(cluster).filter((master) => master !== source && master !== target);
  await Promise.all(others.map((master) => attempt(tell(master))));
}

/** Like `moveSlots`, but does not wait for the news to spread. */
export function runMoves(
  connections: Connections,
  cluster: Cluster,
  moves: readonly Move[],
  options: MigrateOptions,
): Promise<number> {
  const total = moves.reduce((sum, { slots }) => sum + slots.length, 0);
  let done = 0;
  let keysMoved = 0;
  const advance = (keyCount: number): void => {
    keysMoved += keyCount;
    options.report?.({ type: 'progress', unit: 'slots', done, total, keysMoved });
  };
  return withPatience(connections, options, async (patient) => {
    for (const move of moves) {
      const { source, target } = move;
      step(options, `Moving ${move.slots.length} slots from ${source.address} to ${target.address}`);
      for (const batch of await batchesOf(patient, move)) {
        options.signal?.throwIfAborted();
        await setSlots(patient, target, batch.slots, 'IMPORTING', source.id);
        await setSlots(patient, source, batch.slots, 'MIGRATING', target.id);
        await drainSlots(patient, batch, options, advance);
        await handOver(patient, cluster, batch);
        done += batch.slots.length;
        advance(0);
      }
    }
    return keysMoved;
  });
}

/** Carries out a plan while the cluster serves, and gives the number of keys moved. */
export async function moveSlots(
  connections: Connections,
  cluster: Cluster,
  moves: readonly Move[],
  options: MigrateOptions = {},
): Promise<number> {
  await requireOneDatabase(
    connections,
    moves.map(({ source }) => source),
  );
  await onEach(moves, ({ target }) => waitUntilServing(connections, target.address, options));
  const keysMoved = await runMoves(connections, cluster, moves, options);
  await waitForAgreement(connections, cluster.entry, options);
  return keysMoved;
}
