import { useState } from 'preact/hooks';
import type { NodeView } from '../../src/watch/site.ts';
import { formatCompact, formatDuration, formatSize, plural } from '../format.ts';
import { useAction, useCurrent } from '../hooks.ts';
import { Button } from '../parts/controls.tsx';
import { Problems } from '../parts/states.tsx';
import { linkTo } from '../route.ts';
import { colourAt } from '../theme.ts';
import { healthOf, isUp, slotCountOf } from './health.ts';
import { FailOver } from './operations.tsx';

const SLOT_COUNT = 16384;

const formatRange = ([first, last]: readonly [number, number]) => (first === last ? `${first}` : `${first}–${last}`);

/** The masters that have slots, in the order of those. A shard so keeps its place and colour through a failover. */
function ownersOf(nodes: readonly NodeView[]): NodeView[] {
  return nodes.filter(({ slots }) => slots?.length).sort((a, b) => a.slots![0]![0] - b.slots![0]![0]);
}

export function SlotBar({ masters }: { masters: readonly NodeView[] }) {
  const percent = (slots: number) => `${(100 * slots) / SLOT_COUNT}%`;
  return (
    <div class="slots" role="img" aria-label="Which master has which slots">
      {ownersOf(masters).flatMap((master, at) =>
        master.slots!.map(([first, last]) => (
          <span
            key={first}
            class={isUp(master) ? '' : 'lost'}
            title={`${formatRange([first, last])} on ${master.address}`}
            style={{ left: percent(first), width: percent(last - first + 1), backgroundColor: colourAt(at) }}
          >
            {last - first > SLOT_COUNT / 8 && formatRange([first, last])}
          </span>
        )),
      )}
    </div>
  );
}

function figuresOf({ role, reading, keys = 0, lagBytes, pingMs }: NodeView): [string, string][] {
  if (role === 'sentinel') return [['Ping', pingMs === undefined ? '–' : formatDuration(pingMs)]];
  const lag = lagBytes === undefined ? '–' : formatSize(lagBytes);
  return [
    ['Ops/s', reading ? formatCompact(Math.round(reading.operations)) : '–'],
    ['Memory', reading ? formatSize(reading.memory) : '–'],
    role === 'replica' ? ['Lag', lag] : ['Keys', formatCompact(keys)],
  ];
}

function NodeCard({ node, colour, onFailOver }: { node: NodeView; colour?: string; onFailOver(): void }) {
  const { site, route, call, isReadOnly } = useCurrent();
  const forgetting = useAction();
  const { tone, text } = healthOf(node);
  const { address, role, slots = [] } = node;
  const hasReplica = site.nodes.some((other) => other.master === address && isUp(other));
  // Sentinels choose the replica themselves.
  const canFailOver = role === 'master' ? hasReplica : role === 'replica' && site.kind !== 'sentinel' && isUp(node);
  const canForget = !isUp(node) && site.kind !== 'cluster' && !hasReplica && site.nodes.some(isUp);
  return (
    <article class={`card node ${role} ${tone}`} aria-label={address} style={{ '--shard': colour }}>
      <div class="row">
        <a href={linkTo({ site: route.site, view: 'monitor', node: address })} title={address}>
          {address}
        </a>
        <span class={`pill ${tone}`}>{text}</span>
      </div>
      <div class="row">
        <small>
          <b>{node.replacedBy ? 'former master' : role}</b>
          {role === 'master' && node.service ? ` of ${node.service}` : node.version && ` · v${node.version}`}
        </small>
        {!isReadOnly && canFailOver && (
          <Button disabled={site.job?.state === 'running'} onClick={onFailOver}>
            {role === 'master' ? 'Fail over' : 'Promote'}
          </Button>
        )}
        {!isReadOnly && canForget && (
          <Button onClick={() => forgetting.run(() => call('forgetNode', { node: address }))}>Forget</Button>
        )}
      </div>
      {isUp(node) ? (
        <dl>
          {figuresOf(node).map(([name, figure]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{figure}</dd>
            </div>
          ))}
        </dl>
      ) : (
        <p class="bad">{node.problem?.replace(`${address} is unreachable: `, '')}</p>
      )}
      {site.kind === 'cluster' && role === 'master' && (isUp(node) || slots.length > 0) && (
        <small class="ranges" title={slots.map(formatRange).join(', ')}>
          {plural(slotCountOf(node), 'slot')}
          {slots.length > 0 && ` · ${slots.map(formatRange).join(', ')}`}
        </small>
      )}
      <Problems of={[forgetting.error]} />
    </article>
  );
}

export function NodeMap() {
  const { nodes, kind } = useCurrent().site;
  const [failing, setFailing] = useState<NodeView>();
  const owners = ownersOf(nodes);
  const placed = new Set<NodeView>();
  const branch = (node: NodeView, colour?: string) => {
    if (placed.has(node)) return null;
    placed.add(node);
    const followers = nodes
      .filter(({ master, replacedBy }) => (master ?? replacedBy) === node.address)
      .map((replica) => branch(replica));
    return (
      <li key={node.address}>
        <NodeCard node={node} colour={colour} onFailOver={() => setFailing(node)} />
        {followers.some(Boolean) && <ul>{followers}</ul>}
      </li>
    );
  };
  const withRole = (wanted: NodeView['role']) => nodes.filter(({ role }) => role === wanted);
  // Replicas come last for those that no master leads to: during a hand-over, two follow each other.
  const masters = withRole('master').sort((a, b) => Number(isUp(b)) - Number(isUp(a)));
  const trees = [...owners, ...masters, ...withRole('replica')].map((node, at) =>
    branch(node, at < owners.length ? colourAt(at) : undefined),
  );
  return (
    <>
      <ul class={kind === 'cluster' ? 'map shards' : 'map tree'}>{trees}</ul>
      {kind === 'sentinel' && (
        <>
          <h2>Sentinels</h2>
          <ul class="map shards">{withRole('sentinel').map((node) => branch(node))}</ul>
        </>
      )}
      {failing && <FailOver node={failing} onClose={() => setFailing(undefined)} />}
    </>
  );
}
