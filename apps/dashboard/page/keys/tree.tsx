/** The keys that have been scanned so far, in folders by the parts of their names between colons. */
import { useMemo, useState } from 'preact/hooks';
import type { Bytes } from '../../src/api/procedure.ts';
import { patternOfPrefix } from '../bytes.ts';
import { formatCount } from '../format.ts';
import { Icon, IconButton } from '../parts/icons.tsx';
import { go } from '../route.ts';
import { showKey, TypeBadge } from './types.tsx';

export type TypeByKey = ReadonlyMap<Bytes, string>;

interface Props {
  readonly keys: TypeByKey;
  readonly isWhole: boolean;
  readonly selected: Bytes | undefined;
}

const ROWS_AT_FIRST = 100;
const DEEPEST_FOLDER = 12;
const collator = new Intl.Collator('en', { numeric: true });

/** A folder that would hold one key is shown as that key. */
function entriesOf(names: readonly Bytes[], prefix: Bytes, depth: number): { path: Bytes; names?: Bytes[] }[] {
  const folders = new Map<Bytes, Bytes[]>();
  const leaves: Bytes[] = [];
  for (const name of names) {
    const end = depth < DEEPEST_FOLDER ? name.indexOf(':', prefix.length) + 1 : 0;
    const path = name.slice(0, end);
    if (end === 0) leaves.push(name);
    else if (folders.has(path)) folders.get(path)!.push(name);
    else folders.set(path, [name]);
  }
  const groups = [...folders].sort(([a], [b]) => collator.compare(a, b));
  const singles = groups.flatMap(([, inside]) => (inside.length === 1 ? inside : []));
  return [
    ...groups.flatMap(([path, inside]) => (inside.length > 1 ? { path, names: inside } : [])),
    ...[...leaves, ...singles].sort(collator.compare).map((path) => ({ path })),
  ];
}

function Branch({ names, prefix, depth, ...props }: Props & { names: readonly Bytes[]; prefix: Bytes; depth: number }) {
  const entries = useMemo(() => entriesOf(names, prefix, depth), [names]);
  const [choices, setChoices] = useState<ReadonlyMap<Bytes, boolean>>(new Map());
  const [limit, setLimit] = useState(ROWS_AT_FIRST);
  const indent = { paddingLeft: `${10 + 16 * depth}px` };
  const entry = ({ path, names: inside }: (typeof entries)[number]) => {
    const label = <span class="name">{showKey(path.slice(prefix.length) || path)}</span>;
    if (inside === undefined) {
      return (
        <li key={`key ${path}`}>
          <button
            type="button"
            class="entry leaf"
            style={indent}
            aria-current={path === props.selected}
            onClick={() => go({ key: path })}
          >
            {label}
            <TypeBadge type={props.keys.get(path)!} />
          </button>
        </li>
      );
    }
    const isOpen = choices.get(path) ?? (entries.length === 1 || Boolean(props.selected?.startsWith(path)));
    const toggle = () => setChoices(new Map(choices).set(path, !isOpen));
    return (
      <li key={path}>
        <div class="folder">
          <button type="button" class="entry" style={indent} aria-expanded={isOpen} onClick={toggle}>
            <Icon name="chevron" />
            {label}
            <small>{formatCount(inside.length) + (props.isWhole ? '' : '+')}</small>
          </button>
          <IconButton
            icon="search"
            label={`Scan only ${showKey(path)}`}
            onClick={() => go({ pattern: patternOfPrefix(path) })}
          />
        </div>
        {isOpen && <Branch {...props} names={inside} prefix={path} depth={depth + 1} />}
      </li>
    );
  };
  return (
    <ul>
      {entries.slice(0, limit).map(entry)}
      {entries.length > limit && (
        <li>
          <button type="button" class="entry leaf muted" style={indent} onClick={() => setLimit(3 * limit)}>
            <span class="name">{formatCount(entries.length - limit)} more…</span>
          </button>
        </li>
      )}
    </ul>
  );
}

function moveFocus(event: KeyboardEvent): void {
  const entries = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>('.entry')];
  const focused = event.target as HTMLElement;
  if (!event.key.startsWith('Arrow')) return;
  event.preventDefault();
  if (event.key === 'ArrowDown') entries[entries.indexOf(focused) + 1]?.focus();
  else if (event.key === 'ArrowUp') entries[entries.indexOf(focused) - 1]?.focus();
  else if (focused.ariaExpanded === String(event.key === 'ArrowLeft')) focused.click();
}

export function KeyTree(props: Props) {
  const { keys, selected } = props;
  const names = useMemo(() => [...keys.keys()], [keys]);
  const root = useMemo(() => <Branch {...props} names={names} prefix="" depth={0} />, [keys, selected]);
  return (
    <nav class="key-tree" aria-label="Tree of keys" onKeyDown={moveFocus}>
      {root}
    </nav>
  );
}
