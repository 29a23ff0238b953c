import { useMemo, useState } from 'preact/hooks';
import type { Bytes } from '../../src/api/procedure.ts';
import type { Row } from '../../src/keys/values.ts';
import type { Output } from '../api.ts';
import { fromText, show } from '../bytes.ts';
import { formatDuration, formatSize, plural } from '../format.ts';
import { useAction, useCurrent, useLoad } from '../hooks.ts';
import { BytesEditor } from '../parts/bytes-editor.tsx';
import { Chart } from '../parts/chart.tsx';
import { Button, Form, Search } from '../parts/controls.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { IconButton } from '../parts/icons.tsx';
import { Empty, Problems, WhenLoaded } from '../parts/states.tsx';
import { Facts, Table } from '../parts/table.tsx';
import { go } from '../route.ts';
import { colourAt } from '../theme.ts';
import { DeleteKey, EditElement, EditTtl, RemoveElement, Rename, type Target } from './forms.tsx';
import { KEY_TYPES, type KeyType, showKey, TypeBadge } from './types.tsx';

type Page = Output<'readKey'>;
type Asking = { what: 'rename' | 'ttl' | 'delete' | 'add' } | { what: 'edit' | 'remove'; row: Row };

const CELL_BYTES = 300;
const SEARCHABLE = ['hash', 'set', 'zset'];

const showCell = (bytes: Bytes = '') => show(bytes.slice(0, CELL_BYTES)) + (bytes.length > CELL_BYTES ? '…' : '');

function Text({ target, type, page, onSaved }: { target: Target; type: KeyType; page: Page; onSaved(): void }) {
  const { call, isReadOnly } = useCurrent();
  const { text = '', length } = page;
  const [value, setValue] = useState<Bytes | undefined>(text);
  const saving = useAction();
  const isWhole = text.length === length;
  const canEdit = isWhole && !isReadOnly;
  const canSave = canEdit && value !== undefined && value !== text && !saving.isBusy;
  const save = () =>
    call('putElement', { ...target, element: { type: type.id, name: '', value: value! } }).then(onSaved);
  return (
    <Form class="stack grow" onSubmit={() => canSave && saving.run(save)}>
      <BytesEditor label={type.value!} initial={text} rows={8} onChange={canEdit ? setValue : undefined} />
      {!isWhole && <small>A value this long is shown in parts, and cannot be edited here.</small>}
      <Problems of={[saving.error]} />
      {canEdit && (
        <div class="row end">
          <button type="submit" class="primary" disabled={!canSave}>
            Save
          </button>
        </div>
      )}
    </Form>
  );
}

function Rows({ type, rows, ask }: { type: KeyType; rows: Row[]; ask(asking: Asking): void }) {
  const { isReadOnly } = useCurrent();
  const isStream = type.id === 'stream';
  const actions = (row: Row) => (
    <>
      <IconButton
        icon={isReadOnly || isStream ? 'search' : 'edit'}
        label={`Open ${showCell(row.name)}`}
        onClick={() => ask({ what: 'edit', row })}
      />
      {!isReadOnly && (
        <IconButton icon="remove" label={`Remove ${showCell(row.name)}`} onClick={() => ask({ what: 'remove', row })} />
      )}
    </>
  );
  const fields = (row: Row) =>
    row.fields?.map(([name, value], at) => (
      <span key={at} class="pair">
        <span class="muted">{showCell(name)}</span> {showCell(value)}
      </span>
    ));
  if (rows.length === 0) return <Empty icon="search" title="Nothing on this page" />;
  return (
    <Table
      rows={rows}
      columns={[
        {
          title: isStream ? 'ID' : (type.name ?? 'Index'),
          kind: type.name === 'Member' ? 'wide' : 'code',
          cell: ({ name }) => showCell(name),
        },
        isStream && { title: 'Fields', kind: 'wide', cell: fields },
        !isStream &&
          type.value !== undefined && {
            title: type.value,
            kind: type.id === 'zset' ? 'number' : 'wide',
            cell: ({ value }) => showCell(value),
          },
        { title: '', kind: 'actions', cell: actions },
      ]}
    />
  );
}

function Message({ row, onClose }: { row: Row; onClose(): void }) {
  return (
    <Dialog title={`Message ${row.name}`} onClose={onClose}>
      {row.fields!.map(([name, value], at) => (
        <BytesEditor key={at} label={showCell(name)} initial={value} rows={value.length > 80 ? 8 : 2} />
      ))}
    </Dialog>
  );
}

function Series({ points, length = 0 }: { points: NonNullable<Page['points']>; length: number | undefined }) {
  const times = useMemo(() => points.map(([time]) => time), [points]);
  const lines = [{ label: 'Value', colour: colourAt(0), values: points.map(([, value]) => value) }];
  return (
    <>
      <Chart times={times} lines={lines} height={240} scale="fitted" format={(value) => `${+value.toPrecision(10)}`} />
      {points.length < length && <small>Each point is the mean of the samples in its span of time.</small>}
    </>
  );
}

