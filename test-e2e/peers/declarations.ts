import type { Client, Value } from '../support/standalone.ts';

/** An argument as COMMAND DOCS describes it. */
export type ArgumentTree = {
  name: string;
  type: string;
  token?: string;
  key_spec_index?: number;
  flags?: string[];
  arguments?: ArgumentTree[];
};

export type Declaration = {
  /** A subcommand's is like `object|encoding`. */
  name: string;
  group: string;
  arity: number;
  flags: string[];
  keyPositions: number[];
  categories: string[];
  tips: string[];
  keySpecs: Record<string, Value>[];
  arguments: ArgumentTree[];
  hasSubcommands: boolean;
};

type Info = [string, number, string[], number, number, number, string[], string[], Record<string, Value>[], Info[]];
type Docs = Record<string, { group: string; arguments?: ArgumentTree[]; subcommands?: Docs }>;

function merge(infos: Info[], docs: Docs): Declaration[] {
  return infos.flatMap(([name, arity, flags, first, last, step, categories, tips, keySpecs, subcommands]) => {
    const { group, arguments: trees = [], subcommands: subcommandDocs = {} } = docs[name]!;
    const hasSubcommands = subcommands.length > 0;
    const keyPositions = [first, last, step];
    return [
      { name, group, arity, flags, keyPositions, categories, tips, keySpecs, arguments: trees, hasSubcommands },
      ...merge(subcommands, subcommandDocs),
    ];
  });
}

/** What a server says of each of its commands and subcommands, in order of name. The client must speak RESP3. */
export async function fetchDeclarations(client: Client): Promise<Map<string, Declaration>> {
  const declarations = merge(await client.call<Info[]>('COMMAND'), await client.call<Docs>('COMMAND', 'DOCS'));
  declarations.sort((a, b) => (a.name < b.name ? -1 : 1));
  return new Map(declarations.map((declaration) => [declaration.name, declaration]));
}
