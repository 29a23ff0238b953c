import { type Address, answers, attempt, type NodeStatus, TopologyError } from '@cinnabar/topology';
import * as v from 'valibot';
import type { Site } from '../watch/site.ts';

/** One node, or if none is named, all that hold data. */
export const someNodes = { node: v.optional(v.string()) };

export interface Gathered<Row> {
  readonly rows: Row[];
  /** Why some nodes are left out. */
  readonly problems: string[];
}

/** Asks the nodes at once. One that fails takes nothing from the others' answers. */
export async function gather<Row>(
  nodes: readonly NodeStatus[],
  ask: (address: Address) => Promise<Row[]>,
): Promise<Gathered<Row>> {
  const outcomes = await Promise.all(
    nodes.map((node) =>
      answers(node) ? attempt(ask(node.address)) : new TopologyError(`${node.address} is left out: ${node.problem}`),
    ),
  );
  return {
    rows: outcomes.flatMap((outcome) => (outcome instanceof TopologyError ? [] : outcome)),
    problems: outcomes.flatMap((outcome) => (outcome instanceof TopologyError ? outcome.message : [])),
  };
}

export function chosenNodes(site: Site, node: Address | undefined): NodeStatus[] {
  return node === undefined ? site.deployment.nodes.filter(({ role }) => role !== 'sentinel') : [site.node(node)];
}
