import { isDeepStrictEqual } from 'node:util';
import { decodeUtf8, Slice } from '@cinnabar/bytes';
import { ConfigError, replaceFile } from '@cinnabar/config';
import { Hook } from '../hook.ts';
import type { Kernel } from '../kernel.ts';
import { aclfile, aclPubsubDefault, requirepass, userLines } from './parameters.ts';
import { Profile, type RuleContext } from './profile.ts';
import { readAclFile, readUser } from './user-file.ts';

export const DEFAULT_USER = 'default';

export interface User {
  readonly name: string;
  profile: Profile;
}

/** A server's users, kept in step with `requirepass`, the `user` lines and the ACL file. */
export class Users {
  readonly default: User;
  /** These users have new profiles, or have been removed. */
  readonly changed = new Hook<ReadonlySet<User>>();
  private readonly byName = new Map<string, User>();
  private readonly kernel: Kernel;
  private isEdited = false;

  /** Throws a `ConfigError` if the declared users are wrong. */
  constructor(kernel: Kernel) {
    const { config } = kernel;
    this.kernel = kernel;
    this.default = { name: DEFAULT_USER, profile: this.undeclaredDefault() };
    this.byName.set(DEFAULT_USER, this.default);
    // Going back to an empty `requirepass` would also remove the passwords that rules have given.
    config.afterChange(requirepass, () => this.edit(DEFAULT_USER, this.passwordRules()));
    if (config.get(aclfile) === '') this.loadLines();
    else if (config.get(userLines).length === 0) this.loadFile();
    else throw new ConfigError('Users are declared both by `user` lines and in an `aclfile`. Use one or the other.');
    this.warnIfPasswordIsOverridden();
  }

  /** In the order of their names. */
  get all(): User[] {
    return [...this.byName.keys()].sort().map((name) => this.byName.get(name)!);
  }

  find(name: string): User | undefined {
    return this.byName.get(name);
  }

  /** Applies all of the rules to a user, who is created if need be, or throws a `RuleError` and changes nothing. */
  edit(name: string, rules: readonly string[]): void {
    const { context } = this;
    const profile = (this.find(name)?.profile ?? new Profile(context)).with(rules, context);
    this.update(new Map([[name, profile]]));
  }

  /** Returns how many there were. */
  remove(names: readonly string[]): number {
    const { size } = this.byName;
    this.update(new Map(names.map((name) => [name, undefined])));
    return size - this.byName.size;
  }

  /** Each user's declaration, as ACL LIST and the ACL file have it. */
  describe(): string[] {
    return this.all.map(({ name, profile }) => ['user', name, ...profile.toRules()].join(' '));
  }

  /** Replaces every user with those of the ACL file, or throws a `ConfigError` and changes nothing. */
  loadFile(): void {
    const profiles = new Map<string, Profile | undefined>(this.all.map(({ name }) => [name, undefined]));
    const declared = readAclFile(this.path, this.context);
    this.update(new Map([...profiles.set(DEFAULT_USER, this.undeclaredDefault()), ...declared]));
    if (declared.has(DEFAULT_USER) || !this.default.profile.acceptsAnyPassword) return;
    this.kernel.log.warning('The ACL file does not declare the default user, who may do everything with no password.');
  }

  saveFile(): void {
    replaceFile(this.path, Buffer.from(`${this.describe().join('\n')}\n`, 'latin1'));
  }

  private get path(): string {
    const { config } = this.kernel;
    return config.resolvePath(config.get(aclfile));
  }

  private get context(): RuleContext {
    const { commands, config } = this.kernel;
    return { commands, allowsAllChannels: config.get(aclPubsubDefault) === 'allchannels' };
  }

  private passwordRules(): string[] {
    const password = this.kernel.config.get(requirepass).toString('latin1');
    return password === '' ? ['nopass'] : ['resetpass', `>${password}`];
  }

  private undeclaredDefault(): Profile {
    const { context } = this;
    return new Profile(context).with(['on', '~*', '&*', '+@all', ...this.passwordRules()], context);
  }

  private loadLines(): void {
    const { config } = this.kernel;
    const lines = config.get(userLines);
    const place = (name: string): string => `Error in user declaration '${decodeUtf8(name)}'`;
    this.update(new Map(lines.map((words) => [words[0]!, readUser(words, place(words[0]!), this.context)])));
    // CONFIG REWRITE leaves the lines as they were written until a user changes.
    this.isEdited = false;
    config.derive(userLines, () => (this.isEdited ? this.toLines() : lines));
  }

  /** Leaves out a default user that `requirepass` describes, since its line would override later edits of that. */
  private toLines(): string[][] {
    const implied = [DEFAULT_USER, ...this.undeclaredDefault().toRules()];
    return this.all
      .map(({ name, profile }) => [name, ...profile.toRules()])
      .filter((words) => !isDeepStrictEqual(words, implied));
  }

  private warnIfPasswordIsOverridden(): void {
    const password = this.kernel.config.get(requirepass);
    const { profile } = this.default;
    if (password.length === 0 || (!profile.acceptsAnyPassword && profile.acceptsPassword(Slice.of(password)))) return;
    this.kernel.log.warning('The setting requirepass has no effect, since the default user is declared with rules.');
  }

  /** Undefined removes a user. */
  private update(profiles: ReadonlyMap<string, Profile | undefined>): void {
    const changed = new Set<User>();
    for (const [name, profile] of profiles) {
      const user = this.find(name);
      if (user !== undefined) changed.add(user);
      if (profile === undefined) this.byName.delete(name);
      else if (user === undefined) this.byName.set(name, { name, profile });
      else user.profile = profile;
    }
    this.isEdited = true;
    if (changed.size > 0) this.changed.emit(changed);
  }
}
