import { type Reply, type ServerProcess, toWire } from '../../support/standalone.ts';
import { type ArgumentTree, fetchDeclarations } from '../declarations.ts';
import { Catalogue } from './catalogue.ts';
import { Draw } from './draw.ts';
import { generateScenario } from './generate.ts';
import { type Difference, OracleFailure, Pair } from './pair.ts';
import { shrink } from './shrink.ts';

type Options = { seed: number; commands: number; groups: string[]; maxDifferences: number; seconds?: number };
type Outcome = { compared: number; differences: number; oracleFailures: number; onlyFailed: string[] };

/** Long scenarios wander further from how their keys were filled, and spend less of their time on that. */
const LENGTHS = [150, 400, 1000];
const LONGEST_SHOWN = 700;
const MOST_COMMANDS_SHOWN = 25;

function abridge(text: string, from = 0): string {
  const rest = text.length - from - LONGEST_SHOWN;
  return `${from ? '...' : ''}${text.slice(from, from + LONGEST_SHOWN)}${rest > 0 ? `... (${rest} more)` : ''}`;
}

/** As redis-cli reads it, so that a case can be pasted there. */
export function quote(word: string): string {
  if (/^[!#-&(-[\]-~]+$/.test(word)) return word;
  const escaped = word.replace(/[^ !#-[\]-~]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);
  return `"${escaped}"`;
}

function describe({ commands, ours, theirs, log = '' }: Difference): string {
  const lines = commands.slice(-MOST_COMMANDS_SHOWN).map((words) => `  ${abridge(words.map(quote).join(' '))}`);
  if (lines.length < commands.length) lines.unshift(`  (${commands.length - lines.length} commands before these)`);
  if (!ours)
    return [...lines, 'Our server crashed, hung or closed the connection. Its log ends:', log.slice(-2000)].join('\n');
  const show = (reply: Reply) => JSON.stringify(toWire(reply).replaceAll('\r\n', ' '));
  const [a, b] = [show(ours), show(theirs)];
  const firstDifferent = a.split('').findIndex((character, i) => character !== b[i]);
  const from = Math.max(0, firstDifferent - LONGEST_SHOWN / 2);
  return [...lines, `ours:  ${abridge(a, from)}`, `Redis: ${abridge(b, from)}`].join('\n');
}

function tokensOf(trees: ArgumentTree[]): string[] {
  return trees.flatMap(({ token, arguments: children = [] }) => [...(token ? [token] : []), ...tokensOf(children)]);
}

/** Compares two servers, started with SERVER_ARGS, and reports the first difference in each command as a short case. */
export async function runDifferential(
  servers: { ours: ServerProcess; theirs: ServerProcess },
  { seed, commands, groups, maxDifferences, seconds = Number.POSITIVE_INFINITY }: Options,
  report: (description: string) => void,
): Promise<Outcome> {
  const declarationsOf = async (server: ServerProcess) => fetchDeclarations(await server.connect({ protocol: 3 }));
  const catalogue = new Catalogue(await declarationsOf(servers.ours), await declarationsOf(servers.theirs));
  const pair = await Pair.of(servers.ours, servers.theirs, catalogue);
  const present = catalogue.groups.filter((group) => groups.includes(group.name));

  const seeds = new Draw(seed);
  const reported = new Set<string>();
  const outcome = { compared: 0, differences: 0, oracleFailures: 0 };
  const endMs = performance.now() + seconds * 1000;
  const isOver = () =>
    outcome.compared >= commands || outcome.differences >= maxDifferences || performance.now() > endMs;
  for (let i = 0; !isOver(); i++) {
    const group = present[i % present.length]!.name;
    const scenario = generateScenario(catalogue, group, new Draw(seeds.between(0, 2 ** 32 - 1)), seeds.pick(LENGTHS));
    outcome.compared += scenario.length;
    try {
      const found = (await pair.compare(scenario)) ?? (await pair.compareContents(scenario));
      const culprit = found?.ours ? `${group} ${catalogue.nameOf(found.commands.at(-1)!)}` : group;
      if (!found || reported.has(culprit)) continue;
      reported.add(culprit);
      outcome.differences++;
      report(`Seed ${seed}, scenario ${i} (${group}):\n${describe(await shrink(found, pair, catalogue))}\n`);
    } catch (error) {
      if (!(error instanceof OracleFailure)) throw error;
      if (outcome.oracleFailures++ < maxDifferences)
        report(`Redis failed in scenario ${i} (${group}):\n${error.message}\n`);
    }
  }
  const names = present.flatMap((group) =>
    group.commands.flatMap(({ declaration: { name, arguments: trees } }) => [
      name,
      ...tokensOf(trees).map((token) => `${name} ${token}`),
    ]),
  );
  return { ...outcome, onlyFailed: names.filter((name) => !pair.succeeded.has(name)) };
}
