#!/usr/bin/env node
// redis-server is a copy of this file, which runs the bundle of the same name in dist/lib. Beside Node's own loader
// it saves about 6 MB when idle, and 15 MB once V8's compiler threads have run.
const { closeSync, fstatSync, openSync, readSync } = require('node:fs');
const { basename, dirname, join } = require('node:path');
const { Script } = require('node:vm');

/**
 * Lends the file's bytes, in memory that does not come from malloc: once glibc has freed a block this large, it keeps
 * twice as much free memory in the heap of every thread, for good.
 */
function withBytes(path, use) {
  const file = openSync(path);
  const { size } = fstatSync(file);
  const memory = new ArrayBuffer(size, { maxByteLength: size });
  const bytes = Buffer.from(memory, 0, size);
  readSync(file, bytes);
  closeSync(file);
  const result = use(bytes);
  memory.resize(0);
  return result;
}

const filename = join(__dirname, '..', 'lib', `${basename(__filename)}.cjs`);
const source = withBytes(filename, (bytes) => bytes.toString('latin1'));
// The cache spares parsing. Another version of Node than the one that made it just ignores it.
const script = withBytes(`${filename}.cache`, (cachedData) => new Script(source, { filename, cachedData }));
script.runInThisContext()(require, { exports: {} }, {}, filename, dirname(filename), (specifier) => import(specifier));
