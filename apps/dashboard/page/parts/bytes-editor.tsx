import { useMemo, useState } from 'preact/hooks';
import type { Bytes } from '../../src/api/procedure.ts';
import { fromHex, fromText, layOutJson, show, toHex, toText } from '../bytes.ts';
import { Segments } from './controls.tsx';

type View = 'Text' | 'JSON' | 'Hex';

interface Props {
  readonly label: string;
  readonly initial: Bytes;
  readonly rows: number;
  /** Hears undefined while the draft is not valid. Without it, nothing can be edited. */
  readonly onChange?: ((bytes: Bytes | undefined) => void) | undefined;
}

const INVALID: Readonly<Record<View, string>> = {
  Text: '',
  JSON: 'This is not valid JSON yet.',
  Hex: 'Write two hex digits for each byte.',
};

function draftOf(bytes: Bytes, view: View): string | undefined {
  if (view === 'Hex') return toHex(bytes);
  const text = toText(bytes);
  return view === 'Text' || text === undefined ? text : layOutJson(text, 'indented');
}

function firstView(bytes: Bytes): View {
  if (/^\s*[{[]/.test(bytes) && draftOf(bytes, 'JSON') !== undefined) return 'JSON';
  const sample = bytes.slice(0, 1024);
  const escapeCount = show(sample).split('\\x').length - 1;
  return escapeCount > sample.length / 8 ? 'Hex' : 'Text';
}

/** Changing the view never changes the bytes: only typing does. */
export function BytesEditor({ label, initial, rows, onChange }: Props) {
  const [view, setView] = useState(() => firstView(initial));
  const [edit, setEdit] = useState<{ bytes: Bytes; draft?: string; isInvalid?: boolean }>({ bytes: initial });
  const draft = useMemo(() => edit.draft ?? draftOf(edit.bytes, view), [edit, view]);
  const shown = useMemo(() => draft ?? show(edit.bytes, true), [draft, edit]);
  const bytesOf = (text: string): Bytes | undefined => {
    if (view !== 'JSON') return view === 'Hex' ? fromHex(text) : fromText(text);
    const compact = layOutJson(text, 'compact');
    return compact && fromText(initial.includes('\n') ? text : compact);
  };
  const type = (text: string) => {
    const bytes = bytesOf(text);
    setEdit({ bytes: bytes ?? edit.bytes, draft: text, isInvalid: bytes === undefined });
    onChange?.(bytes);
  };
  const changeView = (next: View) => {
    setView(next);
    setEdit({ bytes: edit.bytes });
    onChange?.(edit.bytes);
  };
  // With a single row it is a name, which Enter confirms.
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' || event.isComposing || (rows > 1 && !event.ctrlKey && !event.metaKey)) return;
    event.preventDefault();
    (event.currentTarget as HTMLTextAreaElement).form?.requestSubmit();
  };
  const views: View[] = rows > 1 ? ['Text', 'JSON', 'Hex'] : ['Text', 'Hex'];
  const lockedNote = view === 'JSON' ? 'This is not JSON.' : 'Some bytes are shown as escapes. Edit it as hex.';
  return (
    <div class={rows > 1 ? 'editor' : 'editor line'}>
      <div class="row">
        <span>{label}</span>
        <span class="spacer" />
        <Segments
          label={`View of ${label}`}
          value={view}
          options={views.map((one) => [one, one])}
          onChange={changeView}
        />
      </div>
      <textarea
        aria-label={label}
        aria-invalid={edit.isInvalid}
        rows={rows}
        spellcheck={false}
        readOnly={onChange === undefined || draft === undefined}
        value={shown}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {edit.isInvalid && <small class="bad">{INVALID[view]}</small>}
      {draft === undefined && onChange !== undefined && <small>{lockedNote}</small>}
    </div>
  );
}
