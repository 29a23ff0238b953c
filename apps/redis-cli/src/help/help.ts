import { VERSION } from '../usage.ts';
import type { Catalogue, CommandHelp } from './catalogue.ts';
import { usageOfAll } from './hints.ts';

const OVERVIEW = `${VERSION}
  help <command>       What a command does, and its arguments
  help @<group>        The commands of a group; Tab lists the groups
  <count> <command>    Run a command several times
  connect <host> <port>
  :set hints           Show arguments as you type; ":set nohints" stops that
  clear, quit
Lines of ":set" in ~/.redisclirc run at the start.
`;

export function asksForHelp(words: readonly string[]): boolean {
  return /^(help|\?)$/i.test(words[0]!);
}

function entry({ name, summary, since, group, arguments: args }: CommandHelp, showsGroup: boolean): string {
  const facts = Object.entries({ summary, since, group: showsGroup ? group : undefined })
    .filter(([, value]) => value !== undefined)
    .map(([label, value]) => `  \x1b[33m${label}:\x1b[0m ${value}\r\n`);
  return `\r\n  \x1b[1m${name}\x1b[0m \x1b[90m${usageOfAll(args)}\x1b[0m\r\n${facts.join('')}`;
}

export function formatHelp(catalogue: Catalogue, topic: readonly string[]): string {
  if (topic.length === 0) return OVERVIEW;
  const wanted = topic.join(' ').toUpperCase();
  const isGroup = wanted.startsWith('@');
  const found = catalogue.filter(({ name, group }) =>
    isGroup ? `@${group.toUpperCase()}` === wanted : `${name} `.startsWith(`${wanted} `),
  );
  return `${found.map((command) => entry(command, !isGroup)).join('')}\r\n`;
}

/** The names that could finish the line, in the letter case that it uses, and the part of it that they replace. */
export function complete(catalogue: Catalogue, line: string): [completions: string[], typed: string] {
  const typed = line.replace(/^\s*(help\s+)?/i, '');
  const groups = /^\s*help\s/i.test(line) ? new Set(catalogue.map(({ group }) => `@${group}`)) : [];
  const completions = [...catalogue.map(({ name }) => name), ...groups]
    .filter((name) => name.toUpperCase().startsWith(typed.toUpperCase()))
    .map((name) => typed + (/[a-z]/.test(typed) ? name.toLowerCase() : name).slice(typed.length));
  return [completions, typed];
}
