/** Reading and showing the values of settings, for sentinel.conf and the commands alike. */
import { accessSync, constants } from 'node:fs';
import { decodeUtf8 } from '@cinnabar/bytes';
import { type Config, parseInteger } from '@cinnabar/config';
import type { Group } from './protocol/group.ts';

export type Value = string | number | boolean;

const BOUNDS: Readonly<Record<string, readonly [number, number]>> = {
  'announce-port': [0, 65535],
  'master-reboot-down-after-period': [0, Number.MAX_SAFE_INTEGER],
};

/** Reads `word` as the kind of value that `name` has among `values`. Undefined if it is no such thing. */
export function parseValue(values: Readonly<Record<string, Value>>, name: string, word: string): Value | undefined {
  const kind = typeof values[name];
  if (kind === 'string') return word;
  if (kind === 'boolean') return /^(yes|no)$/i.test(word) ? word.toLowerCase() === 'yes' : undefined;
  const [min, max] = BOUNDS[name] ?? [1, Number.MAX_SAFE_INTEGER];
  const value = Number(parseInteger(word));
  return value >= min && value <= max ? value : undefined;
}

export function formatValue(value: Value): string {
  return typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value);
}

/** If the option names a script that cannot be run, says so. */
export function scriptFault(config: Config, option: string, path: string): string | undefined {
  if (!option.endsWith('-script') || path === '') return undefined;
  try {
    accessSync(config.resolvePath(decodeUtf8(path)), constants.X_OK);
    return undefined;
  } catch {
    const kind = option === 'notification-script' ? 'Notification' : 'Client reconfiguration';
    return `${kind} script seems non existing or non executable`;
  }
}

/** To rename a command to itself undoes its renaming. */
export function renameCommand({ renamedCommands }: Group, from: string, to: string): void {
  if (from.toUpperCase() === to.toUpperCase()) renamedCommands.delete(from.toUpperCase());
  else renamedCommands.set(from.toUpperCase(), to);
}
