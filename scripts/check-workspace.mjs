// Checks the layering of the packages, and that the lock file is portable.
import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** A package may depend only on those before it. Biome sees to it that each imports only what it declares. */
const LAYERS = [
  'simulator',
  'bytes',
  'resp',
  'config',
  'structures',
  'lua',
  'net',
  'kernel',
  'keyspace',
  'rdb',
  'commands',
  'scripting',
  'persistence',
  'replication',
  'cluster',
  'sentinel',
  'modules',
  'topology',
  'server',
];
const SCOPE = '@cinnabar/';

function layeringFaults(name) {
  if (!LAYERS.includes(name)) return [`packages/${name} has no place in LAYERS, in scripts/check-workspace.mjs`];
  const below = LAYERS.slice(0, LAYERS.indexOf(name));
  const { dependencies = {} } = JSON.parse(readFileSync(`packages/${name}/package.json`, 'utf8'));
  return Object.keys(dependencies)
    .filter((dependency) => dependency.startsWith(SCOPE) && !below.includes(dependency.slice(SCOPE.length)))
    .map((dependency) => `packages/${name} depends on ${dependency}, which is not in a lower layer`);
}

const packages = readdirSync('packages').filter((name) => existsSync(`packages/${name}/package.json`));
const faults = packages.flatMap(layeringFaults);
if (/https?:|tarball/.test(readFileSync('pnpm-lock.yaml', 'utf8').replace(/^\s*deprecated:.*$/gm, ''))) {
  faults.push('pnpm-lock.yaml holds a URL, which would tie every install to one registry');
}

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
