/** The dialogs that change one key. */
import { useState } from 'preact/hooks';
import type { Bytes } from '../../src/api/procedure.ts';
import type { Row } from '../../src/keys/values.ts';
import type { Input } from '../api.ts';
import { fromText } from '../bytes.ts';
import { formatSize } from '../format.ts';
import { useCurrent } from '../hooks.ts';
import { BytesEditor } from '../parts/bytes-editor.tsx';
import { Field, Select, TextInput } from '../parts/controls.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { go } from '../route.ts';
import type { BulkProps } from './bulk.tsx';
import { KEY_TYPES, type KeyType, showKey } from './types.tsx';

export type Target = Input<'deleteKey'>;

interface Props {
  readonly target: Target;
  onChanged(): void;
  onClose(): void;
}

/** A part is undefined while what is typed for it is not valid. */
interface Draft {
  readonly name: Bytes | undefined;
  readonly value: Bytes | undefined;
}

function elementOf({ id }: KeyType, { name, value }: Draft) {
  return name === undefined || value === undefined ? undefined : { type: id, name, value };
}

function ElementFields({ type, draft, onChange }: { type: KeyType; draft: Draft; onChange?: (draft: Draft) => void }) {
  const field = (part: keyof Draft, isNumber: boolean, rows: number) => {
    const label = type[part];
    const change = onChange && ((bytes: Bytes | undefined) => onChange({ ...draft, [part]: bytes }));
    if (label === undefined) return null;
    if (!isNumber) return <BytesEditor label={label} initial={draft[part] ?? ''} rows={rows} onChange={change} />;
    return (
      <Field label={label}>
        <TextInput
          label={label}
          value={draft[part] ?? ''}
          onInput={(text) => change?.(fromText(text.replace(/[^!-~]/g, '')))}
        />
      </Field>
    );
  };
  const isSeries = type.id === 'TSDB-TYPE';
  return (
    <>
      {field('name', isSeries, type.name === 'Member' ? 3 : 1)}
      {field('value', isSeries || type.id === 'zset', 8)}
    </>
  );
}

export function NewKey({ selection: { db, node }, onChanged, onClose }: BulkProps) {
  const { call } = useCurrent();
  const [key, setKey] = useState<Bytes | undefined>('');
  const [type, setType] = useState(KEY_TYPES[0]!);
  const [draft, setDraft] = useState<Draft>({ name: '', value: '' });
  const element = elementOf(type, draft);
  const create = async () => {
    await call('createKey', { db, node, key: key!, element: element! });
    go({ key });
    onChanged();
  };
  return (
    <Dialog title="New key" verb="Create" isReady={Boolean(key && element)} onConfirm={create} onClose={onClose}>
      <BytesEditor label="Name" initial="" rows={1} onChange={setKey} />
      <Field label="Type">
        <Select label="Type" value={type} options={KEY_TYPES.map((one) => [one, one.title])} onChange={setType} />
      </Field>
      <ElementFields key={type.id} type={type} draft={draft} onChange={setDraft} />
    </Dialog>
  );
}

export function EditElement({ target, type, row, onChanged, onClose }: Props & { type: KeyType; row?: Row }) {
  const { call, isReadOnly } = useCurrent();
  const [draft, setDraft] = useState<Draft>({ name: row?.name ?? '', value: row?.value ?? '' });
  const element = elementOf(type, draft);
  const isCut = (row?.size ?? 0) > (row?.value?.length ?? 0);
  const canEdit = !isCut && !isReadOnly;
  const save = async () => {
    if (row?.digest === undefined) await call('putElement', { ...target, element: element!, replaces: row?.name });
    else
      await call('changeListElement', { ...target, index: Number(row.name), digest: row.digest, value: draft.value });
    onChanged();
  };
  return (
    <Dialog
      title={`${row === undefined ? 'Add' : canEdit ? 'Edit' : 'View'} ${type.unit}`}
      verb={canEdit ? 'Save' : undefined}
      isReady={element !== undefined}
      onConfirm={save}
      onClose={onClose}
    >
      <ElementFields type={type} draft={draft} onChange={canEdit ? setDraft : undefined} />
      {isCut && <small>This is the start of {formatSize(row!.size!)}, which is too long to edit here.</small>}
    </Dialog>
  );
}

export function RemoveElement({
  target,
  type,
  row: { name, digest },
  onChanged,
  onClose,
}: Props & { type: KeyType; row: Row }) {
  const { call } = useCurrent();
  const remove = () =>
    digest === undefined
      ? call('removeElement', { ...target, type: type.id as Input<'removeElement'>['type'], name })
      : call('changeListElement', { ...target, index: Number(name), digest });
  return (
    <Dialog
      title={`Remove this ${type.unit}?`}
      verb="Remove"
      isDangerous
      onConfirm={() => remove().then(onChanged)}
      onClose={onClose}
    >
      <code>{showKey(name)}</code>
    </Dialog>
  );
}

export function Rename({ target, onChanged, onClose }: Omit<Props, 'onChanged'> & { onChanged(name: Bytes): void }) {
  const { call } = useCurrent();
  const [name, setName] = useState<Bytes | undefined>(target.key);
  const rename = () => call('renameKey', { ...target, name: name! }).then(() => onChanged(name!));
  return (
    <Dialog
      title="Rename"
      verb="Rename"
      isReady={Boolean(name) && name !== target.key}
      onConfirm={rename}
      onClose={onClose}
    >
      <BytesEditor label="Name" initial={target.key} rows={1} onChange={setName} />
    </Dialog>
  );
}

export function EditTtl({ target, ttlMs, onChanged, onClose }: Props & { ttlMs: number }) {
  const { call } = useCurrent();
  const [text, setText] = useState(ttlMs < 0 ? '' : String(Math.ceil(ttlMs / 1000)));
  const save = () => call('setTtl', { ...target, seconds: text === '' ? null : Number(text) }).then(onChanged);
  return (
    <Dialog title="Time to live" verb="Save" isReady={/^([1-9]\d*)?$/.test(text)} onConfirm={save} onClose={onClose}>
      <Field label="Seconds from now">
        <TextInput
          label="Seconds"
          placeholder="Leave it empty to keep the key for ever"
          value={text}
          onInput={setText}
        />
      </Field>
    </Dialog>
  );
}

export function DeleteKey({ target, onChanged, onClose }: Props) {
  const { call } = useCurrent();
  return (
    <Dialog
      title="Delete this key?"
      verb="Delete"
      isDangerous
      onConfirm={() => call('deleteKey', target).then(onChanged)}
      onClose={onClose}
    >
      <code>{showKey(target.key)}</code>
    </Dialog>
  );
}
