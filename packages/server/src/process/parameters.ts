/** Settings of the process as a whole. A server embedded in another program accepts them and leaves its host alone. */
import { ConfigError, type Parameter, parameter, parseChoice } from '@cinnabar/config';

export const daemonize = parameter.boolean({
  name: 'daemonize',
  default: false,
  immutable: true,
  summary: 'Runs in the background, once the server is ready.',
});

export const pidfile = parameter.string({
  name: 'pidfile',
  default: '',
  immutable: true,
  summary: 'A file that holds the process ID while the server runs; for a daemon, /var/run/redis.pid unless set.',
});

export const setProcTitle = parameter.boolean({
  name: 'set-proc-title',
  default: true,
  immutable: true,
  summary: 'Replaces the command line that `ps` shows, and so hides any password in it.',
});

const TITLE_VARIABLES = [
  'title',
  'listen-addr',
  'server-mode',
  'port',
  'tls-port',
  'unixsocket',
  'config-file',
] as const;

export type TitleVariable = (typeof TITLE_VARIABLES)[number];

/** Replaces each `{variable}`; `{{` is a brace. */
export function expandTitle(template: string, valueFor: (variable: TitleVariable) => string): string {
  const expanded = template.replace(/\{\{|\{([^}]*)(\}?)/g, (match, name, closing) => {
    if (match === '{{') return '{';
    if (closing && TITLE_VARIABLES.includes(name)) return valueFor(name);
    throw new ConfigError('template format is invalid or contains unknown variables');
  });
  return expanded.trim();
}

export const procTitleTemplate = parameter.string({
  name: 'proc-title-template',
  default: '{title} {listen-addr} {server-mode}',
  summary: `What \`ps\` shows, with any of ${TITLE_VARIABLES.map((name) => `{${name}}`).join(', ')}.`,
  refine(template) {
    if (expandTitle(template, String) === '') throw new ConfigError('template format is invalid: it is empty');
    return template;
  },
});

const SHUTDOWN_WORDS = ['default', 'save', 'nosave', 'now', 'force'] as const;

function shutdownOn(signal: string): Parameter<readonly (typeof SHUTDOWN_WORDS)[number][]> {
  return parameter.custom({
    name: `shutdown-on-${signal.toLowerCase()}`,
    default: [],
    summary: `The options of SHUTDOWN with which ${signal} stops the server.`,
    parse(words) {
      const chosen = new Set((words.length > 0 ? words : ['']).map((word) => parseChoice(word, SHUTDOWN_WORDS)));
      if (chosen.has('save') && chosen.has('nosave')) {
        throw new ConfigError("shutdown options SAVE and NOSAVE can't be used simultaneously");
      }
      return SHUTDOWN_WORDS.filter((word) => word !== 'default' && chosen.has(word));
    },
    format: (options) => options.join(' ') || 'default',
  });
}

export const shutdownOnSignal = { SIGINT: shutdownOn('SIGINT'), SIGTERM: shutdownOn('SIGTERM') };

export const processParameters: readonly Parameter<unknown>[] = [
  daemonize,
  pidfile,
  setProcTitle,
  procTitleTemplate,
  ...Object.values(shutdownOnSignal),
];
