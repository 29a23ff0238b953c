// Copied to dist/lib, where it runs the bundles beside it from V8's code cache. Beside Node's own loader that saves
// about 45 ms, 6 MB when idle, and 15 MB once V8's compiler threads have run.
const { closeSync, fstatSync, openSync, readSync } = require('node:fs');
const { join } = require('node:path');
const { runInThisContext, Script } = require('node:vm');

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

function compile(filename) {
  const source = withBytes(filename, (bytes) => bytes.toString('latin1'));
  // Jest runs each test file in a realm of its own, and its matchers tell that realm's arrays and errors from the main
  // one's. A script can only be run in the main one.
  // biome-ignore lint/security/noGlobalEval: The source is this package's own bundle.
  if (runInThisContext('Object') !== Object) return globalThis.eval(`${source}//# sourceURL=${encodeURI(filename)}`);
  // Another version of Node than the one that made the cache just ignores it.
  return withBytes(
    `${filename}.cache`,
    (cachedData) => new Script(source, { filename, cachedData }),
  ).runInThisContext();
}

/** Runs the bundle of that name, and returns its exports. */
module.exports = function launch(name) {
  const filename = join(__dirname, `${name}.cjs`);
  const exports = {};
  compile(filename)(require, exports, filename, __dirname, (specifier) => import(specifier));
  return exports;
};
