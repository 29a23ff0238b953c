/** The command line. Its grammar is redis-cli's own: options come first, and the first other word starts the command. */
import { Failure } from './failure.ts';
import type { Format, Style } from './format.ts';
import { unquote } from './text.ts';

export type Mode =
  | 'help'
  | 'version'
  | 'cluster'
  | 'latency'
  | 'latency-history'
  | 'latency-dist'
  | 'intrinsic-latency'
  | 'replica'
  | 'rdb'
  | 'functions-rdb'
  | 'pipe'
  | 'bigkeys'
  | 'memkeys'
  | 'hotkeys'
  | 'stat'
  | 'scan'
  | 'lru-test'
  | 'eval';

const TLS_SETTINGS = ['sni', 'cacert', 'cacertdir', 'cert', 'key', 'tls-ciphers', 'tls-ciphersuites'] as const;

export class Options implements Style {
  mode: Mode | undefined;
  /** The value of the option that chose the mode: a file, or a number. */
  modeArgument = '';
  /** The words after the options. With --cluster, every word that is not an option of this program. */
  words: string[] = [];

  host = '127.0.0.1';
  port = 6379;
  socket: string | undefined;
  connectTimeoutMs = 0;
  preferredFamily: 'ipv4first' | 'ipv6first' | undefined;
  user: string | undefined;
  password: string | undefined;
  asksPassword = false;
  warnsOfPassword = true;
  database = 0;
  clientName: string | undefined;
  protocol: 2 | 3 | undefined;
  followsRedirects = false;
  usesTls = false;
  verifiesTls = true;
  readonly tls: Partial<Record<(typeof TLS_SETTINGS)[number], string>> = {};

  format: Format;
  itemDelimiter = '\n';
  replyDelimiter = '\n';
  showsPushes: boolean;
  failsOnError = false;

  /** Negative is for ever. */
  repeat = 1;
  intervalMs = 0;
  hasQuotedInput = false;
  readsLastWord = false;
  inputTag: string | undefined;
  debugMode: 'yes' | 'sync' | undefined;
  pattern: string | undefined;
  scanCount: number | undefined;
  memorySamples: number | undefined;
  pipeTimeoutSeconds = 30;
  isMonochrome = false;

  constructor(isTerminal: boolean) {
    this.format = isTerminal ? 'standard' : 'raw';
    this.showsPushes = isTerminal;
  }
}

function fail(message: string): never {
  throw new Failure(message);
}

export function parsePort(text: string): number {
  return /^\d+$/.test(text) && Number(text) <= 65535 ? Number(text) : fail('Invalid server port.');
}

function number(text: string, option: string, isValid: (value: number) => boolean = Number.isSafeInteger): number {
  return text.trim() !== '' && isValid(Number(text)) ? Number(text) : fail(`Invalid value for ${option}: '${text}'`);
}

function milliseconds(seconds: string, option: string): number {
  return 1000 * number(seconds, option, (value) => value >= 0 && value * 1000 < 2 ** 31);
}

function percentDecoded(text: string): string {
  return text.replace(/%(.{0,2})/gs, (_escape, hex: string) =>
    /^[\da-f]{2}$/i.test(hex)
      ? String.fromCharCode(Number.parseInt(hex, 16))
      : fail('Illegal character in URI encoding'),
  );
}

/** Not a WHATWG URL: a lone word before the @ is the password, and it may hold a slash or a hash as it is. */
function applyUri(options: Options, uri: string): void {
  const match = /^redis(s?):\/\/(?:(?:([^:]*):)?(.*)@)?(?:\[(.*)\]|([^:/]*))(?::([^/]*))?(?:\/([^?]*).*)?$/is.exec(uri);
  const [, secure, user, password, ipv6, host, port, database] = match ?? fail('Invalid URI scheme');
  if (secure) options.usesTls = true;
  if (user) options.user = percentDecoded(user);
  if (password !== undefined) options.password = percentDecoded(password);
  options.host = ipv6 || host || options.host;
  if (port !== undefined) options.port = parsePort(port);
  if (database) options.database = number(database, "the URI's database");
}

function chooseProtocol(options: Options, protocol: 2 | 3): void {
  if ((options.protocol ?? protocol) !== protocol) fail('Options -2 and -3 are mutually exclusive.');
  options.protocol = protocol;
}

function chooseMode(options: Options, mode: Mode, argument = ''): void {
  const both = [options.mode, mode];
  if (both.includes('rdb') && both.includes('functions-rdb')) {
    fail('Option --functions-rdb and --rdb are mutually exclusive.');
  }
  if (options.mode === 'latency-history' && mode === 'latency') return;
  options.mode = mode;
  options.modeArgument = argument;
}

type Apply = (options: Options, value: string, name: string) => unknown;

const mode: Apply = (options, value, name) => chooseMode(options, name.slice(2) as Mode, value);
const format: Apply = (options, _value, name) => (options.format = name.slice(2) as Format);
const positiveMode: Apply = (options, value, name) => {
  number(value, name, (count) => count > 0 && count <= Number.MAX_SAFE_INTEGER);
  mode(options, value, name);
};

