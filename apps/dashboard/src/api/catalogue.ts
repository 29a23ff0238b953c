/** What the console completes, from the server's own description of its commands. */
import type { PlainReply } from '@cinnabar/resp';
import { attempt, TopologyError } from '@cinnabar/topology';
import * as v from 'valibot';
import { pairsOf, query } from './procedure.ts';

export interface CommandHelp {
  readonly name: string;
  readonly syntax: string;
  readonly summary: string;
}

interface Doc {
  readonly name?: string;
  readonly type?: string;
  readonly token?: string;
  readonly display_text?: string;
  readonly summary?: string;
  readonly flags?: string[];
  readonly arguments?: PlainReply[];
  readonly subcommands?: PlainReply[];
}

const docOf = (reply: PlainReply): Doc => Object.fromEntries(pairsOf(reply));

function syntaxOf(argument: PlainReply): string {
  const { name, type, token, display_text = name, flags = [], arguments: parts } = docOf(argument);
  const body = parts?.map(syntaxOf).join(type === 'oneof' ? ' | ' : ' ') ?? display_text;
  const once = [token, type !== 'pure-token' && body].filter(Boolean).join(' ');
  const text = flags.includes('multiple') ? `${once} …` : once;
  if (flags.includes('optional')) return `[${text}]`;
  return type === 'oneof' ? `<${text}>` : text;
}

function helpOf(docs: PlainReply): CommandHelp[] {
  return pairsOf<PlainReply>(docs).flatMap(([name, reply]) => {
    const { summary = '', arguments: parts = [], subcommands } = docOf(reply);
    if (subcommands !== undefined) return helpOf(subcommands);
    return { name: name.replace('|', ' ').toUpperCase(), syntax: parts.map(syntaxOf).join(' '), summary };
  });
}

export const listCommands = query({ node: v.string() }, async (site, { node }): Promise<CommandHelp[]> => {
  const { address } = site.node(node);
  const docs = await attempt(site.connections.call(address, 'COMMAND', 'DOCS'));
  if (!(docs instanceof TopologyError)) return helpOf(docs);
  // Before Redis 7 there are only names.
  const entries = (await site.connections.call(address, 'COMMAND')) as [string][];
  return entries.map(([name]) => ({ name: name.toUpperCase(), syntax: '', summary: '' }));
});
