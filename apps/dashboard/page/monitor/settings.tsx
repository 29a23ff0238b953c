import { useState } from 'preact/hooks';
import type { Output } from '../api.ts';
import { fromText, show, toText } from '../bytes.ts';
import { useCurrent, useLoad } from '../hooks.ts';
import { Button, Check, Search, TextInput } from '../parts/controls.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { IconButton } from '../parts/icons.tsx';
import { WhenLoaded } from '../parts/states.tsx';
import { Facts, Table } from '../parts/table.tsx';

type Setting = Output<'readConfig'>[number];

export function Info({ node }: { node: string }) {
  const { call } = useCurrent();
  const [filter, setFilter] = useState('');
  const info = useLoad(() => call('readInfo', { node }), node, 2000);
  const card = ({ title, fields }: Output<'readInfo'>[number]) => {
    const facts = Object.entries(fields)
      .filter(([name]) => `${title} ${name}`.toLowerCase().includes(filter.toLowerCase()))
      .map(([name, value = '']) => [name, show(value)] as const);
    return (
      facts.length > 0 && (
        <section key={title} class="card">
          <h2>{title}</h2>
          <Facts of={facts} />
        </section>
      )
    );
  };
  return (
    <>
      <Search label="Filter" value={filter} onInput={setFilter} />
      <WhenLoaded from={info}>{(sections) => <div class="columns">{sections.map(card)}</div>}</WhenLoaded>
    </>
  );
}

function EditSetting({ node, setting, onClose }: { node: string; setting: Setting; onClose(): void }) {
  const { site, call } = useCurrent();
  const { name, isSecret } = setting;
  const [text, setText] = useState(isSecret ? '' : (toText(setting.value) ?? ''));
  const [isForAll, setIsForAll] = useState(false);
  const apply = async () => {
    const { rows, problems } = await call('setConfig', {
      node: isForAll ? undefined : node,
      name,
      value: fromText(text),
    });
    if (problems.length > 0) throw new Error([...problems, ...rows.map((one) => `${one} took it`)].join('\n'));
  };
  return (
    <Dialog title={name} verb="Apply" onConfirm={apply} onClose={onClose}>
      <TextInput label="Value" isSecret={isSecret} value={text} onInput={setText} />
      {site.nodes.length > 1 && (
        <Check label="Apply to every master and replica" value={isForAll} onChange={setIsForAll} />
      )}
      <p class="muted">It takes effect at once, and lasts until a restart unless you save it to the file.</p>
    </Dialog>
  );
}

export function Config({ node }: { node: string }) {
  const { call, isReadOnly } = useCurrent();
  const [filter, setFilter] = useState('');
  const [editing, setEditing] = useState<Setting>();
  const [isSaving, setIsSaving] = useState(false);
  const config = useLoad(() => call('readConfig', { node }), node);
  const endEditing = () => {
    setEditing(undefined);
    config.reload();
  };
  return (
    <>
      <div class="row">
        <Search label="Filter" value={filter} onInput={setFilter} />
        <span class="spacer" />
        {!isReadOnly && <Button onClick={() => setIsSaving(true)}>Save to file</Button>}
      </div>
      <WhenLoaded from={config}>
        {(settings) => (
          <Table
            rows={settings.filter(({ name }) => name.includes(filter.toLowerCase()))}
            sortedBy="Setting"
            columns={[
              { title: 'Setting', kind: 'code', value: ({ name }) => name },
              { title: 'Value', kind: 'wide', cell: ({ value }) => show(value) },
              !isReadOnly && {
                title: '',
                kind: 'actions',
                cell: (setting) => (
                  <IconButton icon="edit" label={`Edit ${setting.name}`} onClick={() => setEditing(setting)} />
                ),
              },
            ]}
          />
        )}
      </WhenLoaded>
      {editing && <EditSetting node={node} setting={editing} onClose={endEditing} />}
      {isSaving && (
        <Dialog
          title="Save the configuration?"
          verb="Save"
          onConfirm={() => call('rewriteConfig', { node })}
          onClose={() => setIsSaving(false)}
        >
          <p>{node} rewrites its configuration file with the settings that are now in force.</p>
        </Dialog>
      )}
    </>
  );
}
