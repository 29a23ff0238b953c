/** Carries values between a parameter and the byte strings of files and commands. */
import { decodeUtf8, encodeUtf8, quote, quoteIfNeeded, splitArguments } from '@cinnabar/bytes';
import { ConfigError, WRONG_ARGUMENT_COUNT } from './errors.ts';
import type { Parameter } from './parameter.ts';

export function splitWords(line: string): string[] {
  const words = splitArguments(line);
  if (!words) throw new ConfigError('Unbalanced quotes in configuration line');
  return words;
}

/** Parses the words that follow a parameter's name. */
export function parseValue<T>(parameter: Parameter<T>, given: string[], current: T): T {
  if (parameter.singleWord && given.length !== 1) throw new ConfigError(WRONG_ARGUMENT_COUNT);
  const words = isPacked(parameter, given) ? splitWords(given[0]!) : given;
  const value = parameter.parse(parameter.binary ? words : words.map(decodeUtf8), current);
  return parameter.refine ? parameter.refine(value) : value;
}

export function formatValue<T>(parameter: Parameter<T>, value: T): string {
  return toBytes(parameter, parameter.format(value));
}

/** The lines of a file that give `parameter` this value. */
export function formatLines<T>(parameter: Parameter<T>, value: T): string[] {
  const lines = parameter.rewrite?.(value) ?? [defaultWords(parameter, value)];
  return lines.map((words) => {
    const bytes = words.map((word) => toBytes(parameter, word));
    // A lone word is split once more when it is read, so it needs a second layer of quotes.
    const written = isPacked(parameter, bytes) ? bytes.map(quoteIfNeeded) : bytes;
    return [parameter.name, ...written.map(parameter.kind === 'string' ? quote : quoteIfNeeded)].join(' ');
  });
}

/** CONFIG SET, and often a shell, passes all the words of a list as one: `--save "60 1"`. */
function isPacked(parameter: Parameter<unknown>, words: string[]): boolean {
  return !parameter.singleWord && !parameter.fileOnly && words.length === 1 && words[0] !== '';
}

function defaultWords<T>(parameter: Parameter<T>, value: T): string[] {
  const text = parameter.format(value);
  return parameter.singleWord ? [text] : text.split(' ');
}

function toBytes(parameter: Parameter<unknown>, text: string): string {
  return parameter.binary ? text : encodeUtf8(text);
}
