import type { Flag } from '@cinnabar/kernel';
import { hashString, type LuaFunction } from '@cinnabar/lua';
import { commandFlagsFor, type ScriptFlag } from './flags.ts';

/** What can be run: the body of an EVAL, or a function of a library. */
export class Script {
  readonly kind: 'eval' | 'function';
  /** Of an EVAL, its SHA-1. */
  readonly name: string;
  readonly main: LuaFunction;
  /** Undefined for an EVAL with no `#!` line, whose commands are judged one by one as it calls them. */
  readonly flags: readonly ScriptFlag[] | undefined;
  readonly commandFlags: readonly Flag[] | undefined;
  readonly isReadOnly: boolean;
  readonly allowsOom: boolean;
  readonly mayCrossSlots: boolean;
  /** Added to the numbers of its lines, to tell them from those of other scripts. */
  readonly salt: number;

  constructor(kind: Script['kind'], name: string, main: LuaFunction, flags: readonly ScriptFlag[] | undefined) {
    this.kind = kind;
    this.name = name;
    this.main = main;
    this.flags = flags;
    this.salt = hashString(name);
    this.commandFlags = flags && commandFlagsFor(flags);
    this.isReadOnly = flags?.includes('no-writes') ?? false;
    this.allowsOom = flags?.includes('allow-oom') ?? false;
    this.mayCrossSlots = flags?.includes('allow-cross-slot-keys') ?? true;
  }
}
