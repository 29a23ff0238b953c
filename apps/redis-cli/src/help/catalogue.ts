/** What is known about each command, for help, hints and completion. */
import type { RespClient } from '@cinnabar/net';
import type * as Library from '@cinnabar/server/api';

export interface Argument {
  readonly name: string;
  readonly type: string;
  readonly token: string | undefined;
  readonly isOptional: boolean;
  readonly isMultiple: boolean;
  readonly repeatsToken: boolean;
  readonly children: readonly Argument[];
}

export interface CommandHelp {
  /** In upper case, with a space before a subcommand. */
  readonly name: string;
  readonly summary: string;
  readonly since: string | undefined;
  readonly group: string;
  readonly arguments: readonly Argument[];
}

/** Sorted by name. */
export type Catalogue = readonly CommandHelp[];

function listOf(reply: unknown): unknown[] {
  return Array.isArray(reply) ? reply : [];
}

function fieldsOf(reply: unknown): Map<string, unknown> {
  const items = listOf(reply);
  return new Map(items.flatMap((item, at) => (at % 2 === 0 ? [[String(item), items[at + 1]] as const] : [])));
}

function readArgument(reply: unknown): Argument {
  const fields = fieldsOf(reply);
  const flags = listOf(fields.get('flags'));
  return {
    name: String(fields.get('display_text') ?? fields.get('name')),
    type: String(fields.get('type')),
    token: fields.get('token')?.toString(),
    isOptional: flags.includes('optional'),
    isMultiple: flags.includes('multiple'),
    repeatsToken: flags.includes('multiple_token'),
    children: listOf(fields.get('arguments')).map(readArgument),
  };
}

function readCommands(reply: unknown): CommandHelp[] {
  return [...fieldsOf(reply)].flatMap(([name, docs]) => {
    const fields = fieldsOf(docs);
    const command = {
      name: name.replace('|', ' ').toUpperCase(),
      summary: String(fields.get('summary') ?? ''),
      since: fields.get('since')?.toString(),
      group: String(fields.get('group')),
      arguments: listOf(fields.get('arguments')).map(readArgument),
    };
    return [command, ...readCommands(fields.get('subcommands'))];
  });
}

/** Reads a reply to COMMAND DOCS, in which maps are flat arrays. */
export function readCatalogue(docs: unknown): Catalogue {
  return readCommands(docs).sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The library lies beside the executables. Loading it only now keeps the server out of this program's start. */
async function askOwnServer(): Promise<unknown> {
  const library = new URL('../index.js', import.meta.url).href;
  const { startServer } = (await import(library)) as typeof Library;
  const server = await startServer();
  return server.call('COMMAND', 'DOCS').finally(() => server.close());
}

/** The server's own account of its commands, or ours if it is absent, too old, or wants a password first. */
export async function loadCatalogue(client: RespClient | undefined): Promise<Catalogue> {
  return readCatalogue((await client?.call('COMMAND', 'DOCS').catch(() => undefined)) ?? (await askOwnServer()));
}
