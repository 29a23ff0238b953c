/** Each expected value is what Redis 8.8 gives. */
import { describe, expect, test } from 'vitest';
import { run } from './run.ts';

const LANGUAGE = [
  [
    'cuts a list of values to one, except at the end',
    'local function f() return 1, 2 end return f(), (f()), f()',
    '1 1 1 2',
  ],
  [
    'keeps nils among varargs',
    "local function f(...) return select('#', ...), ... end return f(nil, 2, nil)",
    '3 nil 2 nil',
  ],
  ['gives a vararg function the table arg', 'local function f(...) return arg.n, arg[2] end return f(7, 8)', '2 8'],
  [
    'evaluates all of an assignment before storing',
    'local t, i = {}, 1 i, t[i] = i + 1, 20 return i, t[1], t[2]',
    '2 20 nil',
  ],
  [
    'makes a new variable for each turn of a loop',
    'local t = {} for i = 1, 3 do t[i] = function() i = i + 10 return i end end return t[1](), t[1](), t[3]()',
    '11 21 13',
  ],
  ['makes a new closure each time', 'local function make() return function() end end return make() == make()', 'false'],
  ['lets until see the locals of the body', 'local n = 0 repeat local done = n > 1 n = n + 1 until done return n', '3'],
  [
    'counts with fractions and downwards',
    "local s = '' for i = 1, 0, -0.5 do s = s .. i .. ';' end return s",
    '1;0.5;0;',
  ],
  [
    'does tail calls in constant space',
    'local function f(n) if n == 0 then return 0 end return f(n - 1) end return f(30000)',
    '0',
  ],
  [
    'recurses deeper than JavaScript',
    'local function f(n) if n == 0 then return 0 end return 1 + f(n - 1) end return f(15000)',
    '15000',
  ],
  [
    'prints numbers with 14 digits',
    "return 7368218934583295 .. '', 10 / 2 .. '', 0.1 + 0.2, 1e14, 2 ^ 53, -1 / 0",
    '7.3682189345833e+15 5 0.3 1e+14 9.007199254741e+15 -inf',
  ],
  ['does arithmetic on strings', "return '10' + 1, ' 0x10 ' * 2, -'2', 5 % -3, -5 % 3", '11 32 -2 -1 1'],
  [
    'visits keys in the order of Lua',
    "local s = '' for k in pairs {one = 1, two = 2, three = 3, [10] = 4, 5} do s = s .. k .. ',' end return s",
    '1,one,10,three,two,',
  ],
  [
    'measures tables with holes as Lua does',
    'local t = {} t[1], t[2], t[4] = 1, 2, 4 return #{1, nil, 3}, #{1, 2, nil, 4, nil}, #t',
    '3 2 4',
  ],
  [
    'allows removal during a traversal',
    'local t = {1, 2, a = 3, b = 4} for k in pairs(t) do t[k] = nil end return next(t)',
    'nil',
  ],
  [
    'calls metamethods',
    "local mt = {__add = function() return 1, 2 end, __concat = function() return 'c' end, __lt = function() return 0 end, __eq = function() return 1 end, __call = function(_, x) return x end, __index = function(_, k) return k end} local a, b = setmetatable({}, mt), setmetatable({}, mt) return a + 1, 'x' .. a, a <= b, a == b, a(5), a.key",
    '1 c false true 5 key',
  ],
  [
    'passes values through coroutines',
    'local co = coroutine.wrap(function(a) local function deep(n) if n == 0 then return coroutine.yield(a) end return (deep(n - 1)) end return deep(500) + 1 end) return co(1), co(41)',
    '1 42',
  ],
  [
    'reports the states of coroutines',
    'local outer outer = coroutine.create(function() return coroutine.wrap(function() return coroutine.status(outer) end)(), coroutine.status(outer) end) local _, a, b = coroutine.resume(outer) return a, b, coroutine.resume(outer)',
    'normal running false cannot resume dead coroutine',
  ],
  [
    'cannot yield across pcall',
    'return coroutine.wrap(function() return pcall(coroutine.yield) end)()',
    'false attempt to yield across metamethod/C-call boundary',
  ],
  [
    'names the variable in an error',
    'local t = {} return select(2, pcall(function() return t.a.b end)), select(2, pcall(function() return 1 + t end))',
    "s:1: attempt to index field 'a' (a nil value) s:1: attempt to perform arithmetic on upvalue 't' (a table value)",
  ],
  ['blames a caller', "local function f() error('x', 2) end\nreturn pcall(function()\nf()\nend)", 'false s:3: x'],
  [
    'hands an error to the handler of xpcall',
    "return xpcall(function() for i = 1, 3 do end error('x') end, function(e) return e .. '!' end)",
    'false s:1: x!',
  ],
  ['ends runaway recursion', 'local function f() return 1 + f() end return pcall(f)', 'false s:1: stack overflow'],
  [
    'compiles at run time',
    "return loadstring('return 1 + ...')(2), loadstring('x =')",
    '3 nil [string "x ="]:1: unexpected symbol near \'<eof>\'',
  ],
  ['reads long strings and escapes', "return [==[\r\na]]\r\nb]==] == 'a]]\\nb', '\\65\\t\\q'", 'true A\tq'],
];

