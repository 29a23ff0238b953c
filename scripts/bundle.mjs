// Builds dist/: one bundle for each executable and for the library.
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { build } from 'rolldown';
import { buildDashboardPage } from './dashboard-page.mjs';
import { v8Plugins } from './v8-plugins.mjs';

const { bin } = JSON.parse(readFileSync('package.json', 'utf8'));
const page = await buildDashboardPage();

/** The bundle as the function that launcher.cjs calls. */
function toLaunchable(code) {
  // It reads a byte a character. Anything else is in a string or a pattern, where an escape means the same.
  const ascii = code.replace(/[^\t-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  // Code that comes from a cache cannot import by itself.
  const body = ascii.replaceAll('await import(', 'await __import(');
  return `(function (require, module, exports, __filename, __dirname, __import) {${body}\n})`;
}

// One build for each entry: calls across shared chunks are half again as slow as calls within a file.
function bundle(input, output) {
  return build({
    input,
    platform: 'node',
    transform: { target: 'node20' },
    optimization: { inlineConst: { mode: 'all' } },
    plugins: [...v8Plugins, page.plugin],
    output: { codeSplitting: false, comments: false, ...output },
  });
}

async function bundleExecutable([name, file]) {
  const isLaunched = name === 'redis-server';
  const output = isLaunched ? { file: `dist/lib/${name}.cjs` } : { file, banner: '#!/usr/bin/env node' };
  const app = name.replace('cinnabar-', '');
  const built = await bundle(`apps/${app}/src/main.ts`, { format: 'cjs', strict: true, ...output });
  if (isLaunched) {
    const source = toLaunchable(built.output[0].code);
    writeFileSync(output.file, source);
    writeFileSync(`${output.file}.cache`, new Script(source, { filename: output.file }).createCachedData());
    cpSync('scripts/launcher.cjs', file);
  }
  chmodSync(file, 0o755);
  return built;
}

/** The libraries are bundled in, and their licences ask that their notices go with them. */
function licenceNotices(builds) {
  const modules = builds.flatMap(({ output }) => output[0].moduleIds);
  const folders = new Set(modules.flatMap((id) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`))].join('\n\n');
  });
}

rmSync('dist', { recursive: true, force: true });
const builds = await Promise.all([
  page.built,
  ...Object.entries(bin).map(bundleExecutable),
  bundle('apps/cluster-trib/src/index.ts', { file: 'dist/lib/cluster-commands.js', format: 'esm' }),
  bundle('packages/server/src/api.ts', { file: 'dist/index.js', format: 'esm' }),
  bundle('packages/server/src/api.ts', { file: 'dist/index.cjs', format: 'cjs', strict: true }),
]);
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', licenceNotices(builds).join('\n\n----\n\n'));
// Node decides how to load a file without an extension by the nearest package.json.
writeFileSync('dist/bin/package.json', '{ "type": "commonjs" }\n');
