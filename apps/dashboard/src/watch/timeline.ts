/** What has happened to a deployment, told from the differences between one look and the next. */
import { type Address, answers, type Deployment, type Health, type NodeStatus } from '@cinnabar/topology';
import * as v from 'valibot';

export const eventSchema = v.object({ time: v.number(), tone: v.picklist(['good', 'bad', 'note']), text: v.string() });
export type TimelineEvent = v.InferOutput<typeof eventSchema>;
type Change = [tone: TimelineEvent['tone'], text: string];

const MOST_EVENTS = 100;

const HEALTH_CHANGES: Readonly<Record<Health, Change>> = {
  ok: ['good', 'is healthy again'],
  loading: ['note', 'is loading its data'],
  syncing: ['note', 'began a full sync'],
  unlinked: ['bad', 'has no link to its master'],
  refused: ['bad', 'refuses the dashboard'],
  down: ['bad', 'went down'],
};

function isPromotion(before: NodeStatus, node: NodeStatus): boolean {
  return answers(node) && before.role === 'replica' && node.role === 'master';
}

function* changesOf(before: NodeStatus | undefined, node: NodeStatus): Generator<Change> {
  if (before === undefined) return yield ['note', `joined as a ${node.role}`];
  if (answers(before) && answers(node) && before.info.run_id !== node.info.run_id) yield ['note', 'restarted'];
  if (isPromotion(before, node))
    yield ['good', `was promoted to master${before.master ? ` in place of ${before.master}` : ''}`];
  else if (before.health !== node.health) yield HEALTH_CHANGES[node.health];
  if (answers(node) && node.master !== undefined && node.master !== before.master) {
    yield ['note', `now follows ${node.master}`];
  }
}

export class Timeline {
  /** For each master that has been replaced, who replaced it. */
  readonly successors = new Map<Address, Address>();

  /** The newest is first. */
  constructor(public events: TimelineEvent[] = []) {}

  add(...[tone, text]: Change): void {
    this.events = [{ time: Date.now(), tone, text }, ...this.events.slice(0, MOST_EVENTS - 1)];
  }

  compare(before: Deployment, after: Deployment): void {
    const earlier = new Map(before.nodes.map((node) => [node.address, node]));
    for (const node of after.nodes) {
      const was = earlier.get(node.address);
      if (answers(node)) this.successors.delete(node.address);
      if (was?.master !== undefined && isPromotion(was, node)) this.successors.set(was.master, node.address);
      for (const [tone, text] of changesOf(was, node)) this.add(tone, `${node.address} ${text}`);
      earlier.delete(node.address);
    }
    for (const address of earlier.keys()) this.add('note', `${address} left`);
  }
}
