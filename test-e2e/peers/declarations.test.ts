import { expect, test } from 'vitest';
import { launchForFile } from '../support/index.ts';
import { type ArgumentTree, type Declaration, fetchDeclarations } from './declarations.ts';

async function declarationsOf(implementation: 'cinnabar' | 'redis') {
  return fetchDeclarations(await (await launchForFile({ implementation })).connect({ protocol: 3 }));
}

const ours = await declarationsOf('cinnabar');
const theirs = await declarationsOf('redis');
const shared = [...ours.keys()].filter((name) => theirs.has(name));

/** Options that Redis gained after 8.2 and that we do not have, by command. */
const NEWER_OPTIONS: Record<string, string[]> = {
  set: ['IFDEQ', 'IFDNE'],
  delex: ['IFDEQ', 'IFDNE'],
  xadd: ['IDMPAUTO', 'IDMP'],
  xreadgroup: ['CLAIM'],
  zinter: ['COUNT'],
  zinterstore: ['COUNT'],
  zunion: ['COUNT'],
  zunionstore: ['COUNT'],
};

/** The grammar as one line, with each value's type. The names of arguments are each server's own wording. */
function grammar(trees: ArgumentTree[], without: string[], separator = ' '): string {
  const parts = trees.map(({ type, token = '', flags = [], arguments: children }) => {
    const inner = children && grammar(children, without, type === 'oneof' ? ' | ' : ' ');
    if (without.includes(token) || inner === '') return '';
    const value = inner ? `(${inner})` : type === 'pure-token' ? '' : `<${type}>`;
    const repeated = flags.includes('multiple_token') ? ' (both)...' : flags.includes('multiple') ? '...' : '';
    const text = `${token} ${value}`.trim() + repeated;
    return flags.includes('optional') ? `[${text}]` : text;
  });
  return parts.filter(Boolean).join(separator);
}

const FACETS: Record<string, (declaration: Declaration) => unknown> = {
  'group and arity': ({ group, arity }) => `${group} ${arity}`,
  flags: ({ flags }) => flags.toSorted().join(' '),
  'ACL categories': ({ categories }) => categories.toSorted().join(' '),
  'key positions': ({ keyPositions }) => keyPositions.join(' '),
  'key specs': ({ keySpecs }) => keySpecs.map(({ notes: _, ...spec }) => JSON.stringify(spec)).join(' '),
  tips: ({ tips }) => tips.toSorted().join(' '),
  arguments: ({ name, arguments: trees }) => grammar(trees, NEWER_OPTIONS[name] ?? []),
};

test.each(Object.entries(FACETS))('every command that both servers have agrees in its %s', (_name, facet) => {
  const differing = shared.filter((name) => facet(ours.get(name)!) !== facet(theirs.get(name)!));
  const describe = (all: typeof ours) => Object.fromEntries(differing.map((name) => [name, facet(all.get(name)!)]));
  expect(shared).toContain('set');
  expect(describe(ours)).toEqual(describe(theirs));
});
