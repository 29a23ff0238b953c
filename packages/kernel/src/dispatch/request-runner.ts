import { bytesEqual, hashBytes, Slice } from '@cinnabar/bytes';
import { MOST_BATCHED_REQUESTS, RequestParser, RequestSource, Span } from '@cinnabar/resp';
import type { Client } from '../clients/client.ts';
import { ClientState } from '../clients/client-state.ts';
import type { Command } from '../command/command.ts';
import { ReplyError } from '../errors.ts';
import type { Kernel } from '../kernel.ts';
import { Arguments } from './arguments.ts';
import { KeyHints } from './call.ts';

/** Hashing a longer key ahead gains nothing, and is wasted if the command fails. */
const LONGEST_HINTED_KEY = 1024;

/**
 * The loop at the heart of the server: parse a batch, bring its keys into the cache together, then run it. One runner
 * serves all clients, so it must not be entered from inside a command.
 */
export class RequestRunner {
  private readonly kernel: Kernel;
  private readonly parser = new RequestParser();
  private readonly commands: (Command | undefined)[] = new Array(MOST_BATCHED_REQUESTS).fill(undefined);
  private readonly hints = new KeyHints();
  /** For looking ahead, which must leave the clients' own as they are. */
  private readonly args = new Arguments();
  private readonly source = new RequestSource();

  constructor(kernel: Kernel) {
    this.kernel = kernel;
  }

  /** Runs the whole requests in `view` until the client must wait, and returns where the unused input starts. */
  run(client: Client, view: DataView, start: number, end: number): number {
    const { parser, kernel } = this;
    kernel.dispatcher.currentClient = client;
    let at = start;
    while (at < end && client.state === ClientState.Ready) {
      parser.parse(view, at, end, client.source);
      if (parser.count === 0) {
        if (parser.error !== undefined) this.refuse(client, parser.error);
        return parser.inputStarts[0]!;
      }
      kernel.readClock();
      client.lastActiveMs = kernel.nowMs;
      this.hints.count = 0;
      this.lookAhead();
      if (this.hints.count > 1) client.db.prefetch(this.hints);
      kernel.dispatcher.executor.setInBatch(true);
      kernel.effects.borrow(parser.view);
      const ran = this.runBatch(client);
      kernel.effects.borrow(undefined);
      kernel.dispatcher.executor.setInBatch(false);
      client.commandCount += ran;
      at = parser.inputStarts[ran]!;
    }
    return at;
  }

  /** Prefetches for many clients that have a request each, as `run` does for one that has many. */
  lookAheadAcross(clients: readonly Client[]): void {
    const { parser, hints, source } = this;
    const { db } = clients[0]!;
    const scratch = new Slice();
    hints.count = 0;
    for (const client of clients) {
      const input = client.db === db ? client.input.gathered(scratch) : undefined;
      if (input === undefined) continue;
      source.neededBytes = 0;
      parser.parse(input.view, input.start, input.start + input.length, source);
      this.lookAhead();
    }
    if (hints.count > 1) db.prefetch(hints);
  }

  /** Lets go of a client's own input buffer, which may be huge. */
  release(client: Client): void {
    this.parser.release();
    this.args.release();
    if (client.state === ClientState.Ready) client.call.args.release();
  }

  /** Finds the batch's commands, and adds their keys to the hints. */
  private lookAhead(): void {
    const { parser, commands } = this;
    const { view, spans } = parser;
    const table = this.kernel.commands;
    let command: Command | undefined;
    // A pipeline tends to repeat a command, and comparing two names costs less than looking one up.
    let knownNameAt = 0;
    let knownNameLength = -1;
    for (let request = 0; request < parser.count; request++) {
      const firstSpan = parser.firstSpans[request]!;
      const nameAt = spans[firstSpan + Span.Start]!;
      const nameLength = spans[firstSpan + Span.Length]!;
      // With its CRLF, a name is long enough to compare by words.
      if (nameLength !== knownNameLength || !bytesEqual(view, nameAt, view, knownNameAt, nameLength + 2)) {
        command = table.resolve(this.args.select(parser, request));
        knownNameAt = nameAt;
        knownNameLength =
          command === undefined || command.isContainer || command.parent !== undefined ? -1 : nameLength;
      }
      commands[request] = command;
      if (command !== undefined && command.firstKey !== 0)
        this.hintKeys(command, firstSpan, parser.wordCountOf(request));
      if (command !== undefined && command.keyCountAt !== 0)
        this.hintCountedKeys(command.keyCountAt, firstSpan, parser.wordCountOf(request));
    }
  }

  /** For a command such as EVAL. A count of more than one digit is not worth reading. */
  private hintCountedKeys(countAt: number, firstSpan: number, wordCount: number): void {
    const { hints, parser } = this;
    if (countAt >= wordCount) return;
    const span = firstSpan + countAt * Span.Words;
    const count =
      parser.spans[span + Span.Length] === 1 ? parser.view.getUint8(parser.spans[span + Span.Start]!) - 0x30 : 0;
    for (let key = 1; key <= count && countAt + key < wordCount && hints.count < KeyHints.CAPACITY; key++) {
      hints.keyHashes[hints.count] = this.hashWord(span + key * Span.Words);
      hints.memberHashes[hints.count++] = 0;
    }
  }

  private hintKeys(command: Command, firstSpan: number, wordCount: number): void {
    const { hints } = this;
    const { lastKey, memberAt } = command;
    const last = lastKey < 0 ? wordCount + lastKey : Math.min(lastKey, wordCount - 1);
    for (let key = command.firstKey; key <= last && hints.count < KeyHints.CAPACITY; key += command.keyStep) {
      const hasMember = memberAt !== 0 && memberAt < wordCount;
      const keyHash = this.hashWord(firstSpan + key * Span.Words);
      // A queue or a counter gets long runs of one key, which is fetched once.
      if (!hasMember && hints.count > 0 && hints.keyHashes[hints.count - 1] === keyHash) continue;
      hints.keyHashes[hints.count] = keyHash;
      hints.memberHashes[hints.count++] = hasMember ? this.hashWord(firstSpan + memberAt * Span.Words) : 0;
    }
  }

  /** Leaves the hash beside the word, where `args.at` finds it. */
  private hashWord(span: number): number {
    const { spans, view } = this.parser;
    const length = spans[span + Span.Length]!;
    const hash = length > LONGEST_HINTED_KEY ? 0 : hashBytes(view, spans[span + Span.Start]!, length);
    spans[span + Span.Hash] = hash;
    return hash;
  }

  /** Returns how many of the requests were consumed. */
  private runBatch(client: Client): number {
    const { parser, commands } = this;
    const { dispatcher, commands: table } = this.kernel;
    const { call, output } = client;
    const { count } = parser;
    for (let request = 0; request < count; request++) {
      const args = call.args.select(parser, request);
      // An earlier command of the batch may have added this one.
      dispatcher.dispatch(call, commands[request] ?? table.resolve(args));
      if (client.state !== ClientState.Ready) return client.state === ClientState.Postponed ? request : request + 1;
      output.sendIfLarge();
    }
    return parser.count;
  }

  private refuse(client: Client, cause: string): void {
    this.kernel.log.verbose(`Protocol error (${cause}) from client ${client.id}`);
    this.kernel.dispatcher.executor.replyError(client.call, new ReplyError(`ERR Protocol error: ${cause}`), true);
    client.closeAfterReply();
  }
}
