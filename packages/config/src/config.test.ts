import { describe, expect, test } from 'vitest';
import { bind, logfile, maxmemory, newConfig, port, requirepass, show } from '../test/fixtures.ts';
import { Config, ConfigError, parameter } from './index.ts';

const set = (config, values, options) => config.setByName(Object.entries(values), options);
const failure = (name, reason) => `CONFIG SET failed (possibly related to argument '${name}') - ${reason}`;

describe('setting by name', () => {
  test.each([
    ['PORT', '0', '0'],
    ['delay', '-1', '-1'],
    ['delay', '9223372036854775807', '9223372036854775807'],
    ['maxmemory', '1k', '1000'],
    ['maxmemory', '1KB', '1024'],
    ['maxmemory', '3Gb', '3221225472'],
    ['maxmemory', '7b', '7'],
    ['unixsocketperm', '0750', '750'],
    ['slave-read-only', 'NO', 'no'],
    ['loglevel', 'Debug', 'debug'],
    ['logfile', 'a "b" c', 'a "b" c'],
    ['bind', '127.0.0.1  "::1"', '127.0.0.1 ::1'],
    ['bind', '', ''],
    ['save', '1 2 3 4', '1 2 3 4'],
  ])('%s %j reads back as %j', (name, value, shown) => {
    const config = newConfig();
    set(config, { [name]: value });
    expect(Object.values(show(config, name))).toEqual([shown]);
  });

  test.each([
    ['port', '65536', 'argument must be between 0 and 65535 inclusive'],
    ['port', '+1', "argument couldn't be parsed into an integer"],
    ['port', '01', "argument couldn't be parsed into an integer"],
    ['delay', '9223372036854775808', "argument couldn't be parsed into an integer"],
    ['delay', '-2', 'argument must be between -1 and 9223372036854775807 inclusive'],
    ['maxmemory', '1.5gb', 'argument must be a memory value'],
    ['maxmemory', 'gb', 'argument must be a memory value'],
    ['unixsocketperm', '8', "argument couldn't be parsed as an octal number"],
    ['unixsocketperm', '1000', 'argument must be between 0 and 777 inclusive'],
    ['replica-read-only', 'true', "argument must be 'yes' or 'no'"],
    ['loglevel', 'loud', 'argument(s) must be one of the following: debug, notice'],
    ['databases', '1', "can't set immutable config"],
    ['dir', '/', "can't set protected config"],
  ])('%s %j is refused', (name, value, reason) => {
    expect(() => set(newConfig(), { [name]: value })).toThrow(failure(name, reason));
  });

  test('refuses an unknown name, and two names of one setting', () => {
    expect(() => set(newConfig(), { nope: '1' })).toThrow(
      "Unknown option or number of arguments for CONFIG SET - 'nope'",
    );
    expect(() => set(newConfig(), { 'replica-read-only': 'no', 'slave-read-only': 'no' })).toThrow(
      failure('slave-read-only', 'duplicate parameter'),
    );
  });

  test('changes nothing if one value is bad', () => {
    const config = newConfig();
    expect(() => set(config, { port: '1', maxmemory: 'much' })).toThrow(ConfigError);
    expect(config.get(port)).toBe(6379);
  });

  test('decodes text as UTF-8, and keeps the bytes of a password', () => {
    const config = newConfig();
    set(config, { logfile: '\xc3\xa9', requirepass: '\xff\0\xa0' });
    expect(config.get(logfile)).toBe('é');
    expect([...config.get(requirepass)]).toEqual([0xff, 0, 0xa0]);
    expect(show(config, 'logfile', 'requirepass')).toEqual({ logfile: '\xc3\xa9', requirepass: '\xff\0\xa0' });
  });

  test('takes only a directory for dir, and leaves the process where it is', () => {
    const config = newConfig();
    const cwd = process.cwd();
    const setDir = (dir) => set(config, { dir }, { allowProtected: true });
    expect(() => setDir('/no/such/place')).toThrow(failure('dir', 'No such file or directory'));
    expect(() => setDir(process.execPath)).toThrow(failure('dir', 'Not a directory'));
    setDir('/');
    expect([config.resolvePath('dump.rdb'), process.cwd()]).toEqual(['/dump.rdb', cwd]);
  });
});

test('patterns match old names too, and hidden settings only by their whole name', () => {
  const config = newConfig();
  expect(show(config, '*READ*', 'del*', 'nope')).toEqual({ 'replica-read-only': 'yes', 'slave-read-only': 'yes' });
  expect(show(config, 'delay')).toEqual({ delay: '0' });
});

test('two parameters cannot share a name', () => {
  const twin = parameter.string({ name: 'other', aliases: ['port'], default: '', summary: '' });
  expect(() => new Config([port, twin])).toThrow('Two parameters are named port');
});

describe('watchers', () => {
  test('run at once and after each real change, synchronously', () => {
    const config = newConfig();
    const seen = [];
    config.watch(port, (value) => seen.push(value));
    for (const value of [1, 1, 2]) expect(config.set(port, value)).toBeUndefined();
    expect(seen).toEqual([6379, 1, 2]);
  });

  test('of several settings run once, with all the new values in place', () => {
    const config = newConfig();
    const seen = [];
    config.watchAll([port, bind], () => seen.push(`${config.get(bind)}:${config.get(port)}`));
    set(config, { port: '1', bind: 'a' });
    expect(seen).toEqual(['*:6379', 'a:1']);
  });

  function refuseAllBut(allowed) {
    return (value) => {
      if (value !== allowed) throw new ConfigError('Taken.');
    };
  }

  test.each([
    { name: 'throws', watcher: refuseAllBut(6379) },
    { name: 'rejects', watcher: async (value) => refuseAllBut(6379)(value) },
  ])('roll the whole change back when one $name', async ({ watcher }) => {
    const config = newConfig();
    const seen = [];
    config.watch(maxmemory, (value) => seen.push(value));
    await config.watch(port, watcher);
    await expect(async () => set(config, { maxmemory: '5', port: '1' })).rejects.toThrow(failure('port', 'Taken.'));
    expect(seen).toEqual([0, 5, 0]);
    expect(config.get(port)).toBe(6379);
  });

  test('say so when they cannot go back', () => {
    const config = newConfig();
    let isBroken = false;
    config.watch(port, () => refuseAllBut(false)(isBroken));
    isBroken = true;
    expect(() => config.set(port, 1)).toThrow('Taken. (Restoring the previous value failed too: Taken.)');
  });

  test('wait for an asynchronous one before them', async () => {
    const config = newConfig();
    const order = [];
    await config.watch(port, async (value) => order.push(await value));
    config.watch(port, () => order.push('next'));
    await config.set(port, 1);
    expect(order).toEqual([6379, 'next', 1, 'next']);
  });
});