function Summary({ page, type, ask }: { page: Page; type: KeyType | undefined; ask(asking: Asking): void }) {
  const { site, isReadOnly } = useCurrent();
  const { length, memory, encoding, ttlMs } = page;
  const figures = [
    length !== undefined && plural(length, type?.unit ?? 'byte'),
    memory !== null && `${formatSize(memory)} in memory`,
    encoding,
    site.nodes.length > 1 && page.node,
  ];
  return (
    <div class="row">
      <TypeBadge type={page.type} />
      <small>{figures.filter(Boolean).join(' · ')}</small>
      <span class="spacer" />
      <Button disabled={isReadOnly} onClick={() => ask({ what: 'ttl' })}>
        {ttlMs < 0 ? 'No expiry' : `Expires in ${formatDuration(ttlMs)}`}
      </Button>
      {!isReadOnly && type?.unit && <Button onClick={() => ask({ what: 'add' })}>Add {type.unit}</Button>}
    </div>
  );
}

export function Value({ target, onReplaced }: { target: Target; onReplaced(old: Bytes, name?: Bytes): void }) {
  const { call, isReadOnly } = useCurrent();
  /** Where each page up to this one started. */
  const [trail, setTrail] = useState<string[]>([]);
  const [search, setSearch] = useState({ text: '', pattern: '*' });
  const [asking, ask] = useState<Asking>();
  const request = { ...target, from: trail.at(-1), pattern: search.pattern };
  const loaded = useLoad(() => call('readKey', request), request);
  const page = loaded.data;
  const type = KEY_TYPES.find(({ id }) => id === page?.type);
  const exists = page !== undefined && page.type !== 'none';
  const dialog = { target, onChanged: loaded.reload, onClose: () => ask(undefined) };
  const startSearch = () => {
    setTrail([]);
    setSearch({ ...search, pattern: fromText(search.text) || '*' });
  };
  const body = ({ text, rows, points, facts, length, next }: Page) => (
    <>
      {type && SEARCHABLE.includes(type.id) && (
        <Search
          label={`Pattern of ${type.unit}s`}
          value={search.text}
          onInput={(typed) => setSearch({ ...search, text: typed })}
          onSubmit={startSearch}
        />
      )}
      {type === undefined && <Empty icon="console" title="Use the console to read this type" />}
      {text !== undefined && <Text key={text} target={target} type={type!} page={page!} onSaved={loaded.reload} />}
      {rows && <Rows type={type!} rows={rows} ask={ask} />}
      {points && points.length > 0 && <Series points={points} length={length} />}
      {facts && <Facts of={facts.map(([name, value]) => [name, show(value)])} />}
      {(trail.length > 0 || next !== undefined) && (
        <div class="row end">
          <small>Page {trail.length + 1}</small>
          <Button disabled={trail.length === 0} onClick={() => setTrail(trail.slice(0, -1))}>
            Previous
          </Button>
          <Button disabled={next === undefined} onClick={() => setTrail([...trail, next!])}>
            Next
          </Button>
        </div>
      )}
    </>
  );
  return (
    <>
      <header class="row">
        <h2>{showKey(target.key)}</h2>
        <IconButton icon="refresh" label="Refresh" onClick={loaded.reload} />
        {exists && !isReadOnly && (
          <>
            <IconButton icon="edit" label="Rename" onClick={() => ask({ what: 'rename' })} />
            <IconButton icon="remove" label="Delete" onClick={() => ask({ what: 'delete' })} />
          </>
        )}
        <IconButton icon="close" label="Close" onClick={() => go({ key: undefined })} />
      </header>
      {exists && <Summary page={page} type={type} ask={ask} />}
      <WhenLoaded from={loaded}>
        {(data) => (exists ? body(data) : <Empty icon="clock" title="This key has expired or been deleted" />)}
      </WhenLoaded>
      {asking?.what === 'rename' && <Rename {...dialog} onChanged={(name) => onReplaced(target.key, name)} />}
      {asking?.what === 'delete' && <DeleteKey {...dialog} onChanged={() => onReplaced(target.key)} />}
      {asking?.what === 'ttl' && page && <EditTtl {...dialog} ttlMs={page.ttlMs} />}
      {asking?.what === 'add' && type && <EditElement {...dialog} type={type} />}
      {asking?.what === 'edit' && asking.row.fields && <Message row={asking.row} onClose={dialog.onClose} />}
      {asking?.what === 'edit' && type && !asking.row.fields && (
        <EditElement {...dialog} type={type} row={asking.row} />
      )}
      {asking?.what === 'remove' && type && <RemoveElement {...dialog} type={type} row={asking.row} />}
    </>
  );
}
