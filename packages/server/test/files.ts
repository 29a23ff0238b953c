/** What the tests of snapshots and of the AOF share. */
import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Disk } from '@cinnabar/persistence';
import { ReplyParser, RespWriter, toPlainReply } from '@cinnabar/resp';
import { temporaryFolder } from '../../../test-e2e/support/index.ts';
import { startInProcess } from './in-process.ts';

/** A server with a folder of its own. `run` executes one command at once, and `until` lets time pass. */
export async function startWithFiles({ settings = {}, files = {}, fileSystem, features = [] } = {}) {
  const dir = fs.realpathSync(temporaryFolder());
  for (const [name, bytes] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(dir, name)), { recursive: true });
    fs.writeFileSync(join(dir, name), bytes);
  }
  const disk = fileSystem ?? new ModelDisk();
  disk.root = dir;
  const server = await startInProcess({
    settings: { dir, 'enable-debug-command': 'yes', ...settings },
    features: [{ install: (kernel) => (kernel.get(Disk).fs = disk) }, ...features],
  });
  const client = server.kernel.clients.create();
  return {
    ...server,
    dir,
    run(...words) {
      const frame = new RespWriter();
      const parser = new ReplyParser();
      frame.command(words.map(String));
      server.kernel.runner.run(client, frame.block.view, 0, frame.length);
      parser.feed(Buffer.from(client.output.writer.bytes));
      client.output.writer.length = 0;
      return toPlainReply(parser.next() ?? { type: 'null' });
    },
    info: (name) => new RegExp(`^${name}:(.*)`, 'm').exec(server.kernel.info.render([]))[1],
    async until(isMet) {
      while (!(await isMet())) await server.clock.advance(100);
    },
  };
}

const NO_BYTES = Buffer.alloc(0);

/** Passes writes to the real disk, but only models syncs, so it knows what would outlast a crash. */
export class ModelDisk {
  root = '';
  /** Is called before each call, and may throw in its place. */
  before = (_call) => {};
  #names = new Map();
  #syncedNames = new Map();
  #open = new Map();

  /** The files that could be found after each kind of crash. */
  get images() {
    const image = (names, bytesOf) =>
      Object.fromEntries([...names].map(([path, file]) => [relative(this.root, path), bytesOf(file)]));
    const halfWritten = ({ bytes, synced }) => bytes.subarray(0, (bytes.length + synced.length) >> 1);
    return {
      kill: image(this.#names, (file) => file.bytes),
      'power cut': image(this.#syncedNames, (file) => file.synced),
      'power cut with names ahead of data': image(this.#names, (file) => file.synced),
      'power cut during a write': image(this.#syncedNames, halfWritten),
    };
  }

  openSync(path, flags) {
    this.before('open');
    const fd = fs.openSync(path, flags);
    if (flags.startsWith('w')) this.#names.set(path, { bytes: NO_BYTES, synced: NO_BYTES });
    this.#open.set(fd, { path, file: this.#names.get(path) });
    return fd;
  }

  /** Writes no more than half at a time, as a disk that is filling may. */
  writeSync(fd, bytes, at, length) {
    this.before('write');
    const count = fs.writeSync(fd, bytes, at, at === 0 ? Math.ceil(length / 2) : length);
    const { file } = this.#open.get(fd);
    if (file) file.bytes = Buffer.concat([file.bytes, bytes.subarray(at, at + count)]);
    return count;
  }

  fdatasyncSync(fd) {
    this.before('sync');
    const { path, file } = this.#open.get(fd);
    if (file) file.synced = file.bytes;
    for (const name of this.#syncedNames.keys()) if (dirname(name) === path) this.#syncedNames.delete(name);
    for (const [name, named] of this.#names) if (dirname(name) === path) this.#syncedNames.set(name, named);
  }

  renameSync(from, to) {
    this.before('rename');
    fs.renameSync(from, to);
    if (this.#names.has(from)) this.#names.set(to, this.#names.get(from));
    this.#names.delete(from);
  }

  unlinkSync(path) {
    this.before('unlink');
    fs.unlinkSync(path);
    this.#names.delete(path);
  }

  write = (fd, bytes, at, length, _position, done) => later(() => this.writeSync(fd, bytes, at, length), done);
  fdatasync = (fd, done) => later(() => this.fdatasyncSync(fd), done);
  ftruncateSync = fs.ftruncateSync;
  mkdirSync = fs.mkdirSync;
}

function later(call, done) {
  nextTurn()
    .then(call)
    .then((result) => done(null, result), done);
}

export function diskFull() {
  return Object.assign(new Error('No space left on device'), { syscall: 'write', code: 'ENOSPC' });
}

/** A seeded source of whole numbers below a bound. */
export function randomFrom(seed) {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % bound;
  };
}

/** One value of each type, with `size` elements, under keys that start with `prefix`. */
export function fillEveryType(run, prefix, size) {
  const elements = Array.from({ length: size }, (_, i) => `element:${i}`);
  const numbered = elements.flatMap((element, i) => [i, element]);
  run('SET', `${prefix}string`, elements.join());
  run('RPUSH', `${prefix}list`, ...elements);
  run('SADD', `${prefix}set`, ...elements);
  run('SADD', `${prefix}integers`, ...elements.keys());
  run('ZADD', `${prefix}zset`, ...numbered);
  run('HSET', `${prefix}hash`, ...numbered);
  run('HSET', `${prefix}timed`, ...numbered);
  run('HEXPIRE', `${prefix}timed`, 100_000, 'FIELDS', 1, 0);
  for (let i = 1; i <= size; i++) run('XADD', `${prefix}stream`, `${i}-1`, 'field', i);
  run('XGROUP', 'CREATE', `${prefix}stream`, 'group', 0);
  run('XREADGROUP', 'GROUP', 'group', 'reader', 'COUNT', 2, 'STREAMS', `${prefix}stream`, '>');
}
