import { ConfigError } from '@cinnabar/config';
import type { CommandDefinition, Module } from '../api/index.ts';
import { VERSION_BASE } from './items.ts';

const NAME = /^[\w.-]+$/;
const TYPE_NAME = /^[\w-]{1,9}$/;

function demand(isSo: boolean, fault: string): void {
  if (!isSo) throw new ConfigError(`The module is not well formed: ${fault}`);
}

function checkCommand(name: string, { run, summary, arity, access, keys }: CommandDefinition<unknown>): void {
  demand(NAME.test(name), `'${name}' cannot be the name of a command`);
  demand(typeof run === 'function' && typeof summary === 'string', `${name} needs a summary and a run function`);
  demand(Number.isInteger(arity) && arity !== 0, `${name} needs an arity`);
  demand(['read', 'write', 'grow'].includes(access), `the access of ${name} must be read, write or grow`);
  if (keys === undefined || keys === 'any') return;
  const { first, last = first, step = 1 } = keys;
  const isRange = [first, last, step].every(Number.isInteger) && first > 0 && step > 0 && (last < 0 || last >= first);
  demand(isRange && Math.max(first, last) < Math.abs(arity), `the keys of ${name} do not fit its arity`);
}

/** A user's module may be plain JavaScript, which no compiler has checked. */
export function checkModule(candidate: unknown): Module<unknown> {
  const module = candidate as Module<unknown>;
  demand(typeof module?.name === 'string' && NAME.test(module.name), 'it needs a name of letters, digits, _, . and -');
  for (const [name, command] of Object.entries(module.commands ?? {})) checkCommand(name, command);
  for (const { name } of [...(module.types ?? []), ...(module.catalogue ? [module.catalogue] : [])]) {
    demand(typeof name === 'string' && TYPE_NAME.test(name), `'${name}' is not up to nine letters, digits, _ and -`);
  }
  for (const { name, version, save, load, size } of module.types ?? []) {
    demand(
      Number.isInteger(version) && version >= 0 && version < VERSION_BASE,
      `${name} needs a version from 0 to 511`,
    );
    demand(
      [save, load, size].every((part) => typeof part === 'function'),
      `${name} needs save, load and size`,
    );
  }
  return module;
}
