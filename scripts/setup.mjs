// Makes a clone usable with only Node and npm. With --prepare (npm's hook for packing and git installs), also builds.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, unlinkSync } from 'node:fs';

const { name, packageManager } = JSON.parse(readFileSync('package.json', 'utf8'));

function isInstalled() {
  const installedLock = 'node_modules/.pnpm/lock.yaml';
  // npm prunes the workspace packages' dependencies, and leaves this file when it does.
  if (existsSync('node_modules/.package-lock.json') || !existsSync(installedLock)) return false;
  return readFileSync(installedLock).equals(readFileSync('pnpm-lock.yaml'));
}

function install() {
  // These describe the outer npm command; inherited, they would misdirect the install.
  const outerOnly = /^npm_config_(global|location|prefix|dry_run|omit)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !outerOnly.test(key)));
  console.error('Installing the dependencies...');
  rmSync('node_modules', { recursive: true, force: true });
  execSync(`npx --yes ${packageManager} install --frozen-lockfile --ignore-scripts`, { env, stdio: ['ignore', 2, 2] });
}

/** `npm install -g git+...` links the package to a temporary clone that it then deletes. Give it a real folder. */
function repairGlobalGitInstall() {
  const { env } = process;
  const clone = process.cwd();
  if (env.npm_config_global !== 'true' || env._PACOTE_NO_PREPARE_ || !/git-clone[^/]*$/.test(clone)) return;
  const link = `${env.npm_config_global_prefix}/lib/node_modules/${name}`;
  if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(link) === clone) {
    unlinkSync(link);
    mkdirSync(link);
  }
}

if (!isInstalled()) install();
if (process.argv.includes('--prepare')) {
  execSync('node scripts/bundle.mjs && node scripts/emit-types.mjs', { stdio: ['ignore', 2, 2] });
  repairGlobalGitInstall();
}
