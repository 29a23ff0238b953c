import { Slice } from '@cinnabar/bytes';
import { type Kernel, Tls } from '@cinnabar/kernel';
import { RespClient } from '@cinnabar/net';
import type { Word } from '@cinnabar/resp';
import { type Address, bindSourceAddr, masterauth, masteruser } from './parameters.ts';

/** A connection to another server of the same deployment. */
export function connectTo(kernel: Kernel, { host, port }: Address, timeoutMs: number): RespClient {
  const localAddress = kernel.config.get(bindSourceAddr);
  const address = { host, port, ...(localAddress !== '' && { localAddress }) };
  return new RespClient({ address, timeoutMs, tls: kernel.get(Tls).outboundOptions('replication') });
}

/** Undefined if no password is set for it. */
export function loginCommand({ config }: Kernel): Word[] | undefined {
  const user = config.get(masteruser);
  const password = config.get(masterauth);
  if (password.length === 0) return undefined;
  return ['AUTH', ...(user === '' ? [] : [Slice.fromText(user, 'utf8')]), Slice.of(password)];
}
