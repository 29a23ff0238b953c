import { ConfigError, INT32_MAX, type Parameter, parameter } from '@cinnabar/config';
import { clientOutputBufferLimit } from './clients/output-limits.ts';

const MEBIBYTE = 2 ** 20;
const MOST_BIND_ADDRESSES = 16;

export const port = parameter.integer({
  name: 'port',
  default: 6379,
  max: 65535,
  summary: 'The TCP port; 0 listens on none.',
});

export const bind = parameter.words({
  name: 'bind',
  default: ['*', '-::*'],
  summary: 'The addresses to listen on. A leading `-` skips one that this machine does not have.',
  refine(addresses) {
    if (addresses.length > MOST_BIND_ADDRESSES) throw new ConfigError('Too many bind addresses specified.');
    return addresses;
  },
});

export const unixsocket = parameter.string({
  name: 'unixsocket',
  default: '',
  immutable: true,
  summary: 'The path of a Unix socket to listen on.',
});

export const unixsocketperm = parameter.octal({
  name: 'unixsocketperm',
  default: 0,
  immutable: true,
  summary: "The Unix socket's permissions; 0 leaves them to the umask.",
});

export const tcpBacklog = parameter.integer({
  name: 'tcp-backlog',
  default: 511,
  max: INT32_MAX,
  immutable: true,
  summary: 'How many connections may wait to be accepted.',
});

export const tcpKeepalive = parameter.integer({
  name: 'tcp-keepalive',
  default: 300,
  max: INT32_MAX,
  summary: 'Seconds of silence before the OS checks that a peer is still there; 0 never checks.',
});

export const timeout = parameter.integer({
  name: 'timeout',
  default: 0,
  max: INT32_MAX,
  summary: 'Seconds after which an idle client is closed; 0 closes none.',
});

export const maxclients = parameter.integer({
  name: 'maxclients',
  default: 10000,
  min: 1,
  max: 2 ** 32 - 1,
  summary: 'The most clients connected at once.',
});

export const protectedMode = parameter.boolean({
  name: 'protected-mode',
  default: true,
  summary: 'Refuses clients on other machines while the default user has no password.',
});

export const hz = parameter.integer({
  name: 'hz',
  default: 10,
  max: INT32_MAX,
  summary: 'How many times a second periodic housekeeping runs, from 1 to 500.',
  refine: (value) => Math.min(Math.max(value, 1), 500),
});

export const protoMaxBulkLen = parameter.memory({
  name: 'proto-max-bulk-len',
  default: 512 * MEBIBYTE,
  min: MEBIBYTE,
  summary: 'The longest argument or string value. More than 1gb counts as 1gb.',
});

export const clientQueryBufferLimit = parameter.memory({
  name: 'client-query-buffer-limit',
  default: 1024 * MEBIBYTE,
  min: MEBIBYTE,
  summary: 'The most input that one client may have waiting to run. More than 2000mb counts as 2000mb.',
});

// Offsets into a buffer are signed 32-bit integers.
export const LONGEST_BULK = 1024 * MEBIBYTE;
export const LARGEST_BUFFER = 2000 * MEBIBYTE;

export type Permission = 'no' | 'yes' | 'local';

function permission(name: string, what: string): Parameter<Permission> {
  const summary = `Who may ${what}: nobody, any client, or clients on this machine.`;
  return parameter.enum({ name, values: ['no', 'yes', 'local'], default: 'no', immutable: true, summary });
}

export const enableDebugCommand = permission('enable-debug-command', 'run DEBUG');
export const enableModuleCommand = permission('enable-module-command', 'load and unload modules');
export const enableProtectedConfigs = permission('enable-protected-configs', 'change the settings that name files');

export const kernelParameters: readonly Parameter<unknown>[] = [
  port,
  bind,
  unixsocket,
  unixsocketperm,
  tcpBacklog,
  tcpKeepalive,
  timeout,
  maxclients,
  protectedMode,
  hz,
  protoMaxBulkLen,
  clientQueryBufferLimit,
  clientOutputBufferLimit,
  enableDebugCommand,
  enableModuleCommand,
  enableProtectedConfigs,
];
