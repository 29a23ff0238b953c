/** Failover and resharding, on the same code as cluster-trib. */
import * as topology from '@cinnabar/topology';
import * as v from 'valibot';
import { Refusal } from '../refusal.ts';
import type { Site } from '../watch/site.ts';
import { change, count, query } from './procedure.ts';

const slotRequest = v.variant('kind', [
  v.object({ kind: v.literal('rebalance'), useEmptyMasters: v.boolean() }),
  v.object({
    kind: v.literal('reshard'),
    from: v.union([v.literal('all'), v.array(v.string())]),
    to: v.string(),
    slotCount: count,
  }),
]);
export type SlotRequest = v.InferOutput<typeof slotRequest>;

const PATIENCE_MS = 10_000;

async function plan(site: Site, request: SlotRequest) {
  const entry = site.deployment.nodes.find(topology.answers);
  if (entry === undefined) throw new Refusal('No node answers.');
  const cluster = await topology.readCluster(site.connections, entry.address);
  const moves =
    request.kind === 'reshard' ? topology.planReshard(cluster, request) : topology.planRebalance(cluster, request);
  const summary = moves.map(({ source, target, slots }) => ({
    from: source.address,
    to: target.address,
    slotCount: slots.length,
    ranges: topology.formatRanges(topology.rangesOf(slots)),
  }));
  return { cluster, moves, summary };
}

export const planMoves = query(
  { request: slotRequest },
  async (site, { request }) => (await plan(site, request)).summary,
);

/** `confirmed` is the plan that the user saw. */
export const moveSlots = change({ request: slotRequest, confirmed: v.unknown() }, async (site, input) => {
  const { cluster, moves, summary } = await plan(site, input.request);
  if (JSON.stringify(summary) !== JSON.stringify(input.confirmed)) {
    throw new Refusal('The cluster has changed since this plan was made. Nothing was moved.');
  }
  const total = moves.reduce((sum, { slots }) => sum + slots.length, 0);
  site.jobs.start(input.request.kind === 'reshard' ? 'Reshard' : 'Rebalance', async (operation) => {
    // The page offers Stop once there is progress, and the first batch may be the slow one.
    operation.report?.({ type: 'progress', unit: 'slots', done: 0, total, keysMoved: 0 });
    const keyCount = await site.connections.apart(PATIENCE_MS, (connections) =>
      topology.moveSlots(connections, cluster, moves, operation),
    );
    return `Moved ${total} slots and ${keyCount} keys`;
  });
});

export const failOver = change(
  { node: v.string(), mode: v.optional(v.picklist(['force', 'takeover'])) },
  (site, { node, mode }) => {
    const { address } = site.node(node);
    site.jobs.start('Failover', async (operation) => {
      const master = await site.connections.apart(PATIENCE_MS, (connections) =>
        topology.failOver(connections, site.deployment, address, { ...operation, mode }),
      );
      return `${master} is now the master`;
    });
  },
);

export const stopJob = change({}, (site) => site.jobs.stop());

export const forgetNode = change({ node: v.string() }, (site, { node }) => site.forget(node));
