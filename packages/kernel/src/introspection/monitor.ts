/** MONITOR. Its gate is on only while somebody watches. */
import { quote } from '@cinnabar/bytes';
import type { Client } from '../clients/client.ts';
import { commandGroup } from '../command/declaration.ts';
import { publicWords } from '../command/secrets.ts';
import type { Call } from '../dispatch/call.ts';
import { GatePlace } from '../dispatch/gates.ts';
import { ReplyError } from '../errors.ts';
import type { Kernel } from '../kernel.ts';

/** A long word is quoted a piece at a time, since the whole may not fit in a string. */
const PIECE_BYTES = 65536;

const NO_KEYSPACE = new ReplyError("ERR Replica can't interact with the keyspace");
const NOT_IN_TRANSACTION = new ReplyError("ERR MONITOR isn't allowed for DENY BLOCKING client");

/** A script is shown ahead of the commands that it runs, and a command that may wait is shown when it arrives. */
function isShownBefore({ command }: Call): boolean {
  return command.has('skip_monitor') || command.has('blocking');
}

function sourceOf({ origin, client }: Call): string {
  const endpoints = client.connection?.endpoints;
  if (origin === 'script') return 'lua';
  return endpoints?.isUnixSocket ? `unix:${endpoints.remote.replace(/:0$/, '')}` : (endpoints?.remote ?? '');
}

function writeLine(call: Call, write: (piece: string) => void): void {
  const micros = call.kernel.clock.nowMicros();
  write(`+${Math.floor(micros / 1e6)}.${String(micros % 1e6).padStart(6, '0')} [${call.db.index} ${sourceOf(call)}]`);
  for (const word of publicWords(call)) {
    write(' ');
    if (word.length <= PIECE_BYTES) write(quote(word.toString()));
    else writeLongWord(word.asBuffer(), write);
  }
  write('\r\n');
}

function writeLongWord(bytes: Buffer, write: (piece: string) => void): void {
  write('"');
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    write(quote(bytes.toString('latin1', at, at + PIECE_BYTES)).slice(1, -1));
  }
  write('"');
}

export class Monitors {
  private readonly watchers = new Set<Client>();
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.gates.install(GatePlace.Monitor, {
      before: (call) => this.admit(call),
      after: (call) => (isShownBefore(call) ? undefined : this.show(call)),
    });
    kernel.clients.released.add((client) => this.watchers.has(client) && this.setWatching(client, false));
    kernel.clients.described.add((client, fields) => {
      if (this.watchers.has(client)) fields.flags += 'O';
    });
  }

  has(client: Client): boolean {
    return this.watchers.has(client);
  }

  setWatching(client: Client, isWatching: boolean): void {
    if (isWatching) this.watchers.add(client);
    else this.watchers.delete(client);
    client.mayIdle = isWatching;
    this.kernel.gates.set(GatePlace.Monitor, this.watchers.size > 0);
  }

  private admit(call: Call): ReplyError | undefined {
    const { client, command } = call;
    if (this.has(client) && (command.isWrite || command.has('readonly') || command.has('may_replicate'))) {
      return NO_KEYSPACE;
    }
    const isRetry = client.blocked !== undefined;
    if (isShownBefore(call) && !isRetry) this.show(call);
    return undefined;
  }

  private show(call: Call): void {
    const { client, command, parent } = call;
    const isLoading = client.isReplaying && client.connection === undefined;
    if (command.has('admin') || isLoading) return;
    // A line must not land inside the reply to a watcher's own EXEC.
    const readers = [...this.watchers].filter((watcher) => watcher !== client || parent === undefined);
    writeLine(call, (piece) => {
      for (const reader of readers) if (reader.isOpen) reader.output.writer.rawText(piece);
    });
  }
}

export const monitorCommand = commandGroup('server')({
  name: 'monitor',
  summary: 'Shows every command that the server runs, apart from administrative ones.',
  arity: 1,
  flags: ['admin', 'noscript', 'loading', 'stale'],
  run(call) {
    const { client, kernel, reply } = call;
    const monitors = kernel.get(Monitors);
    if (!call.canBlock) throw NOT_IN_TRANSACTION;
    if (monitors.has(client) || client.kind === 'replica') return;
    monitors.setWatching(client, true);
    reply.ok();
  },
});
