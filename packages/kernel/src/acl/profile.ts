import { createHash, timingSafeEqual } from 'node:crypto';
import type { Slice } from '@cinnabar/bytes';
import type { Command } from '../command/command.ts';
import type { CommandTable } from '../command/command-table.ts';
import type { Arguments } from '../dispatch/arguments.ts';
import { RuleError, UnclosedSelector } from './rule-error.ts';
import { type Denial, Selector } from './selector.ts';

/** Of several selectors' denials, the one that got furthest is reported. */
const PROGRESS = { command: 0, key: 1, channel: 2 };

/** What the meaning of a rule depends on. */
export interface RuleContext {
  readonly commands: CommandTable;
  /** `acl-pubsub-default` */
  readonly allowsAllChannels: boolean;
}

function sha256(password: Buffer): Buffer {
  return createHash('sha256').update(password).digest();
}

/** The hash that `>password`, `<password`, `#hash` or `!hash` names. */
function hashIn(rule: string): string {
  const text = rule.slice(1);
  if (/^[<>]/.test(rule)) return sha256(Buffer.from(text, 'latin1')).toString('hex');
  if (/^[\da-f]{64}$/.test(text)) return text;
  throw new RuleError(
    'The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters',
  );
}

/** Joins the words of each `( ... )` into one rule. */
function groupSelectors(words: readonly string[]): string[] {
  const rules: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const start = at;
    if (words[start]!.startsWith('(')) while (at < words.length && !words[at]!.endsWith(')')) at++;
    if (at === words.length) throw new UnclosedSelector(words[start]!);
    rules.push(words.slice(start, at + 1).join(' '));
  }
  return rules;
}

/** All that rules say of a user: how to log in, and what is then allowed. It never changes; `with` makes another. */
export class Profile {
  isEnabled = false;
  acceptsAnyPassword = false;
  /** SHA-256, in hexadecimal. */
  passwordHashes = new Set<string>();
  root: Selector;
  /** More selectors, any of which may allow what the root does not. */
  alternatives: Selector[] = [];
  /** Whether any request can be refused. */
  isRestricted = true;
  /** Kept so that files read back as they were written. Payloads are checked whatever it says. */
  private sanitizes = true;

  /** Disabled, and allowed nothing. */
  constructor({ allowsAllChannels }: RuleContext) {
    this.root = new Selector(allowsAllChannels);
  }

  get flags(): string[] {
    return [
      this.isEnabled ? 'on' : 'off',
      ...(this.acceptsAnyPassword ? ['nopass'] : []),
      this.sanitizes ? 'sanitize-payload' : 'skip-sanitize-payload',
    ];
  }

  get selectors(): Selector[] {
    return [this.root, ...this.alternatives];
  }

  /** Throws a `RuleError`. */
  with(words: readonly string[], context: RuleContext): Profile {
    const next: Profile = Object.assign(new Profile(context), this, {
      passwordHashes: new Set(this.passwordHashes),
      root: this.root.clone(),
      alternatives: [...this.alternatives],
    });
    for (const rule of groupSelectors(words)) {
      try {
        next.apply(rule, context);
      } catch (error) {
        if (error instanceof RuleError) error.rule = rule;
        throw error;
      }
    }
    next.isRestricted = !next.selectors.some((selector) => selector.allowsEverything);
    return next;
  }

  /** Takes the same time however much of a password is right. */
  acceptsPassword(password: Slice): boolean {
    if (this.acceptsAnyPassword) return true;
    const given = sha256(password.asBuffer());
    return [...this.passwordHashes].some((hash) => timingSafeEqual(given, Buffer.from(hash, 'hex')));
  }

  check(command: Command, args: Arguments): Denial | undefined {
    let furthest = this.root.check(command, args);
    if (furthest === undefined) return undefined;
    for (const selector of this.alternatives) {
      const denial = selector.check(command, args);
      if (denial === undefined) return undefined;
      if ((PROGRESS[denial.reason] - PROGRESS[furthest.reason] || denial.index - furthest.index) > 0) furthest = denial;
    }
    return furthest;
  }

  /** Rules that build this profile from a new one. */
  toRules(): string[] {
    return [
      ...this.flags,
      ...[...this.passwordHashes].map((hash) => `#${hash}`),
      ...this.root.toRules(),
      ...this.alternatives.map((selector) => `(${selector.toRules().join(' ')})`),
    ];
  }

  private apply(rule: string, context: RuleContext): void {
    const word = rule.toLowerCase();
    if (word === 'on' || word === 'off') this.isEnabled = word === 'on';
    else if (word === 'sanitize-payload' || word === 'skip-sanitize-payload') this.sanitizes = !word.startsWith('skip');
    else if (word === 'nopass' || word === 'resetpass') this.clearPasswords(word === 'nopass');
    else if (word === 'clearselectors') this.alternatives = [];
    else if (word === 'reset') Object.assign(this, new Profile(context));
    else if (/^[>#]/.test(rule)) this.addPassword(hashIn(rule));
    else if (/^[<!]/.test(rule)) this.removePassword(hashIn(rule));
    else if (rule.startsWith('(')) this.addSelector(rule.slice(1, -1), context);
    else if (rule !== '') this.root.apply(rule, context.commands);
  }

  private clearPasswords(acceptsAny: boolean): void {
    this.passwordHashes.clear();
    this.acceptsAnyPassword = acceptsAny;
  }

  private addPassword(hash: string): void {
    this.passwordHashes.add(hash);
    this.acceptsAnyPassword = false;
  }

  private removePassword(hash: string): void {
    if (this.passwordHashes.delete(hash)) return;
    throw new RuleError('The password you are trying to remove from the user does not exist');
  }

  private addSelector(rules: string, { commands, allowsAllChannels }: RuleContext): void {
    const selector = new Selector(allowsAllChannels);
    for (const rule of rules.match(/[^ \t]+/g) ?? []) selector.apply(rule, commands);
    this.alternatives.push(selector);
  }
}