const LIBRARY = [
  [
    'matches patterns',
    "return ('bull:q:12'):match('.*:(.*)'), ('f(a(b))'):match('%b()'), ('THE (x)'):find('%f[%a]%l()')",
    '12 (a(b)) 6 6 7',
  ],
  [
    'substitutes with a function that matches too',
    "return ('a b'):gsub('%w', function(c) for i = 1, 2 do end return (c:gsub('%w', '%0%0')) end)",
    'aa bb 2',
  ],
  [
    'finds a fault in a pattern only on reaching it',
    "return ('b'):find('a['), pcall(string.find, 'a', 'a[')",
    "nil false malformed pattern (missing ']')",
  ],
  [
    'formats as C does',
    "return ('%06d|%5.2f|%-4s|%x|%g|%.0f|%q'):format(42, 2.345, 'a', 255, 1e20, 2.5, 'a\\0')",
    '000042| 2.35|a   |ff|1e+20|2|"a\\000"',
  ],
  ['changes the case of ASCII only', "return ('a\\233'):upper():byte(1, 2)", '65 233'],
  [
    'sorts as unstably as Lua',
    'local t = {} for i = 1, 12 do t[i] = i end table.sort(t, function(a, b) for i = 1, 2 do end return a % 3 < b % 3 end) return unpack(t)',
    '12 9 3 6 1 4 7 10 2 8 11 5',
  ],
  [
    'limits unpack',
    "return select('#', unpack({}, 1, 7000)), pcall(unpack, {}, 1, 8000)",
    '7000 false too many results to unpack',
  ],
  [
    'encodes JSON',
    "return cjson.encode {a = {}, b = {1, nil, 3}, c = 'x/y', d = 0.1, e = cjson.null}",
    '{"a":{},"c":"x\\/y","b":[1,null,3],"e":null,"d":0.1}',
  ],
  [
    'decodes JSON',
    'local t = cjson.decode(\'{"a": [1.5, null, "\\\\u00e9"]}\') return t.a[1], t.a[2], #t.a[3], pcall(cjson.decode, \'[1,]\')',
    '1.5 userdata: (nil) 2 false Expected value but found T_ARR_END at character 4',
  ],
  [
    'packs MessagePack',
    "return cmsgpack.pack({1, -200, 0.5, 'a'}):byte(1, -1)",
    '148 1 209 255 56 202 63 0 0 0 161 97',
  ],
  [
    'unpacks MessagePack with holes',
    "local t = cmsgpack.unpack('\\147\\1\\192\\3') return t[1], t[2], t[3]",
    '1 nil 3',
  ],
  ['packs structs', "return struct.unpack('>hBc0', struct.pack('>hBc0', -2, 3, 'abc'))", '-2 abc 7'],
  [
    'works on bits',
    'return bit.band(-1, 0xff), bit.tohex(bit.rol(0x80000001, 1)), bit.tobit(2 ^ 32 + 5)',
    '255 00000003 5',
  ],
  ['draws the numbers that Redis draws', 'math.randomseed(7) return math.random(1000), math.random(1000)', '267 683'],
];

describe.for([
  ['straight through', {}],
  ['paused at every chance', { pauses: true }],
  ['stepped', { isStepped: true }],
])('%s, Lua', ([, options]) => {
  test.for([...LANGUAGE, ...LIBRARY])('%s', ([, source, expected]) => expect(run(source, options)).toBe(expected));
});
