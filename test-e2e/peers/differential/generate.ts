/** Makes scenarios: short runs of commands on an empty server, mostly valid by their declarations, some damaged. */
import type { ArgumentTree } from '../declarations.ts';
import type { Catalogue, Entry } from './catalogue.ts';
import { type Draw, EDGE_INTEGERS, NEAR_NUMBERS, ODD_TEXTS } from './draw.ts';
import { times, type Words } from './hints.ts';

const USUAL_LENGTH = 150;
const KEYS_IN_GROUP = 3;
const SMALL_SIZES = [1, 3, 4, 5, 8, 9, 20];
const JUNK = [['0', '1', '-1', 'junk'], EDGE_INTEGERS, NEAR_NUMBERS, ODD_TEXTS];

const isOptional = (tree: ArgumentTree) => tree.flags?.includes('optional') ?? false;

/** Writes one call of one command. */
class CallWriter {
  /** One count serves all repeated arguments and the `numkeys` before them, so that they agree. */
  private readonly repeats: number;

  constructor(
    private readonly entry: Entry,
    private readonly draw: Draw,
    private readonly key: () => string,
  ) {
    this.repeats = draw.pick(draw.chance(0.02) ? [17, 70] : [1, 1, 1, 2, 2, 3, 5]);
  }

  write(): Words {
    const { name, arguments: trees } = this.entry.declaration;
    const command = name.split('|').map((word) => this.inAnyCase(word.toUpperCase()));
    const words = this.sequence(trees);
    return [...command, ...(this.draw.chance(0.12) ? this.damaged(words) : words)];
  }

  private inAnyCase(token: string): string {
    return this.draw.chance(0.1) ? token.toLowerCase() : token;
  }

  private sequence(trees: ArgumentTree[]): Words {
    const { draw } = this;
    const present = trees.filter((tree) => !isOptional(tree) || draw.chance(0.4));
    // Options that are swapped, repeated or in conflict are where parsers differ.
    const options = present.flatMap((tree, i) => (isOptional(tree) ? i : []));
    if (options.length > 0 && draw.chance(0.15)) {
      const [from, to] = [draw.pick(options), draw.pick(options)];
      present.splice(to, 0, draw.chance(0.5) ? present[from]! : present.splice(from, 1)[0]!);
    }
    return present.flatMap((tree) => this.argument(tree));
  }

  private argument(tree: ArgumentTree): Words {
    const token = tree.token === undefined ? [] : [this.inAnyCase(tree.token)];
    const count = tree.flags?.includes('multiple') ? this.repeats : 1;
    if (tree.flags?.includes('multiple_token')) return times(count, () => [...token, ...this.body(tree)]);
    return [...token, ...times(count, () => this.body(tree))];
  }

  private body({ name, type, arguments: children = [] }: ArgumentTree): Words {
    const { draw, entry } = this;
    if (type === 'pure-token') return [];
    if (type === 'block') return this.sequence(children);
    if (type === 'oneof') return this.argument(draw.pick(children));
    const hint = entry.rule.arguments?.[name] ?? entry.hints.arguments?.[name];
    if (hint) return [hint(draw)];
    if (/^num(keys|fields|ids)$/.test(name)) return [String(this.repeats)];
    if (type === 'key') return [this.key()];
    if (type === 'pattern') return [draw.pattern()];
    if (type === 'double') return [draw.float()];
    return [type === 'string' ? draw.element() : draw.integer()];
  }

  private damaged(words: Words): Words {
    const { draw } = this;
    const at = draw.between(0, Math.max(0, words.length - 1));
    const junk = draw.pick(draw.pick(JUNK));
    return draw.pick([
      words.toSpliced(at, 1, junk),
      words.toSpliced(at, 1, junk),
      words.toSpliced(at, 1),
      words.toSpliced(at, 0, junk),
      words.slice(0, at),
      [...words, junk],
    ]);
  }
}

/** A scenario that dwells on the named group, with some commands on keys of any type mixed in. */
export function generateScenario(catalogue: Catalogue, groupName: string, draw: Draw, length = USUAL_LENGTH): Words[] {
  const group = catalogue.groups.find(({ name }) => name === groupName)!;
  if (group.hints.surround) {
    const inner = draw.pick(catalogue.groups.filter(({ hints, commands }) => !hints.surround && commands.length > 0));
    const scenario = generateScenario(catalogue, inner.name, draw, length);
    const keys = scenario.flat().filter((word) => /^[a-z]+:\d$/.test(word));
    const call = () => new CallWriter(draw.weighted(group.commands), draw, () => draw.pick(keys)).write();
    const surrounded = group.hints.surround(scenario, draw, { call, ruleFor: (words) => catalogue.ruleFor(words) });
    return surrounded.filter((words) => catalogue.canCompare(words));
  }
  const typed = catalogue.groups.filter(({ hints, commands }) => hints.keyPrefix && commands.length > 0);
  const generic = catalogue.groups.find(({ name }) => name === 'generic')!;
  const focus = group.hints.keyPrefix ? group : draw.pick(typed);
  const { keyPrefix, smallLimits = {}, largeSizes = SMALL_SIZES, hugeSizes = largeSizes } = focus.hints;
  const scenario: Words[] = draw.chance(0.5) ? [['HELLO', '3']] : [];

  const hasSmallLimits = draw.chance(0.5);
  if (hasSmallLimits) {
    for (const [name, value] of Object.entries(smallLimits)) scenario.push(['CONFIG', 'SET', name, String(value)]);
  }
  draw.size = draw.pick(hasSmallLimits || draw.chance(0.4) ? SMALL_SIZES : largeSizes);
  if (draw.chance(0.03)) draw.size = draw.pick(hugeSizes);
  draw.elements = draw.pick(['integers', 'short', 'any', 'any']);
  for (const { hints } of typed) {
    const sizes = hints === focus.hints ? [draw.size, draw.between(1, draw.size)] : [3];
    sizes.forEach((size, i) => {
      scenario.push(...(hints.populate?.(`${hints.keyPrefix}:${i}`, size, draw) ?? []));
    });
  }

  const key = () => {
    if (draw.chance(0.08)) return `${draw.pick(typed).hints.keyPrefix}:0`;
    return `${keyPrefix}:${draw.between(0, KEYS_IN_GROUP - 1)}`;
  };
  for (let i = 0; i < length; i++) {
    const { commands } = draw.chance(0.06) ? generic : group === generic && draw.chance(0.4) ? focus : group;
    scenario.push(new CallWriter(draw.weighted(commands), draw, key).write());
    // Removals outweigh additions in most groups, and an empty key tests little.
    if (draw.chance(0.02)) scenario.push(...(focus.hints.populate?.(key(), draw.size, draw) ?? []));
  }
  return scenario.filter((words) => catalogue.canCompare(words));
}
