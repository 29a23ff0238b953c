import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { encodeUtf8, matchesGlob } from '@cinnabar/bytes';
import { ConfigError, describeSystemError } from './errors.ts';

const WILDCARD = /[*?[]/;

/** Reads a file as a byte string. */
export function readConfigFile(path: string): string {
  try {
    return fs.readFileSync(path, 'latin1');
  } catch (error) {
    throw new ConfigError(`Fatal error, can't open config file '${path}': ${describeSystemError(error)}`);
  }
}

/** The paths that match an absolute pattern, sorted, as a shell finds them. One with no wildcard stands for itself. */
export function expandGlob(pattern: string): string[] {
  if (!WILDCARD.test(pattern) || fs.existsSync(pattern)) return [pattern];
  const namePattern = basename(pattern);
  const matches = (name: string) =>
    (namePattern.startsWith('.') || !name.startsWith('.')) && matchesGlob(encodeUtf8(namePattern), encodeUtf8(name));
  return expandGlob(dirname(pattern))
    .filter((directory) => fs.statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((directory) =>
      fs
        .readdirSync(directory)
        .filter(matches)
        .sort()
        .map((name) => join(directory, name)),
    );
}

/**
 * Replaces a file so that a crash leaves either the old contents or the new, and the new are on disk on return. It
 * keeps the file's permissions, and writes through a symbolic link. A new file is for its owner alone. Unless
 * it `isSynced`, all that holds for a crash of the process but not of the machine.
 */
export function replaceFile(path: string, contents: Uint8Array, { isSynced = true } = {}): void {
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  const target = existing ? fs.realpathSync(path) : path;
  const temporary = `${target}.${crypto.randomUUID()}.tmp`;
  try {
    withOpenFile(temporary, 'wx', (fd) => {
      if (existing) fs.fchmodSync(fd, existing.mode);
      fs.writeFileSync(fd, contents);
      if (isSynced) fs.fsyncSync(fd);
    });
    fs.renameSync(temporary, target);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
  // The rename lasts only once its directory is synced, which Windows neither needs nor allows.
  if (isSynced && process.platform !== 'win32') withOpenFile(dirname(target), 'r', fs.fsyncSync);
}

function withOpenFile(path: string, flags: string, use: (fd: number) => void): void {
  const fd = fs.openSync(path, flags, 0o600);
  try {
    use(fd);
  } finally {
    fs.closeSync(fd);
  }
}
