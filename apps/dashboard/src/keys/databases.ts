import type { RespClient } from '@cinnabar/net';
import type { PlainReply, Word } from '@cinnabar/resp';
import { type Address, Connections, type ConnectOptions, NodeError } from '@cinnabar/topology';

export function callOn(client: RespClient, address: Address, words: readonly Word[]): Promise<PlainReply> {
  return client.call(...words).catch((error: Error) => Promise.reject(new NodeError(address, error)));
}

/** Shared connections that each stay on one database. */
export class Databases {
  private readonly connections = new Map<number, Connections>();
  private readonly selections = new WeakMap<RespClient, Promise<unknown>>();

  constructor(private readonly options: ConnectOptions) {}

  async client(address: Address, db: number): Promise<RespClient> {
    const connections = this.connections.get(db) ?? new Connections(this.options);
    this.connections.set(db, connections);
    const client = await connections.client(address);
    if (db !== 0 && !this.selections.has(client)) this.selections.set(client, callOn(client, address, ['SELECT', db]));
    try {
      await this.selections.get(client);
    } catch (error) {
      client.close();
      throw error;
    }
    return client;
  }
}
