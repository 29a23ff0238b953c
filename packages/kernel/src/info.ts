export type Fields = Record<string, string | number>;

/** A list gives a line for each of its values. */
type Source = () => Record<string, string | number | string[]>;

/** In INFO's order. */
const SECTIONS = [
  'Server',
  'Clients',
  'Memory',
  'Persistence',
  'Stats',
  'Replication',
  'CPU',
  'Modules',
  'Commandstats',
  'Errorstats',
  'Latencystats',
  'Cluster',
  'Keyspace',
  'Sentinel',
] as const;

type Section = (typeof SECTIONS)[number];

const ONLY_ON_REQUEST: readonly Section[] = ['Commandstats', 'Latencystats'];

function formatLine(name: string, value: string | number): string {
  return `${`${name}:${value}`.replace(/[\r\n]/g, ' ')}\r\n`;
}

/** The text of INFO. Any number of features may add fields to a section; a later one's value wins. */
export class Info {
  private readonly sources = new Map<Section, Source[]>();

  add(section: Section, fields: Source): void {
    this.sources.set(section, [...(this.sources.get(section) ?? []), fields]);
  }

  /** `names` are sections in any letter case, or `default`, `all` or `everything`. */
  render(names: readonly string[]): string {
    const wanted = new Set(names.length === 0 ? ['default'] : names.map((name) => name.toLowerCase()));
    const isWanted = (section: Section): boolean =>
      wanted.has(section.toLowerCase()) ||
      wanted.has('all') ||
      wanted.has('everything') ||
      (wanted.has('default') && !ONLY_ON_REQUEST.includes(section));
    return SECTIONS.filter((section) => this.sources.has(section) && isWanted(section))
      .map((section) => this.renderSection(section))
      .join('\r\n');
  }

  private renderSection(section: Section): string {
    const fields: ReturnType<Source> = Object.assign({}, ...this.sources.get(section)!.map((source) => source()));
    let text = `# ${section}\r\n`;
    for (const name in fields) {
      const values = fields[name]!;
      if (typeof values !== 'object') text += formatLine(name, values);
      else for (const value of values) text += formatLine(name, value);
    }
    return text;
  }
}
