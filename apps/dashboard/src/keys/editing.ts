/** Changes to one key. An edit keeps the key's TTL, and never overwrites a key that the user has not seen. */
import { randomUUID } from 'node:crypto';
import type { Word } from '@cinnabar/resp';
import { NodeError } from '@cinnabar/topology';
import * as v from 'valibot';
import { type Bytes, bytes, change, count } from '../api/procedure.ts';
import { Refusal } from '../refusal.ts';
import { Keyspace, scopedKey } from './keyspace.ts';
import { digestOf } from './values.ts';

const element = v.object({
  type: v.picklist([
    'string',
    'hash',
    'list',
    'set',
    'zset',
    'stream',
    'ReJSON-RL',
    'TSDB-TYPE',
    'MBbloom--',
    'MBbloomCF',
  ]),
  name: bytes,
  value: bytes,
});
export type Element = v.InferOutput<typeof element>;

const REMOVALS = { hash: 'HDEL', set: 'SREM', zset: 'ZREM', stream: 'XDEL' };
const NAME_TAKEN = 'A key with that name exists.';

function additionOf(key: Bytes, { type, name, value }: Element): Word[] {
  const commands: Record<Element['type'], Word[]> = {
    string: ['SET', key, value, 'KEEPTTL'],
    hash: ['HSET', key, name, value],
    list: ['RPUSH', key, value],
    set: ['SADD', key, name],
    zset: ['ZADD', key, value, name],
    stream: ['XADD', key, '*', name, value],
    'ReJSON-RL': ['JSON.SET', key, '$', value],
    'TSDB-TYPE': ['TS.ADD', key, name || '*', value],
    'MBbloom--': ['BF.ADD', key, name],
    MBbloomCF: ['CF.ADD', key, name],
  };
  return commands[type];
}

function isRefusal(error: unknown, pattern: RegExp): boolean {
  return error instanceof NodeError && pattern.test(error.reason);
}

async function holdsValueUnder(keyspace: Keyspace, key: Bytes, { type, name }: Element): Promise<boolean> {
  if (type === 'hash') return (await keyspace.call(key, 'HEXISTS', key, name)) === 1;
  return type === 'zset' && (await keyspace.call(key, 'ZSCORE', key, name)) !== null;
}

export const createKey = change({ ...scopedKey, element }, (site, { key, element, ...scope }) => {
  const keyspace = new Keyspace(site, scope);
  return keyspace.transact(key, async () => {
    if (await keyspace.call(key, 'EXISTS', key)) throw new Refusal(NAME_TAKEN);
    return [additionOf(key, element)];
  });
});

/** Adds an element or sets its value. `replaces` names the member or field that it takes the place of. */
export const putElement = change(
  { ...scopedKey, element, replaces: v.optional(bytes) },
  async (site, { key, element, replaces, ...scope }) => {
    const keyspace = new Keyspace(site, scope);
    const { type, name, value } = element;
    // A key that has expired must not come back without its TTL.
    if ((await keyspace.call(key, 'TYPE', key)) !== type)
      throw new Refusal('The key is gone, or has another type now.');
    if (name !== replaces && (await holdsValueUnder(keyspace, key, element))) {
      throw new Refusal('That name is taken. Open it to change its value.');
    }
    const put = () => keyspace.call(key, ...additionOf(key, element));
    if (type !== 'hash') await put();
    else {
      // HSET would drop the field's own TTL, on servers that have those.
      await keyspace
        .call(key, 'HSETEX', key, 'KEEPTTL', 'FIELDS', 1, name, value)
        .catch((error: unknown) => (isRefusal(error, /unknown command|^NOPERM/) ? put() : Promise.reject(error)));
    }
    if (replaces !== undefined && replaces !== name && (type === 'hash' || type === 'set' || type === 'zset')) {
      await keyspace.call(key, REMOVALS[type], key, replaces);
    }
  },
);

export const removeElement = change(
  { ...scopedKey, type: v.picklist(['hash', 'set', 'zset', 'stream']), name: bytes },
  async (site, { key, type, name, ...scope }) => {
    await new Keyspace(site, scope).call(key, REMOVALS[type], key, name);
  },
);

/** Sets an element of a list, or without a value removes it. Indexes shift, so `digest` says which element is meant. */
export const changeListElement = change(
  { ...scopedKey, index: count, digest: v.string(), value: v.optional(bytes) },
  (site, { key, index, digest, value, ...scope }) => {
    const keyspace = new Keyspace(site, scope);
    return keyspace.transact(key, async () => {
      const current = await keyspace.call(key, 'LINDEX', key, index);
      if (typeof current !== 'string' || digestOf(current) !== digest) {
        throw new Refusal('The list has changed. Refresh it and try again.');
      }
      if (value !== undefined) return [['LSET', key, index, value]];
      const marker = randomUUID();
      return [
        ['LSET', key, index, marker],
        ['LREM', key, 1, marker],
      ];
    });
  },
);

/** Null keeps the key for ever. */
export const setTtl = change(
  { ...scopedKey, seconds: v.nullable(v.pipe(count, v.minValue(1))) },
  async (site, { key, seconds, ...scope }) => {
    await new Keyspace(site, scope).call(key, ...(seconds === null ? ['PERSIST', key] : ['EXPIRE', key, seconds]));
  },
);

export const deleteKey = change(scopedKey, async (site, { key, ...scope }) => {
  await new Keyspace(site, scope).call(key, 'UNLINK', key);
});

/** A cluster renames only within a slot. The old key goes last, and only if nobody has written to it meanwhile. */
async function moveToOtherSlot(keyspace: Keyspace, key: Bytes, name: Bytes): Promise<void> {
  let isCopied = false;
  const copy = async () => {
    const [dump, ttlMs] = await Promise.all([keyspace.call(key, 'DUMP', key), keyspace.call(key, 'PTTL', key)]);
    if (typeof dump !== 'string' || ttlMs === -2 || ttlMs === 0) throw new Refusal('The key is gone.');
    await keyspace.call(name, 'RESTORE', name, ttlMs === -1 ? 0 : String(ttlMs), dump);
    isCopied = true;
    return [['UNLINK', key]];
  };
  try {
    await keyspace.transact(key, copy);
  } catch (error) {
    // After a lost connection the old key may be gone, and the copy must stay.
    if (isCopied && error instanceof Refusal) await keyspace.call(name, 'UNLINK', name);
    throw isRefusal(error, /^BUSYKEY/) ? new Refusal(NAME_TAKEN) : error;
  }
}

export const renameKey = change({ ...scopedKey, name: bytes }, async (site, { key, name, ...scope }) => {
  const keyspace = new Keyspace(site, scope);
  try {
    if ((await keyspace.call(key, 'RENAMENX', key, name)) === 0) throw new Refusal(NAME_TAKEN);
  } catch (error) {
    if (!isRefusal(error, /^CROSSSLOT/)) throw error;
    await moveToOtherSlot(keyspace, key, name);
  }
});
