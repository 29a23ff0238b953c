/** The command line, the environment and the file of servers. No message here repeats a URL: it may hold a password. */

import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { decodeUtf8 } from '@cinnabar/bytes';
import { ConfigError, describeSystemError, isBlankOrComment, splitLines } from '@cinnabar/config';
import { CINNABAR_VERSION } from '@cinnabar/kernel/version';
import { clientTlsOptions } from '@cinnabar/net';
import type { Address, ConnectOptions } from '@cinnabar/topology';
import { Command, InvalidArgumentError } from 'commander';

export interface Seed {
  readonly name: string;
  readonly address: Address;
  readonly db: number;
  readonly connect: ConnectOptions;
}

export interface Settings {
  readonly seeds: readonly Seed[];
  readonly bind: string;
  readonly port: number;
  readonly allowedHosts: readonly string[];
  readonly isReadOnly: boolean;
  readonly dir: string;
  readonly password: string | undefined;
  readonly metricsToken: string | undefined;
}

interface Flags {
  port: number;
  bind: string;
  servers?: string;
  allowHost?: string[];
  readOnly?: true;
  dir?: string;
  cacert?: string;
  cert?: string;
  key?: string;
}

interface Defaults {
  readonly password: string | undefined;
  readonly tls: ConnectionOptions;
}

const URL_FORM =
  'write redis://[user:password@]host[:port][/db], with any of @ : / ? # % in a password percent-encoded';
const URL_OPTIONS = ['sentinel-username', 'sentinel-password'];
const ENVIRONMENT_HELP = `
Environment:
  CINNABAR_DASHBOARD_PASSWORD       log in with this password, in place of a printed link
  CINNABAR_DASHBOARD_METRICS_TOKEN  the bearer token with which Prometheus reads /metrics
  REDISCLI_AUTH                     the password of servers whose URL has none`;

function read(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new ConfigError(`cannot read ${path}: ${describeSystemError(error)}`);
  }
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

function parseSeed(text: string, where: string, defaults: Defaults, name?: string): Seed {
  const malformed = new ConfigError(`${where} is not a server's URL: ${URL_FORM}`);
  try {
    const url = new URL(text.includes('://') ? text : `redis://${text}`);
    const isWellFormed = /^rediss?:$/.test(url.protocol) && /^(\/\d*)?$/.test(url.pathname) && url.hash === '';
    const hasKnownOptions = [...url.searchParams.keys()].every((option) => URL_OPTIONS.includes(option));
    if (!isWellFormed || !hasKnownOptions || url.hostname === '' || url.port === '0') throw malformed;
    const address = `${url.hostname.toLowerCase()}:${url.port || 6379}`;
    const [username, password] = URL_OPTIONS.map((option) => url.searchParams.get(option) ?? undefined);
    const connect = {
      username: decodeURIComponent(url.username) || undefined,
      password: decodeURIComponent(url.password) || defaults.password,
      sentinel: { username, password },
      tls: url.protocol === 'rediss:' ? defaults.tls : undefined,
    };
    return { name: name || address, address, db: Number(url.pathname.slice(1)), connect };
  } catch {
    throw malformed;
  }
}

/** Each line is a URL, then optionally a name, then optionally a comment. */
function readSeeds(path: string, defaults: Defaults): Seed[] {
  return splitLines(read(path).toString('latin1'), path).flatMap((line, at) => {
    if (isBlankOrComment(line)) return [];
    const words = decodeUtf8(line).trim().split(/\s+/);
    const commentAt = words.findIndex((word) => word.startsWith('#'));
    const [url = '', ...name] = commentAt < 0 ? words : words.slice(0, commentAt);
    const where = `line ${at + 1} of ${path}`;
    if (name.some((word) => /:\/\/|@/.test(word))) {
      throw new ConfigError(`${where} must be one URL with no space in it, then optionally a name`);
    }
    return parseSeed(url, where, defaults, name.join(' '));
  });
}

export function readSettings(argv: readonly string[], env: NodeJS.ProcessEnv): Settings {
  const program = new Command('cinnabar-dashboard')
    .description('Monitors, browses and operates Redis deployments in a web page.')
    .argument('[urls...]', 'any one node of each deployment (default: redis://127.0.0.1:6379)')
    .option('--servers <file>', 'a file with a URL, and optionally a name, on each line')
    .option('--port <port>', 'the port of the page', parsePort, 8001)
    .option('--bind <address>', 'the address to listen on', '127.0.0.1')
    .option('--allow-host <name>', 'a host name under which the page is opened (repeatable)', (name, all?: string[]) =>
      (all ?? []).concat(name.toLowerCase()),
    )
    .option('--read-only', 'refuse everything that would change a server')
    .option('--dir <folder>', 'where history is kept (default: ~/.local/state/cinnabar-dashboard)')
    .option('--cacert <file>', 'the authority that signed the certificates of rediss:// servers')
    .option('--cert <file>', 'the client certificate for rediss:// servers')
    .option('--key <file>', 'the private key of that certificate')
    .version(CINNABAR_VERSION)
    .addHelpText('after', ENVIRONMENT_HELP)
    .parse(argv);
  const flags = program.opts<Flags>();
  const { cacert, cert, key } = flags;
  const tls = clientTlsOptions({ authorities: cacert ? [cacert] : undefined, cert, key }, read);
  const defaults = { password: env.REDISCLI_AUTH || undefined, tls };
  const urls = program.args.length > 0 || flags.servers !== undefined ? program.args : ['127.0.0.1'];
  const seeds = [
    ...urls.map((url, at) => parseSeed(url, `argument ${at + 1}`, defaults)),
    ...(flags.servers === undefined ? [] : readSeeds(flags.servers, defaults)),
  ];
  if (seeds.length === 0) throw new ConfigError(`${flags.servers} names no server`);
  return {
    seeds,
    bind: flags.bind,
    port: flags.port,
    allowedHosts: flags.allowHost ?? [],
    isReadOnly: flags.readOnly ?? false,
    dir: flags.dir ?? join(env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'cinnabar-dashboard'),
    password: env.CINNABAR_DASHBOARD_PASSWORD || undefined,
    metricsToken: env.CINNABAR_DASHBOARD_METRICS_TOKEN || undefined,
  };
}
