/** TLS. The other settings take effect only through the three that are held to their defaults. */
import { INT32_MAX, parameter } from '@cinnabar/config';
import { defaultOnly } from '../default-only.ts';

export const tlsParameters = [
  defaultOnly(
    parameter.integer({
      name: 'tls-port',
      default: 0,
      max: 65535,
      summary: 'The port for TLS connections; 0 is none.',
    }),
  ),
  defaultOnly(
    parameter.boolean({ name: 'tls-replication', default: false, summary: 'Connects to the master over TLS.' }),
  ),
  defaultOnly(parameter.boolean({ name: 'tls-cluster', default: false, summary: 'Runs the cluster bus over TLS.' })),
  parameter.string({
    name: 'tls-cert-file',
    default: '',
    volatile: true,
    summary: "The server's certificate, in PEM.",
  }),
  parameter.string({ name: 'tls-key-file', default: '', volatile: true, summary: "The server's private key, in PEM." }),
  parameter.secret({ name: 'tls-key-file-pass', summary: 'The passphrase of tls-key-file.' }),
  parameter.string({
    name: 'tls-client-cert-file',
    default: '',
    volatile: true,
    summary: 'The certificate for outgoing connections, if not tls-cert-file.',
  }),
  parameter.string({
    name: 'tls-client-key-file',
    default: '',
    volatile: true,
    summary: 'The private key for outgoing connections, if not tls-key-file.',
  }),
  parameter.secret({ name: 'tls-client-key-file-pass', summary: 'The passphrase of tls-client-key-file.' }),
  parameter.string({
    name: 'tls-ca-cert-file',
    default: '',
    volatile: true,
    summary: "The authorities that peers' certificates are checked against.",
  }),
  parameter.string({
    name: 'tls-ca-cert-dir',
    default: '',
    volatile: true,
    summary: 'A directory of such authorities.',
  }),
  parameter.string({
    name: 'tls-dh-params-file',
    default: '',
    volatile: true,
    summary: 'Diffie-Hellman parameters, in PEM.',
  }),
  parameter.enum({
    name: 'tls-auth-clients',
    values: ['no', 'yes', 'optional'],
    default: 'yes',
    summary: 'Whether clients must show a certificate.',
  }),
  parameter.enum({
    name: 'tls-auth-clients-user',
    values: ['CN', 'off'],
    default: 'off',
    summary: "The field of a client's certificate that names its user.",
  }),
  parameter.string({
    name: 'tls-protocols',
    default: '',
    summary: 'The TLS versions allowed, such as "TLSv1.2 TLSv1.3".',
  }),
  parameter.string({ name: 'tls-ciphers', default: '', summary: 'The ciphers allowed up to TLS 1.2.' }),
  parameter.string({ name: 'tls-ciphersuites', default: '', summary: 'The cipher suites allowed in TLS 1.3.' }),
  parameter.boolean({
    name: 'tls-prefer-server-ciphers',
    default: false,
    summary: "Chooses a cipher by the server's order, not the client's.",
  }),
  parameter.boolean({ name: 'tls-session-caching', default: true, summary: 'Lets clients resume TLS sessions.' }),
  parameter.integer({
    name: 'tls-session-cache-size',
    default: 20480,
    max: INT32_MAX,
    summary: 'How many TLS sessions are kept; 0 is no limit.',
  }),
  parameter.integer({
    name: 'tls-session-cache-timeout',
    default: 300,
    max: INT32_MAX,
    summary: 'Seconds for which a TLS session can be resumed.',
  }),
];
