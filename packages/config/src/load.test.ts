import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { logfile, newConfig, show, start, writeConf, writeFiles } from '../test/fixtures.ts';
import { ConfigError, loadConfig } from './index.ts';

function errorOf(run) {
  try {
    run();
  } catch (error) {
    return error.message;
  }
  throw new Error('Nothing was refused');
}

describe('a file', () => {
  test.each([
    { name: 'CRLF', text: 'port 1\r\nlogfile a\r\n', want: { port: '1', logfile: 'a' } },
    { name: 'CR alone', text: '# note\rport 1\r', want: { port: '1' } },
    { name: 'a byte order mark', text: '\ufeffport 1', want: { port: '1' } },
    { name: 'tabs and upper case', text: '\tPORT\t1\t\n', want: { port: '1' } },
    { name: 'comment lines', text: "  # it's\n// 端口\n\nport 1", want: { port: '1' } },
    { name: 'an old name', text: 'slave-read-only no', want: { 'replica-read-only': 'no' } },
    { name: 'a repeated line', text: 'port 1\nport 2', want: { port: '2' } },
    { name: 'lines that add up', text: 'save 1 2\nsave 3 4', want: { save: '1 2 3 4' } },
    { name: 'a line that clears', text: 'save 1 2\nsave ""', want: { save: '' } },
    { name: 'a trailing #', text: "port 1 # it's #1", want: { port: '1' } },
    { name: 'a trailing //', text: 'port 1 //端口', want: { port: '1' } },
    { name: 'a comment that touches a number', text: 'port 1//a # b', want: { port: '1' } },
    { name: 'a comment after a list', text: 'bind a b #c d', want: { bind: 'a b' } },
    { name: 'comment marks in a path', text: 'logfile a//b#c # d', want: { logfile: 'a//b#c' } },
    { name: 'comment marks in quotes', text: 'logfile "a \\" #b" # c', want: { logfile: 'a " #b' } },
    { name: 'a # in a password', text: 'requirepass #a#b', want: { requirepass: '#a#b' } },
    { name: 'a last byte that looks like a space', text: 'requirepass à', want: { requirepass: '\xc3\xa0' } },
  ])('may have $name', ({ text, want }) => {
    expect(show(start(writeConf(text)), ...Object.keys(want))).toEqual(want);
  });

  test.each([
    ['port 1 2', 'port 1 2', 'wrong number of arguments'],
    ['port x # y', 'port x # y', "argument couldn't be parsed into an integer"],
    ['logfile "a', 'logfile "a', 'Unbalanced quotes in configuration line'],
    ['dir /#missing', 'dir /#missing', 'No such file or directory'],
    ['nonsense', 'nonsense', 'Bad directive or wrong number of arguments'],
    ['requirepass hunter2 # note', 'requirepass (redacted)', 'wrong number of arguments'],
    ['requirepass "hunter2', 'requirepass (redacted)', 'Unbalanced quotes in configuration line'],
    ['requirepas hunter2', 'requirepas (redacted)', 'Bad directive or wrong number of arguments'],
    ['requirepass=hunter2', 'requirepass (redacted)', 'Bad directive or wrong number of arguments'],
  ])('is refused for %j, with its line and the cause', (line, shown, cause) => {
    const file = writeConf(`port 1\n\n${line}\n`);
    expect(errorOf(() => start(file))).toBe(
      `Reading the configuration file, at line 3 of ${file}\n>>> '${shown}'\n${cause}`,
    );
  });

  test('that is missing or in UTF-16 is refused by name', () => {
    expect(() => start('/no/such.conf')).toThrow("can't open config file '/no/such.conf': No such file or directory");
    expect(() => start(writeConf('p\0o\0r\0t\0'))).toThrow('save it as UTF-8');
  });

  test.each([
    ['port\u00a06379', 'U+00A0'],
    ['\x1b[32mport 6379', 'U+001B'],
  ])('with an invisible character names it', (line, code) => {
    expect(() => start(writeConf(line))).toThrow(`invisible character ${code}`);
  });

  test('of any text is either read or refused with a ConfigError', () => {
    const piece = fc.constantFrom('port', 'bind', 'save', 'logfile', ' ', '\n', '"', "'", '\\', '#', '//', '1', '\xff');
    const property = fc.property(fc.string({ unit: piece }), (stdin) => {
      try {
        loadConfig(newConfig(), { stdin });
        return true;
      } catch (error) {
        return error instanceof ConfigError;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe('include', () => {
  test('reads a file in place, relative to dir', () => {
    const file = writeFiles({ main: 'dir $DIR\nport 1\ninclude other\ndelay 3', other: 'port 2\ndelay 2' });
    expect(show(start(file), 'port', 'delay')).toEqual({ port: '2', delay: '3' });
  });

  test('expands a pattern in order, without hidden files, and may match nothing', () => {
    const file = writeFiles({
      main: 'include $DIR/*.d/*.conf\ninclude $DIR/none/*',
      'a.d/2.conf': 'save 2 2',
      'a.d/1.conf': 'save 1 1',
      'a.d/.3.conf': 'bad',
      'b.d/0.conf': 'save 3 3',
    });
    expect(show(start(file), 'save')).toEqual({ save: '1 1 2 2 3 3' });
  });

  test('blames the included file for its own line', () => {
    const file = writeFiles({ main: 'include $DIR/other # why', other: '\nport x' });
    expect(() => start(file)).toThrow(`at line 2 of ${join(dirname(file), 'other')}\n>>> 'port x'`);
  });

  test('refuses a cycle, and an explosion', () => {
    expect(() => start(writeFiles({ a: 'include $DIR/b', b: 'include $DIR/a' }))).toThrow('includes itself');
    const levels = Array.from({ length: 30 }, (_, n) => [`f${n}`, `include $DIR/f${n + 1}\n`.repeat(2)]);
    expect(() => start(writeFiles({ ...Object.fromEntries(levels), f30: '' }))).toThrow('More than 1000 files');
  });
});

describe('the command line', () => {
  test.each([
    { args: ['--port', '1', '--bind', 'a', 'b'], want: { port: '1', bind: 'a b' } },
    { args: ['--port 1', '--save', '1 2'], want: { port: '1', save: '1 2' } },
    { args: ['--save', '--port', '1'], want: { save: '', port: '1' } },
    { args: ['--save'], want: { save: '' } },
    { args: ['--logfile', '--odd', '--delay', '-1'], want: { logfile: '--odd', delay: '-1' } },
    { args: ['--logfile', 'a\nport 1'], want: { logfile: 'a\nport 1', port: '6379' } },
  ])('takes $args', ({ args, want }) => {
    expect(show(start(...args), ...Object.keys(want))).toEqual(want);
  });

  test('overrides the file', () => {
    expect(show(start(writeConf('port 1\ndelay 1'), '--port', '2'), 'port', 'delay')).toEqual({
      port: '2',
      delay: '1',
    });
  });

  test('does not echo a password that an option without a value has swallowed', () => {
    expect(errorOf(() => start('--port', '--requirepass', 'hunter2'))).toContain(`'port "--requirepass" (redacted)'`);
  });
});

test("a program's settings are text, numbers, booleans or several lines", () => {
  const config = newConfig();
  const settings = { port: 0, 'replica-read-only': false, save: ['1 2', '3 4'], logfile: 'é "x"', bind: undefined };
  loadConfig(config, { settings });
  expect(Object.values(show(config, 'port', 'replica-read-only', 'save', 'bind'))).toEqual(['0', 'no', '1 2 3 4', '*']);
  expect(config.get(logfile)).toBe('é "x"');
});
