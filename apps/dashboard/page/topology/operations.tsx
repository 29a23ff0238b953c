import { useState } from 'preact/hooks';
import type { SlotRequest } from '../../src/api/operations.ts';
import type { NodeView } from '../../src/watch/site.ts';
import type { Input } from '../api.ts';
import { plural, sum } from '../format.ts';
import { useCurrent, useLoad } from '../hooks.ts';
import { Check, Field, Select, TextInput } from '../parts/controls.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Loading, Problems } from '../parts/states.tsx';
import { Table } from '../parts/table.tsx';
import { slotCountOf } from './health.ts';

type Mode = Input<'failOver'>['mode'];

const MODES: [Mode, string][] = [
  [undefined, 'Hand over: the master pauses, and no write is lost'],
  ['force', 'Force: go ahead without the master'],
  ['takeover', 'Take over: go ahead without a vote, too'],
];
const RISK = 'Writes that the replica has not received will be lost.';

export function FailOver({ node, onClose }: { node: NodeView; onClose(): void }) {
  const { site, call } = useCurrent();
  const [mode, setMode] = useState<Mode>();
  const isMaster = node.role === 'master';
  const successor = site.kind === 'sentinel' ? 'A replica that the sentinels choose' : 'Its most up-to-date replica';
  return (
    <Dialog
      title={`${isMaster ? 'Fail over' : 'Promote'} ${node.address}?`}
      verb={isMaster ? 'Fail over' : 'Promote'}
      isDangerous
      onConfirm={() => call('failOver', { node: node.address, mode })}
      onClose={onClose}
    >
      <p>{isMaster ? `${successor} becomes the master.` : `It becomes the master in place of ${node.master}.`}</p>
      {site.kind !== 'sentinel' && (
        <Select
          label="Method"
          value={mode}
          options={MODES.slice(0, site.kind === 'cluster' ? 3 : 2)}
          onChange={setMode}
        />
      )}
      <Problems of={[(mode !== undefined || site.kind === 'sentinel') && RISK]} />
    </Dialog>
  );
}

export function MoveSlots({ kind, onClose }: { kind: SlotRequest['kind']; onClose(): void }) {
  const { site, call } = useCurrent();
  const masters = site.nodes.filter(({ role }) => role === 'master');
  const options = masters.map(
    (node) => [node.address, `${node.address} (${plural(slotCountOf(node), 'slot')})`] as const,
  );
  const [from, setFrom] = useState('all');
  const [to, setTo] = useState(masters.toSorted((a, b) => slotCountOf(a) - slotCountOf(b))[0]?.address ?? '');
  const [slots, setSlots] = useState('1000');
  const [useEmptyMasters, setUseEmptyMasters] = useState(true);
  const request: SlotRequest =
    kind === 'reshard'
      ? { kind, from: from === 'all' ? from : [from], to, slotCount: Number(slots) }
      : { kind, useEmptyMasters };
  const { data: plan, error } = useLoad(() => call('planMoves', { request }), request);
  return (
    <Dialog
      title={kind === 'reshard' ? 'Reshard' : 'Rebalance'}
      verb={plan?.length ? `Move ${plural(sum(plan.map(({ slotCount }) => slotCount)), 'slot')}` : 'Move slots'}
      isReady={Boolean(plan?.length)}
      onConfirm={() => call('moveSlots', { request, confirmed: plan })}
      onClose={onClose}
    >
      <p class="muted">The cluster keeps serving while slots move, and you can stop at any time.</p>
      {kind === 'reshard' ? (
        <div class="fields">
          <Field label="Slots">
            <TextInput label="Slots" value={slots} onInput={(text) => setSlots(text.replace(/\D/g, ''))} />
          </Field>
          <Field label="From">
            <Select label="From" value={from} options={[['all', 'All other masters'], ...options]} onChange={setFrom} />
          </Field>
          <Field label="To">
            <Select label="To" value={to} options={options} onChange={setTo} />
          </Field>
        </div>
      ) : (
        <Check label="Give slots to masters that have none" value={useEmptyMasters} onChange={setUseEmptyMasters} />
      )}
      <Problems of={[error]} />
      {plan === undefined && error === undefined && <Loading />}
      {plan?.length === 0 && <p>The masters are already in balance.</p>}
      {plan !== undefined && plan.length > 0 && (
        <Table
          rows={plan}
          columns={[
            { title: 'From', kind: 'code', cell: (move) => move.from },
            { title: 'To', kind: 'code', cell: (move) => move.to },
            { title: 'Ranges', kind: 'wide', cell: (move) => move.ranges },
            { title: 'Slots', kind: 'number', value: (move) => move.slotCount },
          ]}
        />
      )}
    </Dialog>
  );
}
