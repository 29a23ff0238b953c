/** The dialogs that work on all matching keys. Closing one stops its work. */
import { useEffect, useState } from 'preact/hooks';
import type { Step } from '../../src/keys/sweeps.ts';
import { type Input, linesOf } from '../api.ts';
import { show } from '../bytes.ts';
import { formatCount, plural, sum } from '../format.ts';
import { useAction, useCurrent } from '../hooks.ts';
import { Check } from '../parts/controls.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Problems } from '../parts/states.tsx';
import { type Cursor, type Selection, stepsOf } from './selection.tsx';
import { TypeBadge } from './types.tsx';

export interface BulkProps {
  readonly selection: Selection;
  onChanged(): void;
  onClose(): void;
}

type ExportedKey = Input<'importKeys'>['keys'][number];

const BATCH_KEYS = 200;
const BATCH_CHARACTERS = 2 ** 20;

/** Runs a sweep, and keeps count of the keys that it has gone through. */
function useTally() {
  const [tally, setTally] = useState<{ count: number; problems: string[]; isDone: boolean }>();
  const run = async <Row,>(
    takeStep: (cursor: Cursor) => Promise<Step<Row>>,
    signal: AbortSignal,
    countOf: (rows: Row[]) => number,
  ) => {
    let count = 0;
    let problems: string[] = [];
    for await (const step of stepsOf(takeStep, signal)) {
      count += countOf(step.rows);
      problems = [...new Set([...problems, ...step.problems])];
      setTally({ count, problems, isDone: step.cursor === undefined });
    }
  };
  return [tally, run] as const;
}

function Matching({ selection: { pattern, type, db } }: { selection: Selection }) {
  return (
    <p>
      Keys in database {db} that match <code>{show(pattern)}</code> {type && <TypeBadge type={type} />}
    </p>
  );
}

export function DeleteMatching({ selection, onChanged, onClose }: BulkProps) {
  const { call } = useCurrent();
  const counting = useAction();
  const [found, count] = useTally();
  const [deleted, remove] = useTally();
  useEffect(
    () => void counting.run((signal) => count((cursor) => call('countKeys', { ...selection, cursor }), signal, sum)),
    [],
  );
  const confirm = async (signal: AbortSignal) => {
    await remove((cursor) => call('deleteKeys', { ...selection, cursor }), signal, sum).finally(onChanged);
    return 'stay';
  };
  const matches = plural(found?.count ?? 0, 'key');
  return (
    <Dialog
      title="Delete matching keys?"
      verb={deleted?.isDone ? undefined : `Delete ${found?.isDone ? matches : ''}`}
      isDangerous
      isReady={Boolean(found?.isDone && found.count > 0)}
      onConfirm={confirm}
      onClose={onClose}
    >
      <Matching selection={selection} />
      <p class="figure" role="status">
        {deleted ? `${plural(deleted.count, 'key')} deleted` : found?.isDone ? matches : `Counting… ${matches}`}
      </p>
      {deleted?.isDone === false && <progress max={found!.count} value={deleted.count} aria-label="Deleted" />}
      {!deleted && <p class="muted">This cannot be undone. Matching keys that are made meanwhile may go too.</p>}
      <Problems of={[counting.error, ...((deleted ?? found)?.problems ?? [])]} />
    </Dialog>
  );
}

export function Export({ selection, onClose }: BulkProps) {
  const { call } = useCurrent();
  const [tally, sweep] = useTally();
  const download = async (signal: AbortSignal) => {
    const parts: Blob[] = [];
    const keep = (keys: ExportedKey[]) => {
      parts.push(new Blob(keys.map((key) => `${JSON.stringify(key)}\n`)));
      return keys.length;
    };
    await sweep((cursor) => call('exportKeys', { ...selection, cursor }), signal, keep);
    const href = URL.createObjectURL(new Blob(parts));
    Object.assign(document.createElement('a'), { href, download: 'keys.jsonl' }).click();
    URL.revokeObjectURL(href);
    return 'stay';
  };
  return (
    <Dialog title="Export" verb={tally?.isDone ? undefined : 'Export'} onConfirm={download} onClose={onClose}>
      <Matching selection={selection} />
      <p class="muted">The file holds each key's exact value and the time when it expires.</p>
      {tally && (
        <p class="figure" role="status">
          {plural(tally.count, 'key')} {tally.isDone ? 'exported' : 'so far'}
        </p>
      )}
      <Problems of={tally?.problems ?? []} />
    </Dialog>
  );
}

function parseExportedKey(line: string, lineNumber: number): ExportedKey {
  try {
    const { key, expiresAt, dump } = JSON.parse(line);
    if (typeof key === 'string' && typeof dump === 'string') return { key, expiresAt, dump };
  } catch {}
  throw new Error(`Line ${lineNumber} is not a key that the dashboard exported.`);
}

async function* batchesOf(file: File): AsyncGenerator<ExportedKey[]> {
  let batch: ExportedKey[] = [];
  let size = 0;
  let lineNumber = 0;
  for await (const line of linesOf(file.stream())) {
    lineNumber++;
    if (line.trim() === '') continue;
    size += line.length;
    if (batch.push(parseExportedKey(line, lineNumber)) < BATCH_KEYS && size < BATCH_CHARACTERS) continue;
    yield batch;
    batch = [];
    size = 0;
  }
  yield batch;
}

export function Import({ selection: { db, node }, onChanged, onClose }: BulkProps) {
  const { call } = useCurrent();
  const [file, setFile] = useState<File>();
  const [replace, setReplace] = useState(false);
  const [tally, setTally] = useState<{ imported: number; existing: number; expired: number; problems: string[] }>();
  const [isDone, setIsDone] = useState(false);
  const upload = async (signal: AbortSignal) => {
    const sofar = { imported: 0, existing: 0, expired: 0, problems: [] as string[] };
    for await (const keys of batchesOf(file!)) {
      signal.throwIfAborted();
      const { rows, problems } = await call('importKeys', { db, node, keys, replace });
      for (const outcome of rows) sofar[outcome]++;
      sofar.problems = [...new Set([...sofar.problems, ...problems])];
      setTally({ ...sofar });
    }
    setIsDone(true);
    return 'stay';
  };
  return (
    <Dialog
      title={`Import into database ${db}`}
      verb={isDone ? undefined : 'Import'}
      isReady={file !== undefined}
      onConfirm={(signal) => upload(signal).finally(onChanged)}
      onClose={onClose}
    >
      <input type="file" aria-label="Exported file" onChange={(event) => setFile(event.currentTarget.files?.[0])} />
      <Check label="Replace keys that exist" value={replace} onChange={setReplace} />
      {tally && (
        <div role="status">
          <p class="figure">{plural(tally.imported, 'key')} imported</p>
          <small>
            Skipped: {formatCount(tally.existing)} that exist, {formatCount(tally.expired)} that have expired
          </small>
        </div>
      )}
      <Problems of={tally?.problems ?? []} />
    </Dialog>
  );
}
