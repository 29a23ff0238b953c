import { SLOT_COUNT } from '@cinnabar/bytes';
import { type Arguments, type Call, type CommandDeclaration, type Flag, ReplyError } from '@cinnabar/kernel';
import { Cluster } from '../cluster.ts';
import type { Machine } from '../protocol/machine.ts';
import type { ClusterNode } from '../protocol/node.ts';
import { Urgency } from '../protocol/view.ts';

const DISABLED = new ReplyError('ERR This instance has cluster support disabled');
const INVALID_SLOT = new ReplyError('ERR Invalid or out of range slot');

export const CHANGES: readonly Flag[] = ['admin', 'stale', 'no_async_loading'];
export const ANY_TIME: readonly Flag[] = ['loading', 'stale'];
export const VARIES = ['nondeterministic_output'];

type Declaration = Omit<CommandDeclaration, 'group' | 'run'> & { run(call: Call, cluster: Cluster): void };

/** Declares a command that only a cluster node can run. */
export function command(declaration: Declaration): CommandDeclaration {
  return {
    ...declaration,
    group: 'cluster',
    run(call) {
      if (call.kernel.mode !== 'cluster') throw DISABLED;
      declaration.run(call, call.kernel.get(Cluster));
    },
  };
}

/** Makes a change that has been validated, and replies OK once it is in nodes.conf. */
export function change({ reply }: Call, cluster: Cluster, event: (machine: Machine) => void): void {
  cluster.run((machine) => {
    event(machine);
    machine.view.touch(Urgency.Written);
  });
  reply.ok();
}

export function slotAt(args: Arguments, index: number): number {
  return args.integerIn(index, 0, SLOT_COUNT - 1, INVALID_SLOT);
}

export function slotRangeAt(args: Arguments, index: number, start: 'start' | 'Start'): [number, number] {
  const [first, last] = [slotAt(args, index), slotAt(args, index + 1)];
  if (first > last) throw new ReplyError(`ERR ${start} slot number ${first} is greater than end slot number ${last}`);
  return [first, last];
}

export function nodeAt({ args }: Call, { view }: Cluster, index: number, complaint = 'Unknown node'): ClusterNode {
  const node = view.find(args.excerpt(index));
  if (node === undefined) throw new ReplyError(`ERR ${complaint} ${args.excerpt(index)}`);
  return node;
}
