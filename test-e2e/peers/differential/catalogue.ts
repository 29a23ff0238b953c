import { basename } from 'node:path';
import type { Declaration } from '../declarations.ts';
import type { Hints, Rule, Words } from './hints.ts';

type Group = { name: string; hints: Hints; commands: Entry[] };
export type Entry = { declaration: Declaration; rule: Rule; hints: Hints; weight: number };

const HINTS = import.meta.glob<Hints>('./groups/*.ts', { eager: true, import: 'default' });

export const GROUP_NAMES = Object.keys(HINTS).map((file) => basename(file, '.ts'));

function rulesFor(name: string, hints: Hints): Rule[] {
  return Object.entries(hints.commands ?? {}).flatMap(([names, rule]) => (names.split(' ').includes(name) ? rule : []));
}

/** The commands that both servers have, as ours declares them, joined with their hints. */
export class Catalogue {
  readonly groups: Group[];
  private readonly entries = new Map<string, Entry>();
  private readonly shared: Set<string>;

  constructor(ours: Map<string, Declaration>, theirs: Map<string, Declaration>) {
    this.shared = new Set([...ours.keys()].filter((name) => theirs.has(name)));
    const runnable = [...ours.values()].filter(
      ({ name, hasSubcommands }) => this.shared.has(name) && !hasSubcommands && !name.endsWith('|help'),
    );
    this.groups = Object.values(HINTS).map((hints, i) => {
      const group: Group = { name: GROUP_NAMES[i]!, hints, commands: [] };
      for (const declaration of runnable) {
        const rules = rulesFor(declaration.name, hints);
        if (declaration.group !== group.name && rules.length === 0) continue;
        const rule: Rule = Object.assign({}, ...rules);
        const entry = { declaration, rule, hints, weight: rule.weight ?? 1 };
        this.entries.set(declaration.name, entry);
        if (entry.weight > 0) group.commands.push(entry);
      }
      return group;
    });
  }

  /** The name of the command or subcommand that `words` calls. */
  nameOf([command = '', subcommand]: Words): string {
    const full = `${command}|${subcommand}`.toLowerCase();
    return this.shared.has(full) ? full : command.toLowerCase();
  }

  ruleFor(words: Words): Rule {
    const rule = this.entries.get(this.nameOf(words))?.rule ?? {};
    const inner = rule.inner?.(words);
    if (inner === undefined) return rule;
    const { normalise, ...rest } = this.ruleFor(inner);
    return {
      ...rest,
      skip: () => !this.canCompare(inner),
      normalise: (reply, _, before) => normalise?.(reply, inner, before) ?? reply,
    };
  }

  /** Whether both servers have the command, and this call of it has one right outcome. */
  canCompare(words: Words): boolean {
    const { weight, skip } = this.ruleFor(words);
    return this.shared.has(this.nameOf(words)) && weight !== 0 && !skip?.(words);
  }
}
