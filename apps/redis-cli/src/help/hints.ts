/** What may follow the words typed so far. */
import { splitArguments } from '@cinnabar/bytes';
import type { Argument, Catalogue } from './catalogue.ts';

/** How far an argument has taken the words, and what it still offers if they end there. */
interface Match {
  readonly end: number;
  readonly offers: readonly string[];
}

function valueUsage({ type, name, children }: Argument): string {
  if (type === 'oneof') return children.map(usage).join('|');
  return type === 'block' ? usageOfAll(children) : name;
}

function singleUsage(argument: Argument, hasToken: boolean): string {
  const token = hasToken && argument.token !== undefined ? [argument.token || '""'] : [];
  return [...token, ...(argument.type === 'pure-token' ? [] : [valueUsage(argument)])].join(' ');
}

function repetition(argument: Argument): string[] {
  return argument.isMultiple ? [`[${singleUsage(argument, argument.repeatsToken)} ...]`] : [];
}

function usage(argument: Argument): string {
  const text = [singleUsage(argument, true), ...repetition(argument)].join(' ');
  return argument.isOptional ? `[${text}]` : text;
}

export function usageOfAll(sequence: readonly Argument[]): string {
  return sequence.map(usage).join(' ');
}

function fits(type: string, word: string): boolean {
  if (type === 'integer' || type === 'unix-time') return /^[-+]?\d/.test(word);
  return type !== 'double' || /^\(?[-+]?(\.?\d|inf)/i.test(word);
}

function matchOnce(argument: Argument, words: readonly string[], start: number, hasToken: boolean): Match | undefined {
  const { token, type, children } = argument;
  let at = start;
  if (hasToken && token !== undefined && words[at++]!.toUpperCase() !== token.toUpperCase()) return undefined;
  if (type === 'pure-token') return { end: at, offers: [] };
  if (at === words.length) return { end: at, offers: [valueUsage(argument)] };
  if (type === 'block') return matchSequence(children, words, at);
  if (type === 'oneof') return matchFirst(children, words, at)?.match;
  return fits(type, words[at]!) ? { end: at + 1, offers: [] } : undefined;
}

function matchArgument(argument: Argument, words: readonly string[], start: number): Match | undefined {
  let match = matchOnce(argument, words, start, true);
  if (match === undefined) return undefined;
  while (argument.isMultiple && match.end < words.length) {
    const next = matchOnce(argument, words, match.end, argument.repeatsToken);
    if (next === undefined || next.end === match.end) break;
    match = next;
  }
  return { end: match.end, offers: [...match.offers, ...repetition(argument)] };
}

function matchFirst(candidates: readonly Argument[], words: readonly string[], start: number) {
  for (const argument of candidates) {
    const match = matchArgument(argument, words, start);
    if (match !== undefined && match.end > start) return { argument, match };
  }
  return undefined;
}

/** Optional arguments that stand next to each other may come in any order. */
function matchSequence(sequence: readonly Argument[], words: readonly string[], start: number): Match | undefined {
  let last: Match = { end: start, offers: [] };
  let rest = sequence;
  while (rest.length > 0 && last.end < words.length) {
    const firstRequired = rest.findIndex(({ isOptional }) => !isOptional);
    const found = matchFirst(firstRequired < 0 ? rest : rest.slice(0, firstRequired + 1), words, last.end);
    if (found === undefined) return firstRequired < 0 ? last : undefined;
    rest = found.argument.isOptional ? rest.filter((each) => each !== found.argument) : rest.slice(firstRequired + 1);
    last = found.match;
  }
  return { end: last.end, offers: [...last.offers, ...rest.map(usage)] };
}

/** The hint for a line. A last word that fits nothing is taken to be unfinished. */
export function hintFor(catalogue: Catalogue, line: string): string {
  const words = splitArguments(line) ?? [];
  const named = (count: number) => {
    const name = words.slice(0, count).join(' ').toUpperCase();
    return catalogue.find((command) => command.name === name);
  };
  const command = named(2) ?? named(1);
  if (command === undefined) return '';
  const offersAfter = (typed: readonly string[]): string | undefined => {
    const match = matchSequence(command.arguments, typed, 0);
    return match?.end === typed.length ? match.offers.join(' ') : undefined;
  };
  const typed = words.slice(command.name.split(' ').length);
  return offersAfter(typed) ?? (/\s$/.test(line) ? undefined : offersAfter(typed.slice(0, -1))) ?? '';
}
