import { useEffect, useState } from 'preact/hooks';
import { plural } from '../format.ts';
import { useAction, useCurrent } from '../hooks.ts';
import { Button } from '../parts/controls.tsx';
import { IconButton } from '../parts/icons.tsx';
import { Empty, Loading, Problems } from '../parts/states.tsx';
import { go } from '../route.ts';
import { DeleteMatching, Export, Import } from './bulk.tsx';
import { NewKey } from './forms.tsx';
import { type Cursor, SelectionBar, stepsOf, useSelection } from './selection.tsx';
import { KeyTree, type TypeByKey } from './tree.tsx';
import { Value } from './value.tsx';

interface Listing {
  readonly keys: TypeByKey;
  readonly cursor?: Cursor;
  readonly problems: readonly string[];
}

const PAGE_KEYS = 1000;
const NOTHING: Listing = { keys: new Map(), problems: [] };
const DIALOGS = { Export, Import, 'Delete matching': DeleteMatching, 'New key': NewKey };

export function Keys() {
  const { call, route, isReadOnly } = useCurrent();
  const selection = useSelection();
  const subject = JSON.stringify(selection);
  const { db, node } = selection;
  const [listing, setListing] = useState<Listing>();
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const [round, setRound] = useState(0);
  const scanning = useAction();

  const scan = (from: Listing) =>
    scanning.run(async (signal) => {
      let { keys, problems } = from;
      for await (const step of stepsOf((cursor) => call('listKeys', { ...selection, cursor }), signal, from.cursor)) {
        keys = new Map([...keys, ...step.rows.map(({ key, type }) => [key, type] as const)]);
        problems = [...new Set([...problems, ...step.problems])];
        setListing({ keys, problems, cursor: step.cursor });
        if (keys.size >= from.keys.size + PAGE_KEYS) return;
      }
    });
  const refresh = () => void scan(NOTHING);
  useEffect(() => {
    setListing(undefined);
    refresh();
  }, [subject]);

  /** Keeps the list in step with a rename or a deletion, without scanning again. */
  const replaceKey = (old: string, name?: string) => {
    const keys = new Map(listing?.keys);
    if (name !== undefined && keys.has(old)) keys.set(name, keys.get(old)!);
    keys.delete(old);
    setListing(listing && { ...listing, keys });
    go({ key: name });
  };
  const afterChanges = () => {
    refresh();
    setRound(round + 1);
  };
  const OpenDialog = dialog && DIALOGS[dialog];
  const titles = (isReadOnly ? ['Export'] : Object.keys(DIALOGS)) as (keyof typeof DIALOGS)[];
  const isWhole = listing !== undefined && listing.cursor === undefined;
  const isFiltered = selection.pattern !== '*' || selection.type !== undefined;
  return (
    <>
      <div class="row">
        <SelectionBar onSameSearch={refresh} />
        <span class="spacer" />
        {titles.map((title) => (
          <Button key={title} kind={title === 'New key' ? 'primary' : undefined} onClick={() => setDialog(title)}>
            {title}
          </Button>
        ))}
      </div>
      <Problems of={[scanning.error, ...(listing?.problems ?? [])]} />
      <div class={route.key === undefined ? 'browser' : 'browser with-key'}>
        <section class="card key-list" aria-label="Keys">
          {listing && listing.keys.size > 0 && <KeyTree keys={listing.keys} isWhole={isWhole} selected={route.key} />}
          {!listing?.keys.size && scanning.isBusy && <Loading />}
          {isWhole && listing.keys.size === 0 && listing.problems.length === 0 && (
            <Empty icon="search" title={isFiltered ? 'No key matches' : 'This database is empty'}>
              {isFiltered && <p>A pattern must match the whole name. Put * around a word to find it anywhere.</p>}
            </Empty>
          )}
          <footer class="row">
            <small>
              {plural(listing?.keys.size ?? 0, 'key')}
              {!isWhole && ' so far'}
            </small>
            <span class="spacer" />
            {scanning.isBusy && <Button onClick={scanning.stop}>Stop</Button>}
            {!scanning.isBusy && listing?.cursor && <Button onClick={() => scan(listing)}>Scan more</Button>}
            <IconButton icon="refresh" label="Scan again" onClick={refresh} />
          </footer>
        </section>
        <section class="card value" aria-label="Key">
          {route.key === undefined ? (
            <Empty icon="keys" title="Choose a key">
              <p>
                <kbd>/</kbd> searches, and the arrow keys move through the tree.
              </p>
            </Empty>
          ) : (
            <Value
              key={[round, db, node, route.key].join()}
              target={{ db, node, key: route.key }}
              onReplaced={replaceKey}
            />
          )}
        </section>
      </div>
      {OpenDialog && (
        <OpenDialog key={subject} selection={selection} onChanged={afterChanges} onClose={() => setDialog(undefined)} />
      )}
    </>
  );
}
