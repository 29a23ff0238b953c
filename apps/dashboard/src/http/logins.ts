/**
 * Who may use the dashboard. A session is a bearer token and not a cookie: a browser sends a cookie of localhost to
 * every port there, and with requests that other sites make.
 */
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { Refusal } from '../refusal.ts';

const SESSION_MS = 24 * 3600_000;
const MOST_SESSIONS = 100;
const MOST_FAILURES = 10;
const FAILURE_WINDOW_MS = 60_000;

const newToken = (): string => randomBytes(24).toString('base64url');
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export function isSecret(given: string, secret: string | undefined): boolean {
  return secret !== undefined && timingSafeEqual(digest(given), digest(secret));
}

export class Logins {
  private readonly expiries = new Map<string, number>();
  private linkToken: string | undefined;
  private failureTimes: number[] = [];

  constructor(
    private readonly password: string | undefined,
    private readonly announceLink: (token: string) => void,
  ) {}

  issueLink(): void {
    this.linkToken = newToken();
    this.announceLink(this.linkToken);
  }

  /** Trades the password, or the token of the link, for a session. */
  logIn(secret: string): string {
    if (this.password !== undefined) this.checkPassword(secret);
    else if (isSecret(secret, this.linkToken)) this.issueLink();
    else throw new Refusal('That link has been used. The dashboard has printed a new one.', 401);
    const session = newToken();
    this.expiries.set(session, Date.now() + SESSION_MS);
    if (this.expiries.size > MOST_SESSIONS) this.logOut(this.expiries.keys().next().value!);
    return session;
  }

  logOut(session: string): void {
    this.expiries.delete(session);
  }

  isLoggedIn(session: string): boolean {
    return (this.expiries.get(session) ?? 0) > Date.now();
  }

  private checkPassword(given: string): void {
    this.failureTimes = this.failureTimes.filter((time) => time > Date.now() - FAILURE_WINDOW_MS);
    if (this.failureTimes.length >= MOST_FAILURES) throw new Refusal('Too many wrong passwords. Wait a minute.', 429);
    if (isSecret(given, this.password)) return;
    this.failureTimes.push(Date.now());
    throw new Refusal('Wrong password.', 401);
  }
}
