/** Turns the `tls-*` settings, and the files that they name, into node:tls's options. A mistake is a `ConfigError`. */
import { constants, X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { SecureContextOptions } from 'node:tls';
import { type Config, ConfigError, describeSystemError, type Parameter, parseChoice } from '@cinnabar/config';
import * as settings from './parameters.ts';

/** Each version, oldest first, and the option that rules it out. */
const VERSIONS = {
  TLSv1: 'SSL_OP_NO_TLSv1',
  'TLSv1.1': 'SSL_OP_NO_TLSv1_1',
  'TLSv1.2': 'SSL_OP_NO_TLSv1_2',
  'TLSv1.3': 'SSL_OP_NO_TLSv1_3',
} as const;

function withPath<Result>(config: Config, setting: Parameter<string>, read: (path: string) => Result): Result {
  const path = config.get(setting);
  if (path === '') throw new ConfigError(`No ${setting.name} configured!`);
  try {
    return read(config.resolvePath(path));
  } catch (error) {
    throw new ConfigError(`Failed to load ${setting.name} ${path}: ${describeSystemError(error)}`);
  }
}

function readFile(config: Config, setting: Parameter<string>): Buffer {
  return withPath(config, setting, (path) => readFileSync(path));
}

/** Node passes over a file of authorities that holds none, and would then refuse every peer without saying why. */
function readCertificates(path: string): Buffer {
  const pem = readFileSync(path);
  void new X509Certificate(pem);
  return pem;
}

/** As OpenSSL does, it trusts only the files that `openssl rehash` has named. */
function readFolder(folder: string): Buffer[] {
  const paths = readdirSync(folder)
    .filter((name) => /^[\da-f]{8}\.\d+$/.test(name))
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  if (paths.length === 0) throw new ConfigError('it has no hashed certificates; run `openssl rehash` on it');
  return paths.map((path) => readFileSync(path));
}

/** Never undefined, which Node takes to mean every public authority. */
function authorities(config: Config): Buffer[] {
  const { caCertFile, caCertDir, authClients, tlsCluster, tlsReplication } = settings;
  const [hasFile, hasFolder] = [config.get(caCertFile) !== '', config.get(caCertDir) !== ''];
  const checksPeers = config.get(authClients) !== 'no' || config.get(tlsCluster) || config.get(tlsReplication);
  if (checksPeers && !hasFile && !hasFolder) {
    throw new ConfigError(
      'Either tls-ca-cert-file or tls-ca-cert-dir must be specified when tls-cluster, tls-replication or tls-auth-clients are enabled!',
    );
  }
  return [
    ...(hasFile ? [withPath(config, caCertFile, readCertificates)] : []),
    ...(hasFolder ? withPath(config, caCertDir, readFolder) : []),
  ];
}

function protocolOptions(config: Config): SecureContextOptions {
  const known = Object.keys(VERSIONS) as (keyof typeof VERSIONS)[];
  const words = config.get(settings.protocols).match(/\S+/g) ?? ['TLSv1.2', 'TLSv1.3'];
  const allowed = words.map((word) => parseChoice(word, known));
  let secureOptions = config.get(settings.sessionCaching) ? 0 : constants.SSL_OP_NO_TICKET;
  for (const version of known) if (!allowed.includes(version)) secureOptions |= constants[VERSIONS[version]];
  return { minVersion: known.find((version) => allowed.includes(version)), secureOptions };
}

/** Node takes both lists as one, in which the suites of TLS 1.3 are those that start with TLS_. */
function cipherList(config: Config, defaults: string): string {
  const defaultsOf = (areSuites: boolean): string[] =>
    defaults.split(':').filter((name) => name.startsWith('TLS_') === areSuites);
  const suites = config.get(settings.ciphersuites) || defaultsOf(true);
  return [suites, config.get(settings.ciphers) || defaultsOf(false)].flat().join(':');
}

function identityOptions(config: Config, identity: typeof settings.serverIdentity): SecureContextOptions {
  return {
    cert: readFile(config, identity.cert),
    key: readFile(config, identity.key),
    passphrase: config.get(identity.passphrase).toString(),
  };
}

export function contextOptions(
  config: Config,
  defaultCiphers: string,
): Record<'server' | 'client', SecureContextOptions> {
  const { serverIdentity, clientIdentity, dhParamsFile } = settings;
  const common = {
    ...identityOptions(config, serverIdentity),
    ...protocolOptions(config),
    ca: authorities(config),
    ciphers: cipherList(config, defaultCiphers),
  };
  const hasClientIdentity = config.get(clientIdentity.cert) !== '' && config.get(clientIdentity.key) !== '';
  return {
    server: {
      ...common,
      dhparam: config.get(dhParamsFile) === '' ? undefined : readFile(config, dhParamsFile),
      honorCipherOrder: config.get(settings.preferServerCiphers),
      sessionTimeout: config.get(settings.sessionTimeout),
    },
    client: hasClientIdentity ? { ...common, ...identityOptions(config, clientIdentity) } : common,
  };
}
