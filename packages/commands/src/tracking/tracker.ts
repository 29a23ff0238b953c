import type { Client } from '@cinnabar/kernel';
import type { RespWriter } from '@cinnabar/resp';

/** Which keys a client hears of: those it reads, only those it opts in for, all it does not opt out of, or by prefix. */
export type TrackingMode = 'default' | 'optin' | 'optout' | 'bcast';

/** A client that has tracking on. */
export class Tracker {
  readonly client: Client;
  mode: TrackingMode = 'default';
  /** It is not told of its own changes. */
  isNoLoop = false;
  /** The id of the client that gets its messages, or 0. */
  redirect = 0;
  isRedirectBroken = false;
  /** CLIENT CACHING has reversed the mode's rule for the next command or transaction. */
  isExcepting = false;
  readonly prefixes = new Set<string>();

  constructor(client: Client) {
    this.client = client;
  }

  get remembersReads(): boolean {
    return this.mode !== 'bcast' && this.isExcepting === (this.mode === 'optin');
  }

  /** Starts a message, if one can be sent. The caller ends it with an array of keys, or null for all of them. */
  beginInvalidation(): RespWriter | undefined {
    const { client, redirect } = this;
    const target = redirect === 0 ? client : client.kernel.clients.connected.get(redirect);
    // One that has sent QUIT is listed until its socket has closed.
    if (target === undefined || (redirect !== 0 && !target.isOpen)) return this.reportBrokenRedirect();
    const writer = target.output.forPush();
    if (writer.protocol === 3) {
      writer.push(2);
      writer.bulkText('invalidate');
    } else if (redirect !== 0 && target.kind === 'pubsub') {
      writer.push(3);
      writer.bulkText('message');
      writer.bulkText('__redis__:invalidate');
    } else return undefined;
    return writer;
  }

  private reportBrokenRedirect(): undefined {
    const writer = this.client.output.forPush();
    this.isRedirectBroken = true;
    if (writer.protocol === 2) return;
    writer.push(2);
    writer.bulkText('tracking-redir-broken');
    writer.integer(this.redirect);
  }
}
