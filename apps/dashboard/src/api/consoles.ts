/** Each open console has a connection of its own, since SELECT, MULTI and WATCH belong to one. */
import type { RespClient } from '@cinnabar/net';
import type { Address, Connections } from '@cinnabar/topology';
import { callOn } from '../keys/databases.ts';
import { Refusal } from '../refusal.ts';

export interface Console {
  readonly client: RespClient;
  readonly node: Address;
  db: number;
  isInTransaction: boolean;
}

const MOST_CONSOLES = 16;
const REPLY_TIMEOUT_MS = 30_000;

export class Consoles {
  /** The one that was used longest ago is first. */
  private readonly byId = new Map<string, Console>();

  constructor(private readonly connections: Connections) {}

  /** `expected` is the state that the page shows. A command meant for a transaction must never run outside one. */
  async get(id: string, expected: Omit<Console, 'client'>): Promise<Console> {
    const existing = this.byId.get(id);
    this.byId.delete(id);
    const isUsable = existing?.node === expected.node && existing.client.failure === undefined;
    if (!isUsable) existing?.client.close();
    const console = isUsable ? existing : await this.open(expected);
    this.byId.set(id, console);
    if (this.byId.size > MOST_CONSOLES) {
      const [oldestId, oldest] = this.byId.entries().next().value!;
      oldest.client.close();
      this.byId.delete(oldestId);
    }
    return console;
  }

  private async open({ node, db, isInTransaction }: Omit<Console, 'client'>): Promise<Console> {
    if (isInTransaction)
      throw new Refusal('The connection was lost, and its transaction with it. Nothing was run.', 404);
    const client = await this.connections.open(node);
    client.timeoutMs = REPLY_TIMEOUT_MS;
    if (db !== 0) {
      await callOn(client, node, ['SELECT', db]).catch((error: Error) => {
        client.close();
        throw error;
      });
    }
    return { client, node, db, isInTransaction };
  }
}
