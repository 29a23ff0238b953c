import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Config, ConfigError, loadConfig, parameter, readCommandLine } from '../src/index.ts';

const summary = 'A setting for tests.';

export const port = parameter.integer({ name: 'port', default: 6379, max: 65535, summary });
const databases = parameter.integer({ name: 'databases', default: 16, min: 1, immutable: true, summary });
const delay = parameter.integer({ name: 'delay', default: 0, min: -1, hidden: true, summary });
export const maxmemory = parameter.memory({ name: 'maxmemory', default: 0, summary });
const permissions = parameter.octal({ name: 'unixsocketperm', default: 0, summary });
const readOnly = parameter.boolean({
  name: 'replica-read-only',
  aliases: ['slave-read-only'],
  default: true,
  summary,
});
const loglevel = parameter.enum({ name: 'loglevel', values: ['debug', 'notice'], default: 'notice', summary });
export const logfile = parameter.string({ name: 'logfile', default: '', summary });
export const requirepass = parameter.secret({ name: 'requirepass', summary });
export const bind = parameter.words({ name: 'bind', default: ['*'], summary });
const save = parameter.custom({
  name: 'save',
  default: ['3600 1'],
  summary,
  parse(words) {
    const text = words.join(' ');
    if (!/^(\d+ \d+( |$))*$/.test(text)) throw new ConfigError('Invalid save parameters');
    return [...(text.match(/\d+ \d+/g) ?? [])];
  },
  combine: (earlier, later) => (later.length > 0 ? [...earlier, ...later] : []),
  format: (points) => points.join(' '),
  rewrite: (points) => (points.length > 0 ? points.map((point) => point.split(' ')) : [['']]),
});

export function newConfig() {
  return new Config([
    port,
    databases,
    delay,
    maxmemory,
    permissions,
    readOnly,
    loglevel,
    logfile,
    requirepass,
    bind,
    save,
  ]);
}

export function start(...args) {
  const config = newConfig();
  loadConfig(config, readCommandLine(args));
  return config;
}

/** Writes files into a new folder, with `$DIR` standing for that folder, and returns the path of the first. */
export function writeFiles(files) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cinnabar-config-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const paths = Object.entries(files).map(([name, text]) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text.replaceAll('$DIR', folder));
    return path;
  });
  return paths[0];
}

export const writeConf = (text) => writeFiles({ 'redis.conf': text });

export const show = (config, ...patterns) => Object.fromEntries(config.getByPattern(patterns));
