import { INT32_MAX, type Parameter, parameter } from '@cinnabar/config';

const { boolean, integer, secret, string } = parameter;

/** Setting it again, even to the same path, reads the file again. */
function file(name: string, summary: string): Parameter<string> {
  return string({ name, default: '', volatile: true, summary });
}

export const tlsPort = integer({
  name: 'tls-port',
  default: 0,
  max: 65535,
  summary: 'The port for TLS connections; 0 is none.',
});

export const tlsReplication = boolean({
  name: 'tls-replication',
  default: false,
  summary: 'Connects to the master, and a sentinel to the servers that it watches, over TLS.',
});

export const tlsCluster = boolean({
  name: 'tls-cluster',
  default: false,
  summary: 'Runs the cluster bus and MIGRATE over TLS.',
});

/** What the server shows to those who connect to it. */
export const serverIdentity = {
  cert: file('tls-cert-file', "The server's certificate, in PEM."),
  key: file('tls-key-file', "The server's private key, in PEM."),
  passphrase: secret({ name: 'tls-key-file-pass', summary: 'The passphrase of tls-key-file.' }),
};

export const clientIdentity: typeof serverIdentity = {
  cert: file('tls-client-cert-file', 'The certificate for outgoing connections, if not tls-cert-file.'),
  key: file('tls-client-key-file', 'The private key of tls-client-cert-file.'),
  passphrase: secret({ name: 'tls-client-key-file-pass', summary: 'The passphrase of tls-client-key-file.' }),
};

export const caCertFile = file('tls-ca-cert-file', "The authorities that peers' certificates are checked against.");
export const caCertDir = file('tls-ca-cert-dir', 'A directory of such authorities.');
export const dhParamsFile = file('tls-dh-params-file', 'Diffie-Hellman parameters, in PEM.');

export const authClients = parameter.enum({
  name: 'tls-auth-clients',
  values: ['no', 'yes', 'optional'],
  default: 'yes',
  summary: 'Whether clients must show a certificate.',
});

export const authClientsUser = parameter.enum({
  name: 'tls-auth-clients-user',
  values: ['CN', 'off'],
  default: 'off',
  summary: "The field of a client's certificate that names its user.",
});

export const protocols = string({
  name: 'tls-protocols',
  default: '',
  summary: 'The TLS versions allowed; by default "TLSv1.2 TLSv1.3".',
});

export const ciphers = string({ name: 'tls-ciphers', default: '', summary: 'The ciphers allowed up to TLS 1.2.' });

export const ciphersuites = string({
  name: 'tls-ciphersuites',
  default: '',
  summary: 'The cipher suites allowed in TLS 1.3.',
});

export const preferServerCiphers = boolean({
  name: 'tls-prefer-server-ciphers',
  default: false,
  summary: "Chooses a cipher by the server's order, not the client's.",
});

export const sessionCaching = boolean({
  name: 'tls-session-caching',
  default: true,
  summary: 'Lets clients resume TLS sessions.',
});

export const sessionTimeout = integer({
  name: 'tls-session-cache-timeout',
  default: 300,
  max: INT32_MAX,
  summary: 'Seconds for which a TLS session can be resumed.',
});

export const tlsParameters: readonly Parameter<unknown>[] = [
  tlsPort,
  tlsReplication,
  tlsCluster,
  ...Object.values(serverIdentity),
  ...Object.values(clientIdentity),
  caCertFile,
  caCertDir,
  dhParamsFile,
  authClients,
  authClientsUser,
  protocols,
  ciphers,
  ciphersuites,
  preferServerCiphers,
  sessionCaching,
  sessionTimeout,
];
