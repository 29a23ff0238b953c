/** The history and the preferences, in the files that redis-cli uses. The shell works without either. */
import { appendFileSync, chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { splitArguments } from '@cinnabar/bytes';

export const HISTORY_LINES = 1000;
const OWNER_ONLY = { mode: 0o600 };
const SECRET =
  /^(\S*\d )?(auth|acl (set|get|del)user|(hello|migrate)( .*)? auth2?|(config|sentinel) .* (\S*pass|masterauth|primaryauth|masteruser|\S*-user))( |$)/is;

function pathOf(variable: string, name: string): string {
  return process.env[variable] || join(homedir(), name);
}

function readLines(path: string): string[] {
  try {
    return new TextDecoder()
      .decode(readFileSync(path))
      .split(/[\r\n]/)
      .filter((line) => line.trim() !== '');
  } catch {
    return [];
  }
}

export function readPreferences(): string[] {
  return readLines(pathOf('REDISCLI_RCFILE', '.redisclirc'));
}

/** Judges a line with a quote left open too: a mistyped password is still nearly the password. */
export function holdsSecret(line: string): boolean {
  return SECRET.test((splitArguments(line) ?? line.replace(/["']/g, ' ').trim().split(/\s+/)).join(' '));
}

export class History {
  private readonly path = pathOf('REDISCLI_HISTFILE', '.rediscli_history');
  private lineCount = 0;

  /** The newest first. */
  load(): string[] {
    const lines = readLines(this.path);
    this.lineCount = lines.length;
    return lines.slice(-HISTORY_LINES).reverse();
  }

  /** Appends, so that shells that run side by side keep each other's lines. */
  add(line: string): void {
    try {
      appendFileSync(this.path, `${line}\n`, OWNER_ONLY);
      // Another program may have made the file. A device, such as /dev/null, is everyone's.
      if (statSync(this.path).isFile()) chmodSync(this.path, OWNER_ONLY.mode);
      if (++this.lineCount < 2 * HISTORY_LINES) return;
      writeFileSync(this.path, `${this.load().reverse().join('\n')}\n`, OWNER_ONLY);
      this.lineCount = HISTORY_LINES;
    } catch {
      // A home folder that cannot be written, as in many containers, costs only the history.
    }
  }
}
