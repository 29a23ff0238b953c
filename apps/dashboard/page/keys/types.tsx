import type { Bytes } from '../../src/api/procedure.ts';
import type { Element } from '../../src/keys/editing.ts';
import type { Scope } from '../../src/keys/keyspace.ts';
import { show } from '../bytes.ts';
import { useCurrent } from '../hooks.ts';
import { linkTo } from '../route.ts';
import { colourAt } from '../theme.ts';

export interface KeyType {
  readonly id: Element['type'];
  readonly title: string;
  /** What its length counts. */
  readonly unit?: string;
  /** What the two parts of an element are called, if it has them. */
  readonly name?: string;
  readonly value?: string;
}

export const KEY_TYPES: readonly KeyType[] = [
  { id: 'string', title: 'String', value: 'Value' },
  { id: 'hash', title: 'Hash', unit: 'field', name: 'Field', value: 'Value' },
  { id: 'list', title: 'List', unit: 'element', value: 'Value' },
  { id: 'set', title: 'Set', unit: 'member', name: 'Member' },
  { id: 'zset', title: 'Sorted set', unit: 'member', name: 'Member', value: 'Score' },
  { id: 'stream', title: 'Stream', unit: 'message', name: 'Field', value: 'Value' },
  { id: 'ReJSON-RL', title: 'JSON', value: 'Document' },
  { id: 'TSDB-TYPE', title: 'Time series', unit: 'sample', name: 'Time in ms (empty for now)', value: 'Number' },
  { id: 'MBbloom--', title: 'Bloom', unit: 'item', name: 'Item' },
  { id: 'MBbloomCF', title: 'Cuckoo', unit: 'item', name: 'Item' },
];

export function TypeBadge({ type }: { type: string }) {
  const at = KEY_TYPES.findIndex(({ id }) => id === type);
  return (
    <span class="badge" style={{ '--hue': at < 0 ? undefined : colourAt(at) }}>
      {KEY_TYPES[at]?.title ?? type}
    </span>
  );
}

export const showKey = (key: Bytes): string => show(key.slice(0, 1024)) || '(empty name)';

export function KeyLink({ name, scope }: { name: Bytes; scope: Scope }) {
  const { site } = useCurrent().route;
  return (
    <a href={linkTo({ site, view: 'keys', db: String(scope.db), node: scope.node, key: name })}>{showKey(name)}</a>
  );
}