const SWITCHES: Readonly<Record<string, Apply>> = {
  '--help': mode,
  '--version': mode,
  '-v': (o) => chooseMode(o, 'version'),
  '--latency': mode,
  '--latency-history': mode,
  '--latency-dist': mode,
  '--replica': mode,
  '--slave': (o) => chooseMode(o, 'replica'),
  '--pipe': mode,
  '--bigkeys': mode,
  '--memkeys': mode,
  '--hotkeys': mode,
  '--stat': mode,
  '--scan': mode,
  '--raw': format,
  '--csv': format,
  '--json': format,
  '--quoted-json': format,
  '--no-raw': (o) => (o.format = 'standard'),
  '--mono': (o) => (o.isMonochrome = true),
  '--askpass': (o) => (o.asksPassword = true),
  '--no-auth-warning': (o) => (o.warnsOfPassword = false),
  '--quoted-input': (o) => (o.hasQuotedInput = true),
  '--tls': (o) => (o.usesTls = true),
  '--insecure': (o) => (o.verifiesTls = false),
  '--ldb': (o) => Object.assign(o, { debugMode: 'yes', format: 'raw' }),
  '--ldb-sync-mode': (o) => Object.assign(o, { debugMode: 'sync', format: 'raw' }),
  '-x': (o) => (o.readsLastWord = true),
  '-c': (o) => (o.followsRedirects = true),
  '-e': (o) => (o.failsOnError = true),
  '-2': (o) => chooseProtocol(o, 2),
  '-3': (o) => chooseProtocol(o, 3),
  '-4': (o) => (o.preferredFamily = 'ipv4first'),
  '-6': (o) => (o.preferredFamily = 'ipv6first'),
};

const VALUED: Readonly<Record<string, Apply>> = {
  '--cluster': mode,
  '--rdb': mode,
  '--functions-rdb': mode,
  '--eval': mode,
  '--lru-test': positiveMode,
  '--intrinsic-latency': positiveMode,
  '-h': (o, value) => (o.host = value),
  '-p': (o, value) => (o.port = parsePort(value)),
  '-s': (o, value) => (o.socket = value),
  '-u': applyUri,
  '-t': (o, value, name) => (o.connectTimeoutMs = milliseconds(value, name)),
  '-a': (o, value) => (o.password = value),
  '--pass': (o, value) => (o.password = value),
  '--user': (o, value) => (o.user = value),
  '--name': (o, value) => (o.clientName = value),
  '-n': (o, value, name) => (o.database = number(value, name)),
  '-r': (o, value, name) => (o.repeat = number(value, name)),
  '-i': (o, value, name) => (o.intervalMs = milliseconds(value, name)),
  '-X': (o, value) => (o.inputTag = value),
  '-d': (o, value) => (o.itemDelimiter = value),
  '-D': (o, value) => (o.replyDelimiter = value),
  '--pattern': (o, value) => (o.pattern = value),
  '--quoted-pattern': (o, value) =>
    (o.pattern = unquote(value) ?? fail('Invalid quoted string specified for --quoted-pattern.')),
  '--count': (o, value, name) => (o.scanCount = number(value, name)),
  '--pipe-timeout': (o, value, name) => (o.pipeTimeoutSeconds = milliseconds(value, name) / 1000),
  '--memkeys-samples': (o, value, name) => Object.assign(o, { mode: 'memkeys', memorySamples: number(value, name) }),
  '--show-pushes': (o, value) => {
    if (!/^[yn]/i.test(value)) fail(`Unknown --show-pushes value '${value}' (valid: '[y]es', '[n]o')`);
    o.showsPushes = /^y/i.test(value);
  },
  ...Object.fromEntries(
    TLS_SETTINGS.map((name): [string, Apply] => [`--${name}`, (o, value) => (o.tls[name] = value)]),
  ),
};

/** Options of --cluster may come before it, so these must not have their value taken for a command. */
const CLUSTER_VALUED = /^--cluster-(replicas|master-id|from(-user|-pass)?|to|slots|timeout|pipeline|threshold|weight)$/;

function checkCombinations(options: Options): void {
  if (options.mode !== 'cluster' && options.words[0]?.startsWith('--')) fail(`${options.words[0]} requires --cluster.`);
  if (options.socket !== undefined && options.followsRedirects) fail('Options -c and -s are mutually exclusive.');
  if (options.readsLastWord && options.inputTag !== undefined) fail('Options -x and -X are mutually exclusive.');
  if (options.debugMode !== undefined && options.mode !== 'eval') {
    fail('Options --ldb and --ldb-sync-mode require --eval.\nTry redis-cli --help for more information.');
  }
}

export function parseOptions(args: readonly string[], isTerminal: boolean): Options {
  const options = new Options(isTerminal);
  for (let at = 0; at < args.length; at++) {
    const name = args[at]!;
    const isLast = at === args.length - 1;
    const isOwn = Object.hasOwn(SWITCHES, name) || Object.hasOwn(VALUED, name);
    if (options.mode === 'cluster' && (!isOwn || name === '--help')) options.words.push(name);
    else if (CLUSTER_VALUED.test(name) && !isLast) options.words.push(name, args[++at]!);
    else if (name.startsWith('--cluster-')) options.words.push(name);
    else if (Object.hasOwn(SWITCHES, name)) SWITCHES[name]!(options, '', name);
    else if (Object.hasOwn(VALUED, name) && !isLast) VALUED[name]!(options, args[++at]!, name);
    else if (name === '-h') chooseMode(options, 'help');
    else if (name.startsWith('-')) fail(`Unrecognized option or bad number of args for: '${name}'`);
    else {
      options.words = options.words.concat(args.slice(at));
      break;
    }
  }
  checkCombinations(options);
  return options;
}
