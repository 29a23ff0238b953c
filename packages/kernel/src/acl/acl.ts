import { Slice } from '@cinnabar/bytes';
import type { Client } from '../clients/client.ts';
import type { Call } from '../dispatch/call.ts';
import { GatePlace } from '../dispatch/gates.ts';
import { ReplyError } from '../errors.ts';
import type { Kernel } from '../kernel.ts';
import { DenialLog } from './denial-log.ts';
import type { Profile } from './profile.ts';
import type { Denial } from './selector.ts';
import { type User, Users } from './users.ts';

const NO_AUTH = new ReplyError('NOAUTH Authentication required.');
const WRONG_PASSWORD = new ReplyError('WRONGPASS invalid username-password pair or user is disabled.');

/** A key may be 512 MB, and the log keeps many. */
const LONGEST_LOGGED_WORD = 16384;

const REVOKED_IN_TRANSACTION = {
  command: 'no permission to execute the command or subcommand',
  key: 'no permission to touch the specified keys',
  channel: 'no permission to access one of the channels used as arguments',
};

export function describeCommandDenial(user: User, commandName: string): string {
  return `User ${user.name} has no permissions to run the '${commandName}' command`;
}

function refusal({ origin, command }: Call, user: User, { reason }: Denial): string {
  if (origin === 'transaction') {
    return (
      'NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. ' +
      `This command is no longer allowed for the following reason: ${REVOKED_IN_TRANSACTION[reason]}`
    );
  }
  const cause =
    reason === 'command' ? describeCommandDenial(user, command.name) : `No permissions to access a ${reason}`;
  return origin === 'script' ? `ERR ACL failure in script: ${cause}` : `NOPERM ${cause}`;
}

function contextOf({ origin, client }: Call): 'toplevel' | 'multi' | 'lua' {
  if (origin === 'script') return 'lua';
  return origin === 'transaction' || client.gates.isOn(GatePlace.Transaction) ? 'multi' : 'toplevel';
}

function loggedWord({ args }: Call, index: number): string {
  return args.at(index).asBuffer().toString('latin1', 0, LONGEST_LOGGED_WORD);
}

/**
 * Who each client is, and what it may do. One gate is on for a client until it logs in, and another only while its
 * user is restricted. A client without a user, such as a master's link, may do anything.
 */
export class Acl {
  readonly users: Users;
  readonly log: DenialLog;
  /** Pub/sub's answer to whether `isAllowed` holds for all of a client's subscriptions. */
  allowsSubscriptions: (client: Client, isAllowed: (channel: Slice, isPattern: boolean) => boolean) => boolean = () =>
    true;
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.users = new Users(kernel);
    this.log = new DenialLog(kernel);
    this.users.changed.add((changed) => this.applyToClients(changed));
    kernel.gates.install(GatePlace.Authentication, {
      before: ({ client, command }) => (this.mustLogIn(client) && !command.has('no_auth') ? NO_AUTH : undefined),
    });
    kernel.gates.install(GatePlace.Acl, { before: (call) => this.check(call) });
  }

  /** Whether a new client must log in before it can do anything. */
  get isLoginRequired(): boolean {
    const { isEnabled, acceptsAnyPassword } = this.users.default.profile;
    return !isEnabled || !acceptsAnyPassword;
  }

  mustLogIn(client: Client): boolean {
    client.source.isUnauthenticated = client.gates.isOn(GatePlace.Authentication) && this.isLoginRequired;
    return client.source.isUnauthenticated;
  }

  logIn(call: Call, username: string, password: Slice): void {
    const user = this.users.find(username);
    if (user?.profile.isEnabled && user.profile.acceptsPassword(password)) return this.become(call.client, user, false);
    // A copy, since a part of a string keeps the whole alive.
    const logged = Slice.fromText(username.slice(0, LONGEST_LOGGED_WORD)).toString();
    this.log.add(call.client, {
      reason: 'auth',
      context: contextOf(call),
      object: loggedWord(call, 0),
      username: logged,
    });
    throw WRONG_PASSWORD;
  }

  /** Logs in a client whose certificate names a user. If there is no such user, it stays the default one. */
  logInByCertificate(client: Client, username: string): void {
    const user = this.users.find(username);
    if (user?.profile.isEnabled) this.become(client, user, false);
    else this.log.add(client, { reason: 'tls-cert', context: 'toplevel', object: username, username });
  }

  /** Makes the client the default user, logged in only if that needs no password. */
  logOut(client: Client): void {
    this.become(client, this.users.default, this.isLoginRequired);
  }

  /** For a command that reads keys which its arguments do not name, as SORT does with BY and GET. */
  mayReadAllKeys(call: Call): boolean {
    return this.mayUseAllKeys(call, false);
  }

  mayUseAllKeys({ client, command, args }: Call, alsoWrites: boolean): boolean {
    const profile = client.user?.profile;
    if (!profile?.isRestricted) return true;
    return profile.selectors.some((selector) => selector.mayUseAllKeys(alsoWrites) && !selector.check(command, args));
  }

  private become(client: Client, user: User, mustLogIn: boolean): void {
    client.user = user;
    client.source.isUnauthenticated = mustLogIn;
    client.gates.set(GatePlace.Authentication, mustLogIn);
    client.gates.set(GatePlace.Acl, user.profile.isRestricted);
  }

  private check(call: Call): ReplyError | undefined {
    const { client, command } = call;
    const user = client.user!;
    const denial = user.profile.check(command, call.args);
    if (denial === undefined) return undefined;
    const { reason, index } = denial;
    const object = reason === 'command' ? command.name : loggedWord(call, index);
    this.log.add(client, { reason, context: contextOf(call), object, username: user.name });
    return new ReplyError(refusal(call, user, denial));
  }

  /** Closes the clients of a removed user, and those that listen to a channel which is no longer theirs. */
  private applyToClients(changed: ReadonlySet<User>): void {
    const { clients, dispatcher } = this.kernel;
    for (const client of clients.connected.values()) {
      const { user } = client;
      if (user === undefined || !changed.has(user)) continue;
      client.gates.set(GatePlace.Acl, user.profile.isRestricted);
      if (this.users.find(user.name) === user && this.mayKeepListening(client, user.profile)) continue;
      if (client === dispatcher.currentClient) client.closeAfterReply();
      else client.close();
    }
  }

  private mayKeepListening(client: Client, { isRestricted, selectors }: Profile): boolean {
    const isAllowed = (channel: Slice, isPattern: boolean): boolean =>
      selectors.some((selector) => selector.allowsChannel(channel, isPattern));
    return !isRestricted || this.allowsSubscriptions(client, isAllowed);
  }
}
