import { dir, type Parameter } from '@cinnabar/config';
import type { Kernel } from '@cinnabar/kernel';
import { inertParameters } from '../parameters/inert.ts';
import { byName, code, page, table } from './markdown.ts';

const TRAITS = {
  immutable: 'Set at the start only.',
  fileOnly: 'Not known to CONFIG.',
  protected: 'CONFIG SET needs `enable-protected-configs`.',
} as const;

function shownDefault(parameter: Parameter<unknown>): string {
  if (parameter === dir) return 'the working directory';
  const { default: value, kind } = parameter;
  const text = kind === 'memory' ? parameter.rewrite!(value).flat().join(' ') : parameter.format(value);
  return text === '' ? '' : code(text);
}

function row(parameter: Parameter<unknown>): string[] {
  const { name, aliases = [], choices, summary } = parameter;
  const notes = [
    summary,
    choices && `One of ${choices.map(code).join(', ')}.`,
    aliases.length > 0 && `Also named ${aliases.map(code).join(', ')}.`,
    ...Object.entries(TRAITS).map(([trait, note]) => parameter[trait as keyof typeof TRAITS] && note),
  ];
  return [code(name), shownDefault(parameter), notes.filter(Boolean).join(' ')];
}

export function configurationPage({ config }: Kernel): string {
  const working = config.parameters.filter((parameter) => !inertParameters.includes(parameter)).sort(byName);
  const inert = inertParameters.toSorted(byName).map(({ name, summary }) => [code(name), summary]);
  return page(
    '# Configuration',
    '[running.md](running.md) describes the file and the command line. CONFIG SET changes any setting whose row does not say otherwise.',
    table(['Setting', 'Default', 'Meaning'], working.map(row)),
    '## Settings with no effect',
    'These are accepted so that existing files load. A value other than the default is reported in the log, or refused if ' +
      'it is not safe to ignore.',
    table(['Setting', 'Why'], inert),
  );
}
