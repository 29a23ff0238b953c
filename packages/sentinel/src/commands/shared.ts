import { type Call, type CommandDeclaration, commandGroup, ReplyError } from '@cinnabar/kernel';
import { SentinelDriver } from '../driver.ts';
import type { Context } from '../protocol/context.ts';
import type { Group } from '../protocol/group.ts';
import type { Sentinel } from '../protocol/sentinel.ts';

const NO_SUCH_MASTER = new ReplyError('ERR No such master with that name');
const NOT_SAVED = new ReplyError('ERR Failed to save config file. Check server logs.');

/** Declares `SENTINEL name`. */
export function subcommand(declaration: Omit<CommandDeclaration, 'group' | 'flags'>): CommandDeclaration {
  return commandGroup('sentinel')({ ...declaration, name: `sentinel|${declaration.name}`, flags: ['admin'] });
}

export function contextOf({ kernel }: Call): Context {
  return kernel.get(SentinelDriver).machine.context;
}

export function nowOf({ kernel }: Call): number {
  return kernel.get(SentinelDriver).now();
}

/** The group that the first argument names. */
export function groupOf(call: Call): Group {
  const group = contextOf(call).groups.get(call.args.text(2));
  if (group === undefined) throw NO_SUCH_MASTER;
  return group;
}

/** Makes a change, saves it, and replies OK. If it cannot be saved it still holds, as in Redis. */
export function change({ kernel, reply }: Call, apply: (machine: Sentinel) => void): void {
  const driver = kernel.get(SentinelDriver);
  driver.handle((machine) => {
    apply(machine);
    machine.wakeAll();
  });
  if (driver.save()) reply.ok();
  else reply.error(NOT_SAVED.text);
}
