/** Random calls to Lua's libraries, many of them faulty. Each generator gives the arguments of a `pcall`. */
import type { Draw } from '../differential/draw.ts';

const NUMBERS = [
  ...['0', '1', '-1', '2', '3', '-3', '7', '31', '127', '128', '-32', '-33', '255', '256', '65535', '65536', '-129'],
  ...[
    '0.5',
    '1.5',
    '2.5',
    '-2.75',
    '0.1',
    '1e-5',
    '123456.789',
    '1/3',
    '2^31',
    '-2^31',
    '2^32',
    '2^53',
    '2^63',
    '-2^63',
  ],
  ...['1e14', '1e15', '7368218934583295', '1e100', '1e-300', '1/0', '-1/0'],
];
const NUMERALS = [
  '1',
  '0x',
  '0X1f',
  '.',
  '5',
  'e',
  'E+2',
  '-',
  '+',
  ' ',
  '\t',
  'p3',
  'inf',
  'z',
  '00',
  '9'.repeat(20),
  '\0',
];
const PATTERN_ITEMS = [
  ...[
    'a',
    'b',
    '1',
    ' ',
    '.',
    '%a',
    '%d',
    '%s',
    '%w',
    '%W',
    '%p',
    '%u',
    '%z',
    '%.',
    '%%',
    '[ab]',
    '[^a]',
    '[a-c1]',
    '[%d_]',
  ],
  ...[
    '*',
    '+',
    '-',
    '?',
    '*',
    '+',
    '(a)',
    '(.-)',
    '(%w+)',
    '()',
    '(',
    ')',
    '%1',
    '%b()',
    '%f[%w]',
    '^',
    '$',
    '[',
    ']',
    '%',
    '[]]',
    '[a-]',
  ],
];
const SUBJECT_PIECES = [
  'a',
  'a',
  'b',
  'c',
  'ab',
  '1',
  '22',
  ' ',
  '(',
  ')',
  '.',
  '_',
  'Z',
  '%',
  ']',
  '^',
  '\0',
  '\xe9',
  '\n',
];
const JSON_PIECES = [
  ...[
    '{',
    '}',
    '[',
    ']',
    ',',
    ':',
    '"',
    '"k"',
    ' ',
    'null',
    'true',
    'tru',
    '1',
    '-',
    '0',
    '0x1',
    '.5',
    'e3',
    '+',
    'nan',
  ],
  ...['Infinity', '\\', '\\u00e9', '\\ud83d\\ude00', '\\ud83d', '\\n', '\\x', '\0', '\xff'],
];
const STRUCT_OPTIONS = [
  'b',
  'B',
  'h',
  'H',
  'i',
  'I3',
  'i8',
  'l',
  'L',
  'T',
  'f',
  'd',
  's',
  'c2',
  'c0',
  'x',
  '>',
  '<',
  '!4',
  '!',
  ' ',
  'q',
];

function literal(text: string): string {
  return `"${text.replace(/[^ !#-[\]-~]/g, (character) => `\\${`${character.charCodeAt(0)}`.padStart(3, '0')}`)}"`;
}

function several(draw: Draw, most: number, make: () => string): string[] {
  return Array.from({ length: draw.between(0, most) }, make);
}

function textOf(draw: Draw, pieces: readonly string[], most: number): string {
  return several(draw, most, () => draw.pick(pieces)).join('');
}

const number = (draw: Draw) => draw.pick(NUMBERS);
const position = (draw: Draw) => `${draw.between(-6, 8)}`;
const subject = (draw: Draw) => literal(textOf(draw, SUBJECT_PIECES, 10));
const scalar = (draw: Draw) => (draw.chance(0.6) ? number : subject)(draw);

function data(draw: Draw, depth = 3): string {
  if (depth === 0 || draw.chance(0.35)) return draw.chance(0.8) ? scalar(draw) : draw.pick(['true', 'false', 'nil']);
  const key = draw.pick([() => '', () => `[${subject(draw)}] = `, () => `[${draw.between(1, 14)}] = `]);
  return `{${several(draw, draw.chance(0.1) ? 20 : 5, () => key() + data(draw, depth - 1))}}`;
}

function json(draw: Draw, depth = 3): string {
  if (draw.chance(0.06)) return textOf(draw, JSON_PIECES, 4);
  const text = () => `"${textOf(draw, [...SUBJECT_PIECES.slice(0, 12), '\\"', '\\/', '\\u20ac'], 4)}"`;
  if (depth === 0 || draw.chance(0.3))
    return draw.pick([text(), '12', '-0.5', '3.14159', '1e3', '1234567890123456789', 'null', 'false']);
  const isObject = draw.chance(0.5);
  const members = several(draw, 9, () => (isObject ? `${text()}: ` : '') + json(draw, depth - 1));
  return isObject ? `{${members}}` : `[${members}]`;
}

