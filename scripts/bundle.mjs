// Builds dist/: one self-contained file for each executable and for the library.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

const { bin } = JSON.parse(readFileSync('package.json', 'utf8'));

/** V8 treats a `const` class as a constant in optimised code, and a `var` one as something to load and check. */
const constantClasses = {
  name: 'constant-classes',
  renderChunk: (code) => code.replace(/^var (?=[\w$]+ = class\b)/gm, 'const '),
};

// One build for each entry: calls across shared chunks are half again as slow as calls within a file.
function bundle(input, output) {
  return build({
    input,
    platform: 'node',
    transform: { target: 'node20' },
    optimization: { inlineConst: { mode: 'all' } },
    plugins: [constantClasses],
    output: { codeSplitting: false, comments: false, ...output },
  });
}

async function bundleExecutable([name, file]) {
  await bundle(`apps/${name}/src/main.ts`, { file, format: 'cjs', strict: true, banner: '#!/usr/bin/env node' });
  chmodSync(file, 0o755);
}

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  ...Object.entries(bin).map(bundleExecutable),
  bundle('packages/server/src/api.ts', { file: 'dist/index.js', format: 'esm' }),
  bundle('packages/server/src/api.ts', { file: 'dist/index.cjs', format: 'cjs', strict: true }),
]);
// Node decides how to load a file without an extension by the nearest package.json.
writeFileSync('dist/bin/package.json', '{ "type": "commonjs" }\n');
