/** The subcommands that give slots their owners. */
import { type SlotRange, slotsIn } from '@cinnabar/bytes';
import { type Call, type CommandDeclaration, keywords, ReplyError, wrongArgumentCount } from '@cinnabar/kernel';
import type { Cluster } from '../cluster.ts';
import type { ClusterNode } from '../protocol/node.ts';
import { SlotRelay } from '../slot-relay.ts';
import { CHANGES, change, command, nodeAt, slotAt, slotRangeAt } from './shared.ts';

const STATES = keywords('migrating', 'importing', 'stable', 'node');

function rangesOf({ args, command: { name } }: Call, isByRange: boolean): SlotRange[] {
  if (isByRange && args.count % 2 === 1) throw wrongArgumentCount(name);
  const ranges: SlotRange[] = [];
  for (let i = 2; i < args.count; i += isByRange ? 2 : 1) {
    ranges.push(isByRange ? slotRangeAt(args, i, 'start') : [slotAt(args, i), slotAt(args, i)]);
  }
  return ranges;
}

function assignment(verb: 'add' | 'del', isByRange: boolean): CommandDeclaration {
  const what = isByRange ? 'ranges of slots' : 'slots';
  return command({
    name: `cluster|${verb}slots${isByRange ? 'range' : ''}`,
    summary: verb === 'add' ? `Gives this node ${what} that have no owner.` : `Forgets who owns ${what}.`,
    syntax: isByRange ? '(start-slot:integer end-slot:integer)...' : 'slot:integer...',
    arity: isByRange ? -4 : -3,
    flags: CHANGES,
    run(call, cluster) {
      const { owners, myself } = cluster.view;
      const slots = new Set<number>();
      for (const range of rangesOf(call, isByRange)) {
        for (const slot of slotsIn([range])) {
          if (verb === 'add' && owners[slot] !== undefined) throw new ReplyError(`ERR Slot ${slot} is already busy`);
          if (verb === 'del' && owners[slot] === undefined)
            throw new ReplyError(`ERR Slot ${slot} is already unassigned`);
          if (slots.has(slot)) throw new ReplyError(`ERR Slot ${slot} specified multiple times`);
          slots.add(slot);
        }
      }
      if (verb === 'add' && myself.isReplica) throw new ReplyError('ERR A replica cannot be given slots');
      change(call, cluster, ({ ownership }) => ownership.assignByHand(slots, verb === 'add' ? myself : undefined));
    },
  });
}

const flushSlots = command({
  name: 'cluster|flushslots',
  summary: "Gives up all of this node's slots.",
  arity: 2,
  flags: CHANGES,
  run(call, cluster) {
    if (cluster.data.db.size > 0) throw new ReplyError('ERR DB must be empty to perform CLUSTER FLUSHSLOTS.');
    change(call, cluster, ({ view }) => view.releaseSlotsOf(view.myself));
  },
});

function masterAt(call: Call, cluster: Cluster, complaint?: string): ClusterNode {
  const node = nodeAt(call, cluster, 4, complaint);
  if (node.isReplica || node.isHandshake) throw new ReplyError('ERR Target node is not a master');
  return node;
}

type State = 'migrating' | 'importing' | 'stable' | 'node';

function stateOf({ args, client }: Call): State {
  const state = args.lookUp(3, STATES);
  // A Valkey master passes on the TIMEOUT that its client gave.
  const count = client.isReplaying && args.is(args.count - 2, 'timeout') ? args.count - 2 : args.count;
  if (state !== undefined && count === (state === 'stable' ? 4 : 5)) return state;
  throw new ReplyError('ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP');
}

function setSlotOfMaster(call: Call, cluster: Cluster, slot: number, state: State): void {
  const { myself, owners, migrating, importing } = cluster.view;
  const isMine = owners[slot] === myself;
  if (state === 'stable') {
    return change(call, cluster, () => {
      migrating.delete(slot);
      importing.delete(slot);
    });
  }
  if (state === 'node') {
    const owner = masterAt(call, cluster);
    const hasKeys = cluster.data.countKeys(slot) > 0;
    if (isMine && owner !== myself && hasKeys) {
      throw new ReplyError(
        `ERR Can't assign hashslot ${slot} to a different node while I still hold keys for this hash slot.`,
      );
    }
    return change(call, cluster, ({ ownership }) => {
      // Some keys may have left already, and clients must still be sent after them.
      if (!hasKeys) migrating.delete(slot);
      ownership.handOver(slot, owner);
    });
  }
  if (state === 'migrating' && !isMine) throw new ReplyError(`ERR I'm not the owner of hash slot ${slot}`);
  if (state === 'importing' && isMine) throw new ReplyError(`ERR I'm already the owner of hash slot ${slot}`);
  const peer = masterAt(call, cluster, "I don't know about node");
  change(call, cluster, ({ view }) => view[state].set(slot, peer));
}

const setSlot = command({
  name: 'cluster|setslot',
  summary: "Begins, ends or abandons a slot's move between two masters.",
  syntax: 'slot:integer (IMPORTING importing | MIGRATING migrating | NODE node | STABLE)',
  arity: -4,
  // It waits as a write does, or a master that is being replaced could take a newer epoch than its successor's.
  flags: [...CHANGES, 'may_replicate'],
  run(call, cluster) {
    const { args, client, kernel, reply } = call;
    const { myself, migrating } = cluster.view;
    if (myself.isReplica && !client.isReplaying) throw new ReplyError('ERR Please use SETSLOT only with masters.');
    const [slot, state] = [slotAt(args, 2), stateOf(call)];
    const peerIds = state === 'stable' ? [] : [args.excerpt(4)];
    if (client.isReplaying) {
      cluster.machine.succession.hearMaster(slot, state, peerIds[0]);
      return reply.ok();
    }
    setSlotOfMaster(call, cluster, slot, state);
    const isStillOpen = state === 'node' && migrating.has(slot);
    if (!isStillOpen) kernel.get(SlotRelay).send(slot, state, ...peerIds);
  },
});

/** A replica that is outside its master's cluster, as when data is being moved out of one, has no use for SETSLOT. */
const setSlotUnlessOutside: CommandDeclaration = {
  ...setSlot,
  run: (call) => (call.client.isReplaying && call.kernel.mode !== 'cluster' ? call.reply.ok() : setSlot.run!(call)),
};

export const slotCommands = [
  assignment('add', false),
  assignment('add', true),
  assignment('del', false),
  assignment('del', true),
  flushSlots,
  setSlotUnlessOutside,
];
