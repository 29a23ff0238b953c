import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LuaTable } from '../src/index.ts';
import { run } from './run.ts';

const quoted = (bytes) => `"${Array.from(bytes, (byte) => `\\${String(byte).padStart(3, '0')}`).join('')}"`;

test.for(['__proto__', 'constructor', 'prototype', 'toString', 'items', 'rt', 'S', 'x', 'eval', 'arguments', 'r0'])(
  'the name %s means nothing special',
  (name) => {
    const source = `local t = {} local before, method = t.${name}, (''). ${name}
      local ${name} = 5 t.${name} = ${name}
      return before, method, t.${name}, cjson.decode('{"${name}": 6}').${name}, _G.${name}`;
    expect(run(source)).toBe('nil nil 5 6 nil');
  },
);

test('any bytes in a string stay bytes', () => {
  const awkward = fc.constantFrom(...['"', "'", '`', '\\', '*/', '\n', '\u2028'].map((text) => Buffer.from(text)));
  const property = fc.property(fc.oneof(awkward, fc.uint8Array()), (bytes) => {
    const text = quoted(bytes);
    expect(run(`local t = {[${text}] = ${text}} return t[${text}]`)).toBe(Buffer.from(bytes).toString('latin1'));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test.for([
  'x = 1',
  'string.len = nil',
  "getmetatable('').__index = {}",
  "rawset(_G, 'x', 1)",
  'setmetatable(math, {})',
  'table.insert(table, 1)',
  "loadstring('cjson.encode = 1')()",
])('%s is refused', (source) => expect(run(source)).toMatch(/^error: .*Attempt to modify a readonly table$/));

test.for([
  ['parentheses', `return ${'('.repeat(300)}1${')'.repeat(300)}`, 'too many syntax levels'],
  ['blocks', 'do '.repeat(100_000), 'too many syntax levels'],
  ['a chain of operators', `local a = 1 return a${' + a'.repeat(100_000)}`, 'too many syntax levels'],
  ['arguments', `type(${'1,'.repeat(300)}1)`, 'too complex'],
  ['JSON being read', "cjson.decode_max_depth(1e9) cjson.decode(('['):rep(1e5))", 'too many nested'],
  ['JSON being written', 'local t = {} t[1] = t cjson.encode_max_depth(1e9) cjson.encode(t)', 'excessive nesting'],
  ['MessagePack', "cmsgpack.unpack(('\\145'):rep(1e5))", 'stack overflow'],
  ['a pattern', "string.find(('a'):rep(1e4), ('a?'):rep(1e4))", 'pattern too complex'],
  ['metamethods', 'return setmetatable({}, {__index = function(t, k) return t[k] end}).x', 'stack overflow'],
  ['native calls', 'tostring(setmetatable({}, {__tostring = tostring}))', 'stack overflow'],
  ['coroutines', 'local function f() coroutine.wrap(f)() end f()', 'C stack overflow'],
])('too great a depth of %s is an error', ([, source, message]) => {
  expect(run(source)).toMatch(new RegExp(`^error: .*${message}`));
});

test.for([
  ['a doubling string', "local s = 'x' while true do s = s .. s end"],
  ['one huge string', "local s = ('x'):rep(2e9)"],
  ['many strings', "local t, s = {}, ('x'):rep(1e5) for i = 1, 1e9 do t[i] = s .. i end"],
  ['many tables', 'local t = {} for i = 1, 1e9 do t[i] = {i} end'],
])('%s runs out of memory, and no more', ([, source]) => {
  expect(run(source, { memoryLimit: 16 * 2 ** 20 })).toBe('error: not enough memory');
});

test.for([1, 2])('a huge message at level %i is cut, so that its position always fits', (level) => {
  const source = `local function f() error(('x'):rep(2e7), ${level}) end return #select(2, pcall(function() f() end))`;
  expect(run(source)).toBe(`${'s:1: '.length + 2 ** 24}`);
});

test('a table holds what a Map holds, and its length is a border', () => {
  const key = fc.oneof(fc.integer({ min: -2, max: 40 }), fc.constantFrom('a', 'b', '1', '', 1.5, true, false));
  const changes = fc.array(fc.tuple(key, fc.option(fc.nat(), { nil: undefined, freq: 3 })), { size: 'large' });
  const property = fc.property(changes, (steps) => {
    const table = new LuaTable();
    const model = new Map();
    for (const [name, value] of steps) {
      table.set(name, value);
      if (value === undefined) model.delete(name);
      else model.set(name, value);
      const length = table.length();
      expect([length === 0 || model.has(length), model.has(length + 1)]).toEqual([true, false]);
    }
    expect(new Map(table.entries())).toEqual(model);
    for (const [name] of steps) expect(table.get(name)).toBe(model.get(name));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
