import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePath } from './path.ts';
import { Pattern } from './pattern.ts';
import { select } from './select.ts';
import { format, JsonParser } from './text.ts';

const RUNS = { seed: 11, numRuns: 300 };
const room = { reserve() {} };
const parse = (text) => new JsonParser(text).whole();

function attempt(work) {
  try {
    return work();
  } catch (error) {
    return error instanceof SyntaxError || /^ERR/.test(error.message) ? 'refused' : error;
  }
}

test('any JSON reads back as it was written', () => {
  const check = (text) => void expect(JSON.parse(format(parse(text)))).toEqual(JSON.parse(text));
  fc.assert(fc.property(fc.json({ stringUnit: 'grapheme', maxDepth: 5 }), check), RUNS);
});

test('text is refused just when JSON.parse refuses it', () => {
  const unit = fc.constantFrom(...'[]{}:,"\\ \n-.e01', '"a"', 'null', 'tru');
  const isRefused = (read, text) => attempt(() => read(text)) === 'refused';
  const check = (text) => isRefused(parse, text) === (isRefused(JSON.parse, text) || JSON.parse(text) === Infinity);
  fc.assert(fc.property(fc.string({ unit, maxLength: 6 }), check), { ...RUNS, numRuns: 3000 });
});

test('a pattern finds what a RegExp does, and quickly where that would not', () => {
  const unit = fc.constantFrom(...'ab.|^$', 'a*', 'b+', '[ab]?', '(a|bb)*', '(?:ab){1,2}', '\\b', '(a*)*', 'b{2}');
  const sources = fc.string({ unit, maxLength: 5 });
  const texts = fc.string({ unit: fc.constantFrom(...'ab '), maxLength: 6 });
  fc.assert(
    fc.property(
      sources,
      texts,
      (source, text) => new Pattern(source).isFoundIn(text) === new RegExp(source).test(text),
    ),
    RUNS,
  );
  expect(new Pattern('^(a+)+$').isFoundIn(`${'a'.repeat(200)}!`)).toBe(false);
  for (const source of ['(a', 'a)', '(?=a)', '(a)\\1', '(a{999}){999}'])
    expect(attempt(() => new Pattern(source))).toBe('refused');
});

const shop = parse('{"a":[0,1,2,3],"b c":{"a":7},"max":9,"books":[{"t":"Dune","p":8.5,"isbn":1},{"t":"Emma","p":12}]}');

test.each([
  ['a[-1]', '[3]'],
  ['.books[0].t', '["Dune"]'],
  ['["b c"].a', '[7]'],
  ["$['b c','max']", '[{"a":7},9]'],
  ['$..a', '[[0,1,2,3],7]'],
  ['$.a[1:3]', '[1,2]'],
  ['$.a[::-2]', '[3,1]'],
  ['$.a[-2:, 0, 9]', '[2,3,0]'],
  ['$.books.*.t', '["Dune","Emma"]'],
  ['$..books[?(@.p < $.max)].t', '["Dune"]'],
  ['$.books[?(@.p>=12.0||@.t=="x")].t', '["Emma"]'],
  ["$.books[?@.t != 'Dune' && !@.isbn].p", '[12]'],
  ['$.books[?(@.t =~ "(?i)^d\\w+")].p', '[8.5]'],
  ['$[?(@ == {"a":7})].a', '[7]'],
  ['$.a[', 'refused'],
  ['$.a.', 'refused'],
  [`$[?${'('.repeat(99)}@${')'.repeat(99)}]`, 'refused'],
])('the path %s gives %s', (path, expected) => {
  expect(attempt(() => format(select(shop, parsePath(path).segments, room).map(({ value }) => value)))).toBe(expected);
});
