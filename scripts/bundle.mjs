// Builds dist/: one bundle for each executable and for the library.
import { execFile } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { build } from 'rolldown';
import { buildDashboardPage } from './dashboard-page.mjs';
import { v8Plugins } from './v8-plugins.mjs';

const { bin } = JSON.parse(readFileSync('package.json', 'utf8'));
const page = await buildDashboardPage();

/** The executables whose start-up time counts enough to give them a code cache. */
const LAUNCHED = ['redis-server', 'redis-sentinel', 'redis-cli'];
const SHEBANG = '#!/usr/bin/env node';
const API = 'packages/server/src/api.ts';

/** The bundle as the function that launch.cjs calls. */
function toLaunchable(code) {
  // It reads a byte a character. Anything else is in a string or a pattern, where an escape means the same.
  const ascii = code.replace(/[^\t-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  // Code that comes from a cache cannot import by itself.
  const body = ascii.replaceAll('await import(', 'await __import(');
  return `(function (require, exports, __filename, __dirname, __import) {${body}\n})`;
}

// One build for each entry: calls across shared chunks are half again as slow as calls within a file.
function bundle(input, output) {
  return build({
    input,
    platform: 'node',
    transform: { target: 'node20' },
    optimization: { inlineConst: { mode: 'all' } },
    checks: { bundlerTimings: false },
    plugins: [...v8Plugins, page.plugin],
    output: { codeSplitting: false, comments: false, ...output },
  });
}

async function bundleForLaunch(input, name) {
  const file = `dist/lib/${name}.cjs`;
  const built = await bundle(input, { file, format: 'cjs', strict: true });
  writeFileSync(file, toLaunchable(built.output[0].code));
  await promisify(execFile)(process.execPath, ['scripts/rehearse.cjs', name], { timeout: 30_000 }).catch((error) => {
    console.warn(`${name} will start more slowly, as it did not run here: ${error.message}${error.stdout}`);
  });
  return built;
}

async function bundleExecutable([name, file]) {
  const input = `apps/${name.replace('cinnabar-', '')}/src/main.ts`;
  const isLaunched = LAUNCHED.includes(name);
  if (isLaunched) writeFileSync(file, `${SHEBANG}\nrequire('../lib/launch.cjs').launch('${name}');\n`);
  const built = await (isLaunched
    ? bundleForLaunch(input, name)
    : bundle(input, { file, banner: SHEBANG, format: 'cjs', strict: true }));
  chmodSync(file, 0o755);
  return built;
}

/** Node launches one copy for both module systems. A user's bundler cannot follow that, and takes the plain module. */
async function bundleLibrary() {
  const file = 'dist/lib/library.js';
  const [built, plain] = await Promise.all([bundleForLaunch(API, 'library'), bundle(API, { file, format: 'esm' })]);
  // It requires only Node's own modules, and has no `import.meta` once it is bundled as CommonJS.
  writeFileSync(
    file,
    plain.output[0].code.replace('createRequire(import.meta.url)', 'createRequire(process.execPath)'),
  );
  const exported = `export const { ${plain.output[0].exports.join(', ')} } = createRequire(import.meta.url)('./index.cjs');`;
  writeFileSync('dist/index.js', `import { createRequire } from 'node:module';\n${exported}\n`);
  writeFileSync('dist/index.cjs', "module.exports = require('./lib/launch.cjs').launch('library');\n");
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
mkdirSync('dist/bin', { recursive: true });
cpSync('scripts/launch.cjs', 'dist/lib/launch.cjs');
const builds = await Promise.all([
  page.built,
  ...Object.entries(bin).map(bundleExecutable),
  bundle('apps/cluster-trib/src/index.ts', { file: 'dist/lib/cluster-commands.js', format: 'esm' }),
  bundleLibrary(),
]);
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', licenceNotices(builds).join('\n\n----\n\n'));
// Node decides how to load a file without an extension by the nearest package.json.
writeFileSync('dist/bin/package.json', '{ "type": "commonjs" }\n');
