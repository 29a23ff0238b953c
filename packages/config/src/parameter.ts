/**
 * How a setting is declared. A declaration is a constant that holds no value, so that any number of servers can share
 * it; each server's values live in its `Config`.
 *
 *   const maxclients = parameter.integer({ name: 'maxclients', default: 10000, min: 1, summary: '...' });
 */
import { ConfigError, WRONG_ARGUMENT_COUNT } from './errors.ts';
import { formatMemory, parseInteger, parseMemory, parseOctal, Range } from './numbers.ts';

interface Traits {
  /** Cannot be changed by CONFIG SET. */
  readonly immutable?: boolean;
  /** Holds a credential: never logged or echoed in an error, and never read as having a trailing comment. */
  readonly sensitive?: boolean;
  /** CONFIG SET changes it only where `enable-protected-configs` allows. */
  readonly protected?: boolean;
  /** CONFIG GET finds it by its exact name, not by a pattern. */
  readonly hidden?: boolean;
  /** A directive, such as `rename-command`, that CONFIG GET and CONFIG SET do not know. */
  readonly fileOnly?: boolean;
  /** Its watchers run even when it is set to the value it has, as when a certificate's file has been renewed. */
  readonly volatile?: boolean;
}

interface Identity extends Traits {
  readonly name: string;
  /** Older names, accepted wherever the name is. */
  readonly aliases?: readonly string[];
  /** One sentence for the manual. */
  readonly summary: string;
}

interface Options<T> extends Identity {
  readonly default: T;
  /** Sees each value once it is parsed. Returns it, or a corrected one, or throws a `ConfigError`. */
  refine?(value: T): T;
}

/** How values turn into words and back. */
interface Syntax<T> {
  /** Takes exactly one word, which may hold spaces. Otherwise it takes any number, and `""` counts as one. */
  readonly singleWord?: boolean;
  /** Its words are byte strings (latin1), both in and out, instead of decoded UTF-8. */
  readonly binary?: boolean;
  /** Throws a `ConfigError` for bad words. `current` serves settings that are changed a part at a time. */
  parse(words: string[], current: T): T;
  /** The value as CONFIG GET shows it. */
  format(value: T): string;
  /** The value as lines of a file, each as its unquoted words after the name. By default, one line from `format`. */
  rewrite?(value: T): string[][];
  /** Adds up repeated lines of a file, as `save` needs. By default the last line wins. */
  combine?(earlier: T, later: T): T;
}

type ParameterKind = 'boolean' | 'integer' | 'memory' | 'octal' | 'enum' | 'string' | 'words' | 'custom';

export interface Parameter<T> extends Options<T>, Syntax<T> {
  readonly kind: ParameterKind;
  /** An enum's values, for the manual. */
  readonly choices?: readonly string[];
}

/** Inclusive; by default 0 and 2^63 - 1. Values are doubles, so those beyond 2^53 are rounded. */
interface Bounds {
  readonly min?: number | bigint;
  readonly max?: number | bigint;
}

function oneWord<T>(
  kind: ParameterKind,
  options: Options<T>,
  parse: (word: string) => T,
  format: (value: T) => string,
): Parameter<T> {
  return { ...options, kind, singleWord: true, parse: (words) => parse(words[0]!), format };
}

function numeric(
  kind: ParameterKind,
  options: Options<number> & Bounds,
  parse: (word: string) => bigint | undefined,
  complaint: string,
): Parameter<number> {
  const range = new Range(options.min, options.max, kind === 'octal' ? 8 : 10);
  return oneWord(
    kind,
    options,
    (word) => range.check(parse(word) ?? refuse(complaint)),
    (value) => range.format(value),
  );
}

function refuse(reason: string): never {
  throw new ConfigError(reason);
}

/** Finds `word` among `values`, in any letter case, or throws Redis's error. */
export function parseChoice<const V extends string>(word: string, values: readonly V[]): V {
  const wanted = word.toLowerCase();
  return (
    values.find((value) => value.toLowerCase() === wanted) ??
    refuse(`argument(s) must be one of the following: ${values.join(', ')}`)
  );
}

function parseBoolean(word: string): boolean {
  return /^(yes|no)$/i.test(word) ? word.toLowerCase() === 'yes' : refuse("argument must be 'yes' or 'no'");
}

function parseWords(words: string[]): string[] {
  // Refusing a trailing comment has the line read again without it.
  if (words.length === 0 || words.some((word) => /^(#|\/\/)/.test(word))) refuse(WRONG_ARGUMENT_COUNT);
  return words.filter((word) => word !== '');
}

export const parameter = {
  /** `yes` or `no`. */
  boolean(options: Options<boolean>): Parameter<boolean> {
    return oneWord('boolean', options, parseBoolean, (value) => (value ? 'yes' : 'no'));
  },

  integer(options: Options<number> & Bounds): Parameter<number> {
    return numeric('integer', options, parseInteger, "argument couldn't be parsed into an integer");
  },

  /** A number of bytes, written with an optional unit: `1k` is 1000 and `1kb` is 1024. */
  memory(options: Options<number> & Bounds): Parameter<number> {
    const declared = numeric('memory', options, parseMemory, 'argument must be a memory value');
    return { ...declared, rewrite: (bytes) => [[formatMemory(BigInt(declared.format(bytes)))]] };
  },

  /** File permissions. */
  octal(options: Options<number> & Bounds): Parameter<number> {
    return numeric('octal', { max: 0o777, ...options }, parseOctal, "argument couldn't be parsed as an octal number");
  },

  enum<const V extends string>(options: Options<NoInfer<V>> & { readonly values: readonly V[] }): Parameter<V> {
    const { values: choices } = options;
    return { ...oneWord('enum', options, (word) => parseChoice(word, choices), String), choices };
  },

  /** Text, decoded as UTF-8. For a password, use `secret`. */
  string(options: Options<string>): Parameter<string> {
    return oneWord('string', options, String, String);
  },

  /** A password: any bytes, always sensitive, and empty unless set. */
  secret(options: Identity): Parameter<Buffer> {
    const declared = oneWord<Buffer>(
      'string',
      { ...options, default: Buffer.alloc(0) },
      (word) => Buffer.from(word, 'latin1'),
      (bytes) => bytes.toString('latin1'),
    );
    return { ...declared, sensitive: true, binary: true };
  },

  /** A list, such as the addresses of `bind`. `""` is the empty list. */
  words(options: Options<readonly string[]>): Parameter<readonly string[]> {
    return {
      ...options,
      kind: 'words',
      parse: parseWords,
      format: (words) => words.join(' '),
      rewrite: (words) => [words.length > 0 ? [...words] : ['']],
    };
  },

  /** A setting with a grammar of its own. */
  custom<T>(options: Options<T> & Syntax<T>): Parameter<T> {
    return { ...options, kind: 'custom' };
  },
};