function directive(draw: Draw): string {
  const width = draw.pick(['', '', '3', '12', '100']);
  const precision = draw.pick(['', '', '.', '.0', '.3', '.17', '.40']);
  return `%${textOf(draw, [...'-+ #0'], 2)}${width}${precision}${draw.pick([...'ddiuoxXeEffggGcssq%y'])}`;
}

export const LIBRARY_CALLS: Record<string, (draw: Draw) => string> = {
  patterns(draw) {
    const operands = `${subject(draw)}, ${literal(textOf(draw, PATTERN_ITEMS, 5))}`;
    const replacement = draw.pick([
      "'<%0>'",
      "'%1%2'",
      "'%%%'",
      "''",
      '{a = 1, b = false, c = {}}',
      'string.upper',
      'log',
    ]);
    return draw.pick([
      `string.find, ${operands}, ${position(draw)}, ${draw.chance(0.1)}`,
      `string.match, ${operands}`,
      `string.gsub, ${operands}, ${replacement}, ${draw.pick(['nil', 'nil', '2'])}`,
      `function() for p, q in string.gmatch(${operands}) do log(p, q) end end`,
    ]);
  },
  format: (draw) => `string.format, '${directive(draw)}|${directive(draw)}', ${number(draw)}, ${scalar(draw)}`,
  strings: (draw) =>
    draw.pick([
      `string.${draw.pick(['sub', 'byte', 'rep'])}, ${[subject(draw), ...several(draw, 2, () => position(draw))]}`,
      `string.${draw.pick(['upper', 'lower', 'reverse', 'len', 'char'])}, ${scalar(draw)}`,
      `tonumber, ${literal(textOf(draw, NUMERALS, 4))}, ${draw.pick(['nil', 'nil', 'nil', '2', '16', '36', '99'])}`,
      `tostring, ${number(draw)}`,
    ]),
  numbers(draw) {
    const callee = draw.pick([
      `math.${draw.pick(['floor', 'ceil', 'modf', 'frexp', 'abs', 'sqrt', 'fmod', 'min', 'max', 'ldexp', 'deg', 'log10'])}`,
      `bit.${draw.pick(['tobit', 'bnot', 'band', 'bor', 'bxor', 'lshift', 'rshift', 'arshift', 'rol', 'ror', 'bswap', 'tohex'])}`,
      'function(seed) math.randomseed(seed) return math.random(), math.random(9), math.random(-5, 1000) end',
    ]);
    return `${callee}, ${number(draw)}, ${number(draw)}`;
  },
  tables: (draw) =>
    draw.pick([
      `function(t) table.sort(t, function(p, q) return p % 5 ${draw.pick(['<', '>', '<='])} q % 5 end) return t end, {${several(draw, 30, () => `${draw.between(0, 99)}`)}}`,
      `function(t) for i = 1, 60 do t[(i * ${draw.between(1, 9)}) % ${draw.between(5, 70)}] = i % ${draw.between(2, 9)} > 0 or nil log(#t) end return t end, {}`,
      `${draw.pick(['table.concat', 'table.maxn', 'unpack', 'table.remove'])}, ${data(draw, 1)}`,
    ]),
  cjson: (draw) => (draw.chance(0.5) ? `cjson.encode, ${data(draw)}` : `cjson.decode, ${literal(json(draw))}`),
  cmsgpack: (draw) =>
    draw.pick([
      `function(...) local packed = cmsgpack.pack(...) return packed, cmsgpack.unpack(packed) end, ${data(draw)}, ${data(draw, 1)}`,
      `cmsgpack.${draw.pick(['unpack', 'unpack_one', 'unpack_limit'])}, ${literal(several(draw, 9, () => String.fromCharCode(draw.pick([0, 1, 0x91, 0xa1, draw.between(0xc0, 0xdf)]))).join(''))}, ${draw.between(0, 2)}`,
    ]),
  struct(draw) {
    const layout = literal(textOf(draw, STRUCT_OPTIONS, 4));
    const roundTrip = `function(...) local packed = struct.pack(${layout}, ...) log(packed) return struct.unpack(${layout}, packed) end`;
    return draw.chance(0.2)
      ? `struct.size, ${layout}`
      : `${roundTrip}, ${number(draw)}, ${number(draw)}, ${scalar(draw)}`;
  },
  syntax(draw) {
    const tokens = [
      ...'x y 1 1..2 0x = == ( ) { } [ ] [[ ]] [=[ --[[ -- . .. ... , ; : # - ~ \' " \\ \\300 \n \r \x01'.split(' '),
    ];
    const keywords = 'local function end if then else for in do while repeat until return break not nil'.split(' ');
    return `loadstring, ${literal(several(draw, 7, () => draw.pick(draw.pick([tokens, keywords]))).join(draw.pick([' ', ' ', ''])))}`;
  },
};
