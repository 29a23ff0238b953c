import { formatDouble } from '@cinnabar/bytes';
import type { Arguments } from '@cinnabar/kernel';
import type { LuaValue } from '@cinnabar/lua';
import { RespWriter, Span } from '@cinnabar/resp';
import { apiError } from './error-table.ts';

const USUAL_WORDS = 64;
const LARGEST_KEPT_FRAME = 2 ** 16;
const LARGEST_FRAME = 2 ** 30;

/** Lays out the arguments of `redis.call` as a request, ready for dispatch and for the effect stream. */
export class RequestBuilder {
  private readonly frame = new RespWriter();
  private spans = new Int32Array(USUAL_WORDS * Span.Words);

  /** Points `args` at the request, which is good until the next. */
  build(words: readonly LuaValue[], args: Arguments): void {
    const { frame } = this;
    if (words.length === 0) throw apiError('Please specify at least one argument for this redis lib call');
    if (words.length * Span.Words > this.spans.length) this.spans = new Int32Array(words.length * 2 * Span.Words);
    const { spans } = this;
    frame.length = 0;
    frame.array(words.length);
    for (let i = 0; i < words.length; i++) {
      const length = this.write(words[i]);
      spans[i * Span.Words + Span.Start] = frame.length - 2 - length;
      spans[i * Span.Words + Span.Length] = length;
      spans[i * Span.Words + Span.Hash] = 0;
    }
    args.pointAt(frame.block.view, 0, frame.length, spans, 0, words.length);
  }

  /** Lets go of the memory of a large request. */
  trim(args: Arguments): void {
    if (this.frame.block.capacity <= LARGEST_KEPT_FRAME) return;
    this.frame.detach();
    args.release();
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
