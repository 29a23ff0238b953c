#!/usr/bin/env node
// redis-server is a copy of this file, which runs the bundle of the same name in dist/lib.
//
// Node's own loader frees a buffer of the bundle's size. After that glibc keeps twice as much free memory in the heap
// of every thread, for good, which adds about 15 MB once V8's compiler threads have run. Here nothing large is freed.
const { readFileSync } = require('node:fs');
const { basename, join } = require('node:path');

const bundle = join(__dirname, '..', 'lib', `${basename(__filename)}.cjs`);
exports.source = readFileSync(bundle);
module._compile(exports.source.toString('latin1'), bundle);
