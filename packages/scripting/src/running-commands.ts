/** What EVAL, EVALSHA, FCALL and their read-only forms have in common. */
import {
  type Arguments,
  type Call,
  type CommandDeclaration,
  commandGroup,
  type Ending,
  type Flag,
  keysCountedAt,
  ReplyError,
} from '@cinnabar/kernel';
import { Scripting } from './scripting.ts';

export const command = commandGroup('scripting');

const FLAGS: readonly Flag[] = ['noscript', 'stale', 'skip_monitor', 'no_mandatory_keys'];

/** How gates see a script that declares nothing: it may write, and may not run on a stale replica. */
const UNDECLARED_FLAGS: readonly Flag[] = ['may_replicate'];
const NO_FLAGS: readonly Flag[] = [];

interface RunningCommand {
  readonly name: string;
  /** Completes "Runs ...". */
  readonly subject: string;
  /** The name of the argument that says what to run. */
  readonly argument: string;
  /** The `commandFlags` of what the request would run, if that is known and has any. */
  flagsOf(scripting: Scripting, args: Arguments): readonly Flag[] | undefined;
  run(call: Call, scripting: Scripting, isReadOnly: boolean): Ending;
}

/** Declares the command and its `_RO` form. */
export function runningCommands({ name, subject, argument, flagsOf, run }: RunningCommand): CommandDeclaration[] {
  return [false, true].map((isReadOnly) =>
    command({
      name: isReadOnly ? `${name}_ro` : name,
      summary: `Runs ${subject}${isReadOnly ? ', which may not write' : ''}.`,
      syntax: `${argument} numkeys:integer [key...] [arg...]`,
      arity: -3,
      flags: [...FLAGS, isReadOnly ? 'readonly' : 'may_replicate'],
      keys: [keysCountedAt(2, isReadOnly ? 'RO access' : 'RW access update')],
      flagsFor: (kernel, args) => flagsOf(kernel.get(Scripting), args) ?? (isReadOnly ? NO_FLAGS : UNDECLARED_FLAGS),
      run: (call) => run(call, call.kernel.get(Scripting), isReadOnly),
    }),
  );
}

export function keyCountOf(args: Arguments, notAnInteger?: ReplyError): number {
  const count = args.integer(2, notAnInteger);
  if (count > args.count - 3) throw new ReplyError("ERR Number of keys can't be greater than number of args");
  if (count < 0) throw new ReplyError("ERR Number of keys can't be negative");
  return count;
}

/** The option of SCRIPT FLUSH and FUNCTION FLUSH changes nothing here, since V8 frees memory when it likes. */
export function isFlushSyntax(args: Arguments): boolean {
  return args.count === 2 || (args.count === 3 && (args.is(2, 'sync') || args.is(2, 'async')));
}
