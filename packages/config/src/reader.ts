import { decodeUtf8 } from '@cinnabar/bytes';
import type { Config } from './config.ts';
import { ConfigError, ConfigLineError } from './errors.ts';
import { expandGlob, readConfigFile } from './files.ts';
import { commentStarts, directiveName, invisibleHint, isBlankOrComment, splitLines } from './lines.ts';
import type { Parameter } from './parameter.ts';
import { parseValue, splitWords } from './values.ts';

/** Bounds the depth of includes, and also the work when files include each other many times over. */
const MAX_FILES = 1000;

/** What one line of a file held. */
export interface Directive {
  /** Undefined for an `include`. */
  readonly parameter: Parameter<unknown> | undefined;
  /** The trailing comment with the blanks before it, or nothing. */
  readonly comment: string;
}

/** Applies the lines of configuration files to a `Config` that has no watchers yet. All text is byte strings. */
export class Reader {
  /** The parameters that an included file has set. */
  readonly included = new Set<Parameter<unknown>>();

  readonly #config: Config;
  readonly #seen = new Set<Parameter<unknown>>();
  readonly #openIncludes = new Set<string>();
  #fileCount = 0;

  constructor(config: Config) {
    this.#config = config;
  }

  /** Throws a `ConfigLineError` at the first bad line. `source` names the text in that error. */
  readText(text: string, source: string): void {
    splitLines(text, source).forEach((line, index) => {
      try {
        this.readLine(line);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        throw new ConfigLineError(source, index + 1, this.#withoutSecrets(line), error.message + invisibleHint(line));
      }
    });
  }

  /** Returns undefined for a blank line or a comment. */
  readLine(line: string): Directive | undefined {
    if (isBlankOrComment(line)) return undefined;
    const named = this.#config.find(directiveName(line));
    // A password may hold a space and a `#`: to cut it short would be to guess at a credential.
    const cuts = named?.sensitive ? [] : commentStarts(line, !named || named.kind === 'string');
    let refusal: unknown;
    for (const end of [line.length, ...cuts]) {
      try {
        const parameter = this.#apply(splitWords(line.slice(0, end)));
        return { parameter, comment: end < line.length ? ` ${line.slice(end)}` : '' };
      } catch (error) {
        if (!isRefusal(error)) throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  #apply([name = '', ...words]: string[]): Parameter<unknown> | undefined {
    const config = this.#config;
    if (name.toLowerCase() === 'include' && words.length === 1) {
      for (const path of expandGlob(config.resolvePath(decodeUtf8(words[0]!)))) this.#include(path);
      return undefined;
    }
    const parameter = config.find(name);
    if (!parameter) throw new ConfigError('Bad directive or wrong number of arguments');

    const current = config.get(parameter);
    const value = parseValue(parameter, words, current);
    config.set(parameter, parameter.combine && this.#seen.has(parameter) ? parameter.combine(current, value) : value);
    this.#seen.add(parameter);
    if (this.#openIncludes.size > 0) this.included.add(parameter);
    return parameter;
  }

  #include(path: string): void {
    if (this.#openIncludes.has(path)) throw new ConfigError(`The file '${path}' includes itself`);
    if (++this.#fileCount > MAX_FILES) throw new ConfigError(`More than ${MAX_FILES} files are included`);
    this.#openIncludes.add(path);
    try {
      this.readText(readConfigFile(path), path);
    } finally {
      this.#openIncludes.delete(path);
    }
  }

  /** The line as an error may show it. An unknown name may be a misspelt `requirepass`, so its value is hidden too. */
  #withoutSecrets(line: string): string {
    const text = decodeUtf8(line).trim();
    const name = directiveName(text);
    const parameter = this.#config.find(name);
    const hideFrom = (end: number) => (end < text.length ? `${text.slice(0, end)} (redacted)` : text);
    if (name !== 'include' && (!parameter || parameter.sensitive)) return hideFrom(/^\W*[\w.-]*/.exec(text)![0].length);
    // An option that lacks its value takes the next option for it: --port --requirepass secret.
    for (const option of text.matchAll(/--([\w-]+)"?/g)) {
      if (this.#config.find(option[1]!)?.sensitive) return hideFrom(option.index + option[0].length);
    }
    return text;
  }
}

/** Whether the line in hand was refused, as opposed to a line of a file that it includes. */
export function isRefusal(error: unknown): error is ConfigError {
  return error instanceof ConfigError && !(error instanceof ConfigLineError);
}
