import { parseInfo } from '@cinnabar/resp';
import * as v from 'valibot';
import { chosenNodes, gather, someNodes } from './nodes.ts';
import { type Bytes, bytes, change, count, pairsOf, query } from './procedure.ts';
import { HIDDEN, hidePasswords, isSecretSetting } from './secrets.ts';

type SlowEntry = [id: number, time: number, microseconds: number, words: Bytes[], client?: string, name?: Bytes];

const SLOW_ENTRIES = 128;
const oneNode = { node: v.string() };

export const readHistory = query({ tier: v.picklist(['seconds', 'minutes']), after: count }, (site, { tier, after }) =>
  site.history.samples[tier].filter(({ time }) => time > after),
);

export const readInfo = query(oneNode, async (site, { node }) => {
  const text = String(await site.connections.call(site.node(node).address, 'INFO'));
  return text
    .split(/^# /m)
    .slice(1)
    .map((section) => ({ title: section.split(/\s/, 1)[0]!, fields: parseInfo(section) }));
});

export const readCommandStats = query(someNodes, async (site, { node }) => {
  const { rows, problems } = await gather(chosenNodes(site, node), async (address) =>
    Object.entries(await site.connections.info(address, 'commandstats')),
  );
  const totals = new Map<string, { name: string; calls: number; microseconds: number; failures: number }>();
  for (const [field, text] of rows) {
    const name = field.replace('cmdstat_', '').replace('|', ' ');
    const figure = (key: string) => Number(new RegExp(`\\b${key}=(\\d+)`).exec(text!)?.[1] ?? 0);
    const total = totals.get(name) ?? { name, calls: 0, microseconds: 0, failures: 0 };
    total.calls += figure('calls');
    total.microseconds += figure('usec');
    total.failures += figure('failed_calls') + figure('rejected_calls');
    totals.set(name, total);
  }
  return { rows: [...totals.values()], problems };
});

export const readSlowLog = query(someNodes, (site, { node }) =>
  gather(chosenNodes(site, node), async (address) => {
    const entries = (await site.connections.call(address, 'SLOWLOG', 'GET', SLOW_ENTRIES)) as SlowEntry[];
    return entries.map(([, time, microseconds, words, client = '', name = '']) => ({
      node: address,
      time: time * 1000,
      microseconds,
      words: hidePasswords(words, site.seed.connect),
      client: name || client,
    }));
  }),
);

export const readClients = query(someNodes, (site, { node }) =>
  gather(chosenNodes(site, node), async (address) => {
    const lines = String(await site.connections.call(address, 'CLIENT', 'LIST')).match(/.+/g) ?? [];
    return lines.map((line) => {
      const fields = new Map([...line.matchAll(/([^ =]+)=(\S*)/g)].map(([, name, value]) => [name, value]));
      const text = (name: string) => fields.get(name) ?? '';
      return {
        node: address,
        id: Number(text('id')),
        address: text('addr'),
        name: text('name') || text('lib-name'),
        user: text('user'),
        command: text('cmd').replace('|', ' '),
        ageSeconds: Number(text('age')),
        idleSeconds: Number(text('idle')),
        memory: Number(text('tot-mem')),
      };
    });
  }),
);

export const killClient = change({ ...oneNode, id: count }, async (site, { node, id }) => {
  await site.connections.call(site.node(node).address, 'CLIENT', 'KILL', 'ID', id);
});

export const readConfig = query(oneNode, async (site, { node }) =>
  pairsOf(await site.connections.call(site.node(node).address, 'CONFIG', 'GET', '*')).map(([name, value]) => {
    const isSecret = isSecretSetting(name);
    return { name, value: isSecret && value ? HIDDEN : (value ?? ''), isSecret };
  }),
);

export const setConfig = change({ ...someNodes, name: bytes, value: bytes }, (site, { node, name, value }) =>
  gather(chosenNodes(site, node), async (address) => {
    await site.connections.call(address, 'CONFIG', 'SET', name, value);
    return [address];
  }),
);

export const rewriteConfig = change(oneNode, async (site, { node }) => {
  await site.connections.call(site.node(node).address, 'CONFIG', 'REWRITE');
});
