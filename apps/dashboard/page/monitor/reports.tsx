import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Gathered } from '../../src/api/nodes.ts';
import type { Output } from '../api.ts';
import { show } from '../bytes.ts';
import { formatDuration, formatSize, formatTime } from '../format.ts';
import { type Loaded, useAction, useCurrent, useLoad } from '../hooks.ts';
import { KeyLink } from '../keys/types.tsx';
import { Button, Search } from '../parts/controls.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { IconButton } from '../parts/icons.tsx';
import { Empty, Loading, Problems, WhenLoaded } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';

type Props = { node: string | undefined };

const REFRESH_MS = 3000;
const SAMPLE_SECONDS = 3;

const formatMicroseconds = (microseconds: number) => formatDuration(microseconds / 1000);
const formatSeconds = (seconds: number) => formatDuration(seconds * 1000);
const nodeColumn: Column<{ node: string }> = { title: 'Node', kind: 'code', value: ({ node }) => node };

function Report<Row>(props: {
  from: Loaded<Gathered<Row>>;
  columns: readonly (Column<NoInfer<Row>> | false)[];
  sortedBy: string;
  empty: ComponentChildren;
}) {
  const [filter, setFilter] = useState('');
  const matches = (row: Row) =>
    props.columns.some(
      (column) => column && `${column.value?.(row) ?? ''}`.toLowerCase().includes(filter.toLowerCase()),
    );
  return (
    <WhenLoaded from={props.from}>
      {({ rows, problems }) => (
        <>
          <Problems of={problems} />
          {rows.length === 0 && problems.length === 0 && props.empty}
          {rows.length > 0 && (
            <>
              <Search label="Filter" value={filter} onInput={setFilter} />
              <Table rows={rows.filter(matches)} columns={props.columns} sortedBy={props.sortedBy} />
            </>
          )}
        </>
      )}
    </WhenLoaded>
  );
}

export function Commands({ node }: Props) {
  const { call } = useCurrent();
  return (
    <Report
      from={useLoad(() => call('readCommandStats', { node }), node, REFRESH_MS)}
      sortedBy="Calls"
      empty={<Empty icon="console" title="No commands have been run" />}
      columns={[
        { title: 'Command', kind: 'wide', value: ({ name }) => name.toUpperCase() },
        { title: 'Calls', kind: 'bar', value: ({ calls }) => calls },
        { title: 'Total time', kind: 'bar', value: ({ microseconds }) => microseconds, format: formatMicroseconds },
        {
          title: 'Time a call',
          kind: 'number',
          value: ({ microseconds, calls }) => microseconds / (calls || 1),
          format: formatMicroseconds,
        },
        { title: 'Errors', kind: 'number', value: ({ failures }) => failures },
      ]}
    />
  );
}

export function SlowLog({ node }: Props) {
  const { call } = useCurrent();
  return (
    <Report
      from={useLoad(() => call('readSlowLog', { node }), node, REFRESH_MS)}
      sortedBy="When"
      empty={
        <Empty icon="clock" title="No slow commands">
          <p>A command appears here when it runs for longer than the setting slowlog-log-slower-than.</p>
        </Empty>
      }
      columns={[
        { title: 'When', kind: 'number', value: ({ time }) => time, format: formatTime },
        { title: 'Command', kind: 'wide', value: ({ words }) => show(words.join(' ')) },
        { title: 'Duration', kind: 'bar', value: ({ microseconds }) => microseconds, format: formatMicroseconds },
        { title: 'Client', kind: 'code', value: ({ client }) => client },
        node === undefined && nodeColumn,
      ]}
    />
  );
}

export function Clients({ node }: Props) {
  const { call, isReadOnly } = useCurrent();
  const clients = useLoad(() => call('readClients', { node }), node, REFRESH_MS);
  const [doomed, setDoomed] = useState<Output<'readClients'>['rows'][number]>();
  return (
    <>
      <Report
        from={clients}
        sortedBy="Age"
        empty={<Empty icon="topology" title="No clients" />}
        columns={[
          { title: 'Address', kind: 'code', value: ({ address }) => address },
          { title: 'Name', kind: 'wide', value: ({ name }) => name },
          { title: 'User', value: ({ user }) => show(user) },
          { title: 'Last command', kind: 'code', value: ({ command }) => command },
          { title: 'Age', kind: 'number', value: ({ ageSeconds }) => ageSeconds, format: formatSeconds },
          { title: 'Idle', kind: 'number', value: ({ idleSeconds }) => idleSeconds, format: formatSeconds },
          { title: 'Memory', kind: 'number', value: ({ memory }) => memory, format: formatSize },
          node === undefined && nodeColumn,
          !isReadOnly && {
            title: '',
            kind: 'actions',
            cell: (client) => (
              <IconButton icon="close" label={`Disconnect ${client.address}`} onClick={() => setDoomed(client)} />
            ),
          },
        ]}
      />
      {doomed && (
        <Dialog
          title={`Disconnect ${doomed.address}?`}
          verb="Disconnect"
          isDangerous
          onConfirm={() => call('killClient', { node: doomed.node, id: doomed.id }).then(clients.reload)}
          onClose={() => setDoomed(undefined)}
        >
          <p>Its connection to {doomed.node} is closed. Most clients then connect again.</p>
        </Dialog>
      )}
    </>
  );
}

export function HotKeys({ node }: Props) {
  const { call } = useCurrent();
  const [sample, setSample] = useState<Output<'sampleKeys'>>();
  const sampling = useAction();
  const takeSample = async () => setSample(await call('sampleKeys', { node, seconds: SAMPLE_SECONDS }));
  const button = (
    <Button kind="primary" onClick={() => sampling.run(takeSample)}>
      Sample for {SAMPLE_SECONDS} seconds
    </Button>
  );
  if (sampling.isBusy) return <Loading />;
  return (
    <>
      <Problems of={[sampling.error, ...(sample?.problems ?? [])]} />
      {sample?.rows.length ? (
        <>
          <div class="row">{button}</div>
          <Table
            rows={sample.rows}
            sortedBy="Calls"
            columns={[
              {
                title: 'Key',
                kind: 'wide',
                value: ({ key }) => key,
                cell: (hot) => <KeyLink name={hot.key} scope={hot} />,
              },
              { title: 'Calls', kind: 'bar', value: ({ calls }) => calls },
              { title: 'Commands', kind: 'code', value: ({ commands }) => commands.join(', ').toUpperCase() },
              { title: 'Database', kind: 'number', value: ({ db }) => db },
              node === undefined && nodeColumn,
            ]}
          />
        </>
      ) : (
        <Empty icon="keys" title={sample ? 'No key was used during the sample' : 'Find the busiest keys'}>
          <p>This listens with MONITOR, which slows a busy server for as long as it lasts.</p>
          {button}
        </Empty>
      )}
    </>
  );
}
