/** What a script declares about itself, in its `#!` line or when it registers a function. */
import { splitArguments } from '@cinnabar/bytes';
import { type Flag, ReplyError } from '@cinnabar/kernel';

export const SCRIPT_FLAGS = ['no-writes', 'allow-oom', 'allow-stale', 'no-cluster', 'allow-cross-slot-keys'] as const;

export type ScriptFlag = (typeof SCRIPT_FLAGS)[number];

export function isScriptFlag(name: string): name is ScriptFlag {
  return SCRIPT_FLAGS.includes(name as ScriptFlag);
}

/** The flags that gates should see on the command that runs the script. They judge it as a whole, before it starts. */
export function commandFlagsFor(flags: readonly ScriptFlag[]): Flag[] {
  const result: Flag[] = flags.includes('allow-stale') ? ['stale'] : [];
  if (flags.includes('no-writes')) return result;
  return flags.includes('allow-oom') ? [...result, 'write'] : [...result, 'write', 'denyoom'];
}

/** The words of the first line, and the code after it. That keeps the line break, so that line numbers hold. */
export function splitShebang(source: string): { words: string[] | undefined; code: string } | undefined {
  const end = source.indexOf('\n');
  return end < 0 ? undefined : { words: splitArguments(source.slice(0, end)), code: source.slice(end) };
}

/** Without a `#!` line a script has no flags at all, which is not the same as an empty list. */
export function readScriptHeader(source: string): { flags: ScriptFlag[] | undefined; code: string } {
  if (!source.startsWith('#!')) return { flags: undefined, code: source };
  const shebang = splitShebang(source);
  if (shebang === undefined) throw new ReplyError('ERR Invalid script shebang');
  const [engine, ...options] = shebang.words ?? [];
  if (engine === undefined) throw new ReplyError('ERR Invalid engine in script shebang');
  if (engine !== '#!lua') throw new ReplyError(`ERR Unexpected engine in script shebang: ${engine}`);
  const flags = options.flatMap((option) => {
    if (!option.startsWith('flags=')) throw new ReplyError(`ERR Unknown lua shebang option: ${option}`);
    return (option === 'flags=' ? [] : option.slice('flags='.length).split(',')).map((name) => {
      if (!isScriptFlag(name)) throw new ReplyError(`ERR Unexpected flag in script shebang: ${name}`);
      return name;
    });
  });
  return { flags, code: shebang.code };
}
