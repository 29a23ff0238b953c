import { startServer } from '@cinnabar/server/api';
import { expect, test } from 'vitest';
import { readCatalogue } from './catalogue.ts';
import { complete } from './help.ts';
import { hintFor } from './hints.ts';

const server = await startServer();
const catalogue = readCatalogue(await server.call('COMMAND', 'DOCS'));
await server.close();

test.each([
  ['get', 'key'],
  ['GET k', ''],
  ['nosuch ', ''],
  ['get "open', ''],
  ['mget ', 'key [key ...]'],
  ['mget a b ', '[key ...]'],
  ['config set a ', 'value [parameter value ...]'],
  ['scan 0 count ', 'count [MATCH pattern] [TYPE type]'],
  ['scan 0 count 5 match a ty', '[TYPE type]'],
  ['scan 0 count five ', ''],
  ['scan 0 other ', ''],
  ['zadd k ch lt ', '[NX|XX] [INCR] score member [score member ...]'],
  ['zadd k 1.5 ', 'member [score member ...]'],
  ['zrandmember k 3 ', '[WITHSCORES]'],
])('the hint after %j is %j', (line, hint) => expect(hintFor(catalogue, line)).toBe(hint));

test.each([
  ['hgeta', ['hgetall']],
  ['CONFIG RE', ['CONFIG RESETSTAT', 'CONFIG REWRITE']],
  ['help @hy', ['@hyperloglog']],
  ['get k', []],
])('%j completes to %j', (line, completions) => expect(complete(catalogue, line)[0]).toEqual(completions));
