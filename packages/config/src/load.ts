import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { encodeUtf8, quote, splitArguments } from '@cinnabar/bytes';
import type { Config } from './config.ts';
import { dir } from './dir.ts';
import { expandGlob, readConfigFile } from './files.ts';
import { Reader } from './reader.ts';

/** Settings by name, as a program gives them. An array is several lines: `{ save: ['900 1', '60 1000'] }`. */
export type Settings = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

/** Where a server's settings come from. Each source overrides those above it. */
export interface ConfigSources {
  /** Where this kind of server departs from the parameters' own defaults. */
  readonly defaults?: Settings | undefined;
  /** The path of a redis.conf. */
  readonly file?: string | undefined;
  /** What was piped to standard input, as a byte string. */
  readonly stdin?: string | undefined;
  /** The command line's options, as the lines of a file in a byte string. */
  readonly options?: string | undefined;
  readonly settings?: Settings | undefined;
}

/** Options that may stand without a value, and what they then mean. Any other takes the next argument, even `--x`. */
const BARE_OPTIONS = new Map([
  ['save', 'save ""'],
  ['sentinel', 'sentinel'],
]);

/** Fills a new `Config`, before anything watches it. Throws a `ConfigError` that says what is wrong, and where. */
export function loadConfig(config: Config, { defaults, file, stdin, options, settings }: ConfigSources): void {
  // Pinned now, as a host process may change its directory later.
  config.set(dir, config.resolvePath('.'));
  const reader = new Reader(config);
  if (defaults) reader.readText(formatSettings(config, defaults), 'the defaults');
  if (file !== undefined) {
    config.file = resolve(file);
    for (const path of expandGlob(config.file)) reader.readText(readConfigFile(path), path);
  }
  if (stdin) reader.readText(stdin, 'standard input');
  if (options) reader.readText(options, 'the command line');
  if (settings) reader.readText(formatSettings(config, settings), 'the options');
}

/** Reads `[redis.conf] [--name value ...] [-]`, and standard input if a first or last `-` asks for it. */
export function readCommandLine(args: readonly string[]): ConfigSources {
  const file = args[0]?.startsWith('-') ? undefined : args[0];
  const lines: string[] = [];
  let readsStdin = false;
  let needsValue = false;
  for (let index = file === undefined ? 0 : 1; index < args.length; index++) {
    const arg = encodeUtf8(args[index]!);
    if (arg === '-' && (index === 0 || index === args.length - 1)) {
      readsStdin = true;
    } else if (arg.startsWith('--') && !needsValue) {
      const option = arg.slice(2);
      const isAlone = args[index + 1]?.startsWith('--') ?? true;
      const bare = isAlone ? BARE_OPTIONS.get(option.toLowerCase()) : undefined;
      lines.push(bare ?? option);
      // One argument may hold both the name and the value: "--port 6380".
      needsValue = bare === undefined && splitArguments(option)?.length === 1;
    } else {
      lines.push(`${lines.pop() ?? ''} ${quote(arg)}`);
      needsValue = false;
    }
  }
  return { file, stdin: readsStdin ? readFileSync(0, 'latin1') : undefined, options: lines.join('\n') };
}

function formatSettings(config: Config, settings: Settings): string {
  const lines = Object.entries(settings).flatMap(([name, setting]) =>
    [setting ?? []].flat().map((value) => {
      const text = encodeUtf8(typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value));
      const words = config.find(name)?.fileOnly ? splitArguments(text) : undefined;
      return [encodeUtf8(name), ...(words ?? [text]).map(quote)].join(' ');
    }),
  );
  return lines.join('\n');
}
