import { type Command, formatSyntax, type Kernel } from '@cinnabar/kernel';
import { byName, code, page, table } from './markdown.ts';

function row(command: Command): string[] {
  const { name, declaration, parent } = command;
  const usage = `${name.replace('|', ' ').toUpperCase()} ${formatSyntax(declaration.syntax ?? '')}`.trim();
  // ACL sees only the container of hidden subcommands.
  const { categories } = parent?.declaration.hidesSubcommands ? parent : command;
  return [code(usage), declaration.summary, categories.join(' ')];
}

export function commandsPage({ commands }: Kernel): string {
  const listed = [...commands.byName.values()]
    .flatMap((command) => [command, ...command.subcommands])
    .filter(({ name, declaration }) => declaration.run !== undefined && !name.endsWith('|help'))
    .sort(byName);
  const groupOf = ({ declaration }: Command): string => declaration.module ?? declaration.group;
  const groups = [...new Set(listed.map(groupOf))].sort();
  const sections = groups.flatMap((group) => [
    `## ${group}`,
    table(['Command', 'What it does', 'ACL categories'], listed.filter((each) => groupOf(each) === group).map(row)),
  ]);
  return page(
    '# Commands',
    `There are ${commands.byName.size} commands. \`[ ]\` is optional, \`|\` separates choices, and \`...\` repeats what it follows. ` +
      'A command with subcommands also has `HELP`. [differences.md](differences.md) says where one departs from Redis.',
    groups.map((group) => `[${group}](#${group.toLowerCase()})`).join(' · '),
    ...sections,
  );
}
