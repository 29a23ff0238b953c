import { Arguments, type Call, type Client, type Command, GatePlace, type Kernel } from '@cinnabar/kernel';
import { LuaError, type LuaTable, type LuaValue, MemoryGuard } from '@cinnabar/lua';
import type { Word } from '@cinnabar/resp';
import { LuaReply } from '../lua-reply.ts';
import { RecentTexts } from '../recent-texts.ts';
import { describeError } from '../runner.ts';
import type { Prepare } from './session.ts';

/** Commands that can reach keys which their arguments do not name, besides those that name none. */
const FAR_REACHING = new Set(['sort', 'sort_ro', 'move', 'copy']);

/** Copies each key to a scratch server just before a script there first uses it. */
export class KeyMirror {
  /** The script's client on the scratch server. */
  readonly client: Client;
  private readonly original: Call;
  private readonly reader: Client;
  private readonly writer: Client;
  private readonly replies = new LuaReply(new MemoryGuard(), new RecentTexts());
  /** A database's number, a space and a key. */
  private readonly copied = new Set<string>();
  private hasCopiedAll = false;

  constructor(original: Call, scratch: Kernel) {
    this.original = original;
    this.reader = original.kernel.clients.create();
    this.writer = scratch.clients.create();
    this.client = scratch.clients.create();
    this.query(this.client, 'select', original.db.index);
  }

  readonly prepare: Prepare = (nested, command) => {
    if (!this.isPermitted(nested)) return false;
    try {
      if (!this.hasCopiedAll) this.copyKeysOf(nested, command);
      return true;
    } catch (thrown) {
      if (!(thrown instanceof LuaError)) throw thrown;
      nested.reply.error(
        `ERR The debugger cannot copy a key, so use SCRIPT DEBUG SYNC (${describeError(thrown.value)})`,
      );
      return false;
    }
  };

  private copyKeysOf(nested: Call, command: Command): void {
    const keys = command.findKeys(nested.args) ?? [];
    const mayUseAnyKey = keys.length === 0 && (command.categories.includes('keyspace') || command.has('module'));
    if (mayUseAnyKey || FAR_REACHING.has(command.name)) this.copyAll();
    else if (this.select(nested.db.index)) for (const { index } of keys) this.copy(nested.args.at(index).toString());
  }

  /** Asks the real server's ACL, since the scratch server knows no users. */
  private isPermitted({ args, reply }: Call): boolean {
    const { kernel } = this.original;
    const probe = this.original.nested('script', reply);
    probe.args = args.clone();
    probe.waivedGates = ~(1 << GatePlace.Acl);
    return kernel.dispatcher.admit(probe, kernel.commands.resolve(args)) === undefined;
  }

  /** False if there is no such database. */
  private select(index: number): boolean {
    try {
      for (const client of [this.reader, this.writer]) this.query(client, 'select', index);
      return true;
    } catch (thrown) {
      if (!(thrown instanceof LuaError)) throw thrown;
      return false;
    }
  }

  private copyAll(): void {
    for (let index = 0; this.select(index); index++) {
      for (const key of (this.query(this.reader, 'keys', '*') as LuaTable).items) this.copy(key as string);
    }
    this.hasCopiedAll = true;
  }

  private copy(key: string): void {
    const { reader, writer, copied } = this;
    const name = `${reader.db.index} ${key}`;
    if (copied.has(name)) return;
    const payload = this.query(reader, 'dump', key);
    if (typeof payload === 'string') {
      const deadlineMs = Math.max(this.query(reader, 'pexpiretime', key) as number, 0);
      this.query(writer, 'restore', key, deadlineMs, payload, 'ABSTTL');
    }
    copied.add(name);
  }

  /** Runs a command as `client`, with no gate or `rename-command` in the way. Throws a `LuaError` if it fails. */
  private query(client: Client, ...words: Word[]): LuaValue {
    const { commands, dispatcher } = client.kernel;
    const call = client.call.nested('script', this.replies);
    call.args = Arguments.of(words);
    call.command = commands.findDeclared(words[0] as string)!;
    dispatcher.executor.execute(call, call.command.run);
    return this.replies.takeOrRaise();
  }
}
