import type { Fields } from '../info.ts';
import type { Client } from './client.ts';
import { ClientState } from './client-state.ts';

const KIND_FLAGS = { normal: '', replica: 'S', master: 'M', pubsub: 'P' };

/** The client's line in CLIENT LIST. */
export function describeClient(client: Client): string {
  const { kernel, connection, input, output, state, call } = client;
  const isWaiting = state === ClientState.Blocked || state === ClientState.Postponed;
  const queuedBytes = connection?.queuedBytes ?? 0;
  const bufferBytes = output.writer.block.capacity;
  const fields: Fields = {
    id: client.id,
    addr: connection?.endpoints.remote ?? '',
    laddr: connection?.endpoints.local ?? '',
    fd: connection?.descriptor ?? -1,
    name: client.name,
    age: Math.floor((kernel.nowMs - client.createdMs) / 1000),
    idle: Math.floor((kernel.nowMs - client.lastActiveMs) / 1000),
    flags: KIND_FLAGS[client.kind] + (isWaiting ? 'b' : ''),
    db: client.db.index,
    sub: 0,
    psub: 0,
    ssub: 0,
    multi: -1,
    watch: 0,
    qbuf: input.waitingBytes,
    'qbuf-free': input.capacity - input.waitingBytes,
    'argv-mem': 0,
    'multi-mem': 0,
    rbs: bufferBytes,
    rbp: bufferBytes,
    obl: output.writer.length,
    oll: queuedBytes > 0 ? 1 : 0,
    omem: queuedBytes,
    'tot-mem': client.bufferBytes,
    events: queuedBytes > 0 ? 'rw' : 'r',
    cmd: call.command?.name ?? 'NULL',
    user: client.user?.name ?? '(superuser)',
    redir: -1,
    resp: output.writer.protocol,
    'lib-name': client.libraryName,
    'lib-ver': client.libraryVersion,
    'io-thread': 0,
    'tot-net-in': input.totalBytes,
    'tot-net-out': output.totalBytes,
    'tot-cmds': client.commandCount,
  };
  kernel.clients.described.emit(client, fields);
  fields.flags = `${fields.flags}${client.isOpen ? '' : 'c'}${connection?.endpoints.isUnixSocket ? 'U' : ''}` || 'N';
  return Object.keys(fields)
    .map((name) => `${name}=${fields[name]}`)
    .join(' ');
}
