/** Which keys the user is looking at, and how to go through them. */
import { useEffect, useState } from 'preact/hooks';
import type { Step } from '../../src/keys/sweeps.ts';
import type { Input } from '../api.ts';
import { fromText, show } from '../bytes.ts';
import { useCurrent } from '../hooks.ts';
import { nodeOptions, Search, Select } from '../parts/controls.tsx';
import { go } from '../route.ts';
import { pickNode } from '../topology/health.ts';
import { KEY_TYPES } from './types.tsx';

export type Selection = Omit<Input<'listKeys'>, 'cursor'>;
export type Cursor = Step<unknown>['cursor'];

const USUAL_DATABASES = Array.from({ length: 16 }, (_, db) => db);

export function useSelection(): Selection {
  const { site, route } = useCurrent();
  return { db: Number(route.db ?? site.db), node: route.node, pattern: route.pattern || '*', type: route.type };
}

/** Takes steps until there are none left, or until `signal` stops it. */
export async function* stepsOf<Row>(
  takeStep: (cursor: Cursor) => Promise<Step<Row>>,
  signal: AbortSignal,
  from?: Cursor,
): AsyncGenerator<Step<Row>> {
  let cursor = from;
  do {
    const step = await takeStep(cursor);
    signal.throwIfAborted();
    yield step;
    cursor = step.cursor;
  } while (cursor !== undefined);
}

export function SelectionBar({ onSameSearch }: { onSameSearch(): void }) {
  const { site } = useCurrent();
  const { db, node, pattern, type } = useSelection();
  const shown = pattern === '*' ? '' : show(pattern);
  const [text, setText] = useState(shown);
  useEffect(() => setText(shown), [shown]);
  // Also on leaving the field: the buttons beside it must act on the pattern that the user sees.
  const apply = () => go({ pattern: fromText(text) || undefined });
  const server = pickNode(site, node);
  const servers = site.nodes.filter(({ role }) => role !== 'sentinel');
  const databases = [...new Set([...USUAL_DATABASES, ...server.databases, db])];
  const titleOf = (number: number) => `db ${number}${server.databases.includes(number) ? ' •' : ''}`;
  return (
    <>
      <Search
        label="Pattern"
        placeholder="Pattern, such as user:*"
        value={text}
        onInput={setText}
        onSubmit={text === shown ? onSameSearch : apply}
        onBlur={() => text !== shown && apply()}
      />
      <Select
        label="Type"
        value={type}
        options={[[undefined, 'All types'], ...KEY_TYPES.map(({ id, title }) => [id, title] as const)]}
        onChange={(chosen) => go({ type: chosen })}
      />
      {site.kind !== 'cluster' && (
        <Select
          label="Database"
          value={db}
          options={databases.map((number) => [number, titleOf(number)])}
          onChange={(chosen) => go({ db: String(chosen), key: undefined })}
        />
      )}
      {site.kind !== 'cluster' && servers.length > 1 && (
        <Select
          label="Node"
          value={server.address}
          options={nodeOptions(servers)}
          onChange={(one) => go({ node: one })}
        />
      )}
    </>
  );
}
