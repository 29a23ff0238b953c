/**
 * Lays out the arguments of `redis.call` as a request, ready for dispatch and for the effect stream.
 *
 * A line of a script sends much the same words each time, so each line keeps its last request, and only the words that
 * differ are written again.
 */
import { formatDouble, hashBytes, type Slice, writeLatin1 } from '@cinnabar/bytes';
import type { Arguments, Command, Kernel } from '@cinnabar/kernel';
import type { LuaValue } from '@cinnabar/lua';
import { RespWriter, Span } from '@cinnabar/resp';
import { apiError } from './error-table.ts';

/** Lines that get the same slot merely save less. */
const SLOT_COUNT = 1024;
const USUAL_WORDS = 8;
const LONGEST_LOOP_WRITE = 32;
const LARGEST_KEPT_FRAME = 2 ** 13;
const LARGEST_FRAME = 2 ** 30;

export class Request {
  command: Command | undefined = undefined;
  /** Whether `command` is flagged `noscript`. */
  isBarred = false;
  /** Whether the first word alone gives `command`, for good, and the second is a key. A module may be unloaded. */
  isPlain = false;
  readonly frame = new RespWriter();
  spans = new Int32Array(USUAL_WORDS * Span.Words);
  /** The words in `frame`, with null for the script's first key: storing a new string here costs more than copying it. */
  private readonly words: (LuaValue | null)[] = [];

  adopt(command: Command | undefined): void {
    this.command = command;
    this.isBarred = command?.has('noscript') ?? false;
    this.isPlain = command?.firstKey === 1 && command.parent === undefined && !command.has('module');
  }

  /** Returns how many of the leading words need no more work. */
  patch(words: readonly LuaValue[], key: KnownKey): number {
    const { spans, words: old } = this;
    if (words.length !== old.length) return 0;
    for (let i = 0; i < words.length; i++) {
      const word = words[i];
      if (word === old[i]) continue;
      const span = i * Span.Words;
      if (i === 0 || typeof word !== 'string' || word.length !== spans[span + Span.Length]) return i;
      const { view, bytes } = this.frame.block;
      const isKnownKey = word === key.text;
      if (isKnownKey) key.bytes.copyTo(view, spans[span + Span.Start]!);
      else if (word.length > LONGEST_LOOP_WRITE) bytes.write(word, spans[span + Span.Start]!, 'latin1');
      else writeLatin1(view, spans[span + Span.Start]!, word);
      spans[span + Span.Hash] = isKnownKey ? key.bytes.knownHash : 0;
      old[i] = isKnownKey ? null : word;
    }
    return words.length;
  }

  writeFrom(first: number, words: readonly LuaValue[]): void {
    const { frame } = this;
    if (words.length * Span.Words > this.spans.length) this.spans = new Int32Array(words.length * 2 * Span.Words);
    const { spans } = this;
    const previous = (first - 1) * Span.Words;
    frame.length = first === 0 ? 0 : spans[previous + Span.Start]! + spans[previous + Span.Length]! + 2;
    if (first === 0) frame.array(words.length);
    for (let i = first; i < words.length; i++) {
      const length = this.write(words[i]);
      spans[i * Span.Words + Span.Start] = frame.length - 2 - length;
      spans[i * Span.Words + Span.Length] = length;
      spans[i * Span.Words + Span.Hash] = 0;
      this.words[i] = words[i];
    }
    if (this.words.length > words.length) this.words.length = words.length;
  }

  /** The command would hash its key anyway; done here, it lasts for as long as the key stays the same. */
  hashKey(): void {
    const { spans } = this;
    if (spans[Span.Words + Span.Hash] !== 0) return;
    const start = spans[Span.Words + Span.Start]!;
    spans[Span.Words + Span.Hash] = hashBytes(this.frame.block.view, start, spans[Span.Words + Span.Length]!);
  }

  /** Gives the word's length. A number keeps every digit, unlike in `tostring`. */
  private write(word: LuaValue): number {
    const { frame } = this;
    if (typeof word === 'string') {
      if (frame.length + word.length > LARGEST_FRAME) throw apiError('Lua redis lib command arguments are too long');
      frame.bulkText(word);
      return word.length;
    }
    if (typeof word !== 'number') throw apiError('Lua redis lib command arguments must be strings or integers');
    if (!Number.isSafeInteger(word)) return this.write(formatDouble(word));
    const start = frame.length;
    frame.bulkInteger(word + 0);
    // Around the digits stand `$`, their count in one digit or two, and two line ends.
    const written = frame.length - start;
    return written <= 15 ? written - 6 : written - 7;
  }
}

/** The script's first key, whose bytes and hash are at hand in its own request. */
export interface KnownKey {
  text: string | undefined;
  readonly bytes: Slice;
}

export class RequestBuilder {
  private readonly kernel: Kernel;
  private readonly slots = new Array<Request | undefined>(SLOT_COUNT).fill(undefined);

  constructor(kernel: Kernel) {
    this.kernel = kernel;
  }

  /** Points `args` at the request, which is good until the next. `line` is any number that tells lines apart. */
  build(line: number, words: readonly LuaValue[], key: KnownKey, args: Arguments): Request {
    if (words.length === 0) throw apiError('Please specify at least one argument for this redis lib call');
    const slot = line & (SLOT_COUNT - 1);
    const request = this.slots[slot] ?? new Request();
    const unchanged = request.patch(words, key);
    if (unchanged < words.length) {
      // It is kept only if it is written in full, and is small.
      this.slots[slot] = undefined;
      request.writeFrom(unchanged, words);
      if (request.frame.length <= LARGEST_KEPT_FRAME) this.slots[slot] = request;
    }
    args.pointAt(request.frame.block.view, 0, request.frame.length, request.spans, 0, words.length);
    if (unchanged === 0 || !request.isPlain) {
      const command = this.kernel.commands.resolve(args);
      if (command !== request.command) request.adopt(command);
    } else if (words.length > 1) request.hashKey();
    return request;
  }
}
