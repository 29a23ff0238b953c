import type { NodeView, SiteView } from '../../src/watch/site.ts';
import { plural } from '../format.ts';

interface Verdict {
  readonly tone: 'good' | 'warn' | 'bad';
  readonly text: string;
}

export const KIND_NAMES = {
  standalone: 'Standalone',
  replica: 'Replication',
  sentinel: 'Sentinel',
  cluster: 'Cluster',
};

const SLOW_PING_MS = 500;
const HEALTH: Readonly<Record<NodeView['health'], Verdict>> = {
  ok: { tone: 'good', text: 'Healthy' },
  loading: { tone: 'warn', text: 'Loading' },
  syncing: { tone: 'warn', text: 'Syncing' },
  unlinked: { tone: 'warn', text: 'No link' },
  refused: { tone: 'bad', text: 'Refused' },
  down: { tone: 'bad', text: 'Down' },
};

export function healthOf({ health, pingMs = 0, problem }: NodeView): Verdict {
  if (health === 'down' && problem?.includes('Timed out')) return { tone: 'bad', text: 'No reply' };
  return health === 'ok' && pingMs > SLOW_PING_MS ? { tone: 'warn', text: 'Slow' } : HEALTH[health];
}

export const isUp = (node: NodeView): boolean => healthOf(node).tone !== 'bad';

export function verdictOn({ nodes, problems, job }: SiteView): Verdict {
  const downCount = nodes.filter((node) => !isUp(node)).length;
  if (nodes.length === 0) return { tone: 'warn', text: 'Connecting' };
  if (downCount === nodes.length) return { tone: 'bad', text: 'Unreachable' };
  if (downCount > 0) return { tone: 'bad', text: `${plural(downCount, 'node')} down` };
  if (job?.state === 'running') return { tone: 'warn', text: `${job.title} running` };
  return problems.length > 0 || nodes.some(({ health }) => health !== 'ok')
    ? { tone: 'warn', text: 'Degraded' }
    : HEALTH.ok;
}

/** The node that `address` names, or else the best one to talk to. */
export function pickNode({ nodes }: SiteView, address?: string): NodeView {
  const master = nodes.find((node) => node.role === 'master' && isUp(node));
  return nodes.find((node) => node.address === address) ?? master ?? nodes.find(isUp) ?? nodes[0]!;
}

export function slotCountOf({ slots = [] }: NodeView): number {
  return slots.reduce((count, [first, last]) => count + last - first + 1, 0);
}
