// Copied to dist/lib, where it runs the bundles beside it from V8's code cache. Beside Node's own loader that saves
// about 45 ms, 6 MB when idle, and 15 MB once V8's compiler threads have run.
const { closeSync, existsSync, fstatSync, openSync, readSync } = require('node:fs');
const { join } = require('node:path');
const { runInNewContext, runInThisContext, Script } = require('node:vm');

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

/**
 * Jest runs each test file in a realm of its own, and its matchers tell that realm's arrays and errors from those of the
 * main one, which is the only one where a script can run. Each use of a global there calls into Node, so they become locals.
 */
function compileInThisRealm(source, filename) {
  const globals = [...runInNewContext('Object.getOwnPropertyNames(globalThis)'), 'Buffer'].filter((name) =>
    /^[A-Z]/.test(name),
  );
  const body = `const { ${globals} } = globalThis; return ${source}\n//# sourceURL=${encodeURI(filename)}`;
  return new Function(body)();
}

/** V8 refuses a cache from another version or other flags, but would trust one from another kind of machine. */
function cacheOf(filename) {
  return `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;
}

function compile(filename) {
  const source = withBytes(filename, (bytes) => bytes.toString('latin1'));
  if (runInThisContext('Object') !== Object) return compileInThisRealm(source, filename);
  const scriptFrom = (cachedData) => new Script(source, { filename, cachedData });
  const cache = cacheOf(filename);
  return (existsSync(cache) ? withBytes(cache, scriptFrom) : scriptFrom()).runInThisContext();
}

/** Runs the bundle of that name, and returns its exports. */
function launch(name) {
  const filename = join(__dirname, `${name}.cjs`);
  const exports = {};
  compile(filename)(require, exports, filename, __dirname, (specifier) => import(specifier));
  return exports;
}

module.exports = { cacheOf, launch };
