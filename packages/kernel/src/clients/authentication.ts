import { createHash, timingSafeEqual } from 'node:crypto';
import type { Slice } from '@cinnabar/bytes';
import type { Call } from '../dispatch/call.ts';
import { GatePlace } from '../dispatch/gates.ts';
import { ReplyError } from '../errors.ts';
import type { Kernel } from '../kernel.ts';
import { requirepass } from '../parameters.ts';
import type { Client } from './client.ts';

const NO_AUTH = new ReplyError('NOAUTH Authentication required.');
const WRONG_PASSWORD = new ReplyError('WRONGPASS invalid username-password pair or user is disabled.');

/** Who may log in. */
export interface Users {
  /** Whether a new client must log in before it can do anything. */
  isPasswordRequired(): boolean;
  has(name: string): boolean;
  accepts(call: Call, name: string, password: Slice): boolean;
}

/** Only the default user, whose password is `requirepass`. */
function defaultUserOnly({ config }: Kernel): Users {
  const digest = (bytes: Buffer): Buffer => createHash('sha256').update(bytes).digest();
  const isPasswordRequired = (): boolean => config.get(requirepass).length > 0;
  return {
    isPasswordRequired,
    has: (name) => name === 'default',
    accepts: (_call, name, password) =>
      name === 'default' &&
      (!isPasswordRequired() || timingSafeEqual(digest(password.asBuffer()), digest(config.get(requirepass)))),
  };
}

/** Keeps a client that has not logged in from doing anything else. */
export class Authentication {
  users: Users;

  constructor(kernel: Kernel) {
    this.users = defaultUserOnly(kernel);
    kernel.gates.install(GatePlace.Authentication, {
      before: ({ client, command }) => (this.mustLogIn(client) && !command.has('no_auth') ? NO_AUTH : undefined),
    });
  }

  mustLogIn(client: Client): boolean {
    client.source.isUnauthenticated = client.gates.isOn(GatePlace.Authentication) && this.users.isPasswordRequired();
    return client.source.isUnauthenticated;
  }

  logIn(call: Call, name: string, password: Slice): void {
    if (!this.users.accepts(call, name, password)) throw WRONG_PASSWORD;
    this.become(call.client, name, false);
  }

  /** Makes the client the default user, logged in only if that needs no password. */
  logOut(client: Client): void {
    this.become(client, 'default', this.users.isPasswordRequired());
  }

  private become(client: Client, name: string, mustLogIn: boolean): void {
    client.userName = name;
    client.source.isUnauthenticated = mustLogIn;
    client.gates.set(GatePlace.Authentication, mustLogIn);
  }
}
