import { parseDouble, parseInt64, type Slice } from '@cinnabar/bytes';
import {
  NOT_A_FLOAT,
  NOT_AN_INTEGER,
  ReplyError,
  type Arguments as Request,
  wrongArgumentCount,
} from '@cinnabar/kernel';
import { type Arguments, CommandError } from '../api/index.ts';
import { decodeStrictly } from './data.ts';

/** Leaves V8 room to quote or escape the text. */
const LONGEST_TEXT = 64 * 2 ** 20;
const TOO_LONG = new ReplyError('ERR argument is too long');
const NOT_UTF8 = new ReplyError('ERR argument is not valid UTF-8');

export class ArgumentCursor implements Arguments {
  position = 1;
  request: Request;

  constructor(request: Request) {
    this.request = request;
  }

  get remaining(): number {
    return this.request.count - this.position;
  }

  bytes(): Slice {
    return this.request.at(this.advance());
  }

  text(): string {
    const bytes = this.bytes();
    if (bytes.length > LONGEST_TEXT) throw TOO_LONG;
    const text = decodeStrictly(bytes);
    if (text === undefined) throw NOT_UTF8;
    return text;
  }

  keyword(): string {
    return this.request.excerpt(this.advance()).toUpperCase();
  }

  accept(keyword: string): boolean {
    const isThere = this.position >= 0 && this.request.is(this.position, keyword);
    if (isThere) this.position++;
    return isThere;
  }

  integer(min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER, error?: CommandError): number {
    const value = parseInt64(this.bytes());
    if (value === undefined) throw error ?? NOT_AN_INTEGER;
    if (value >= min && value <= max) return Number(value);
    throw error ?? new CommandError(`ERR value is out of range, must be between ${min} and ${max}`);
  }

  number(error?: CommandError): number {
    const value = parseDouble(this.bytes());
    if (Number.isNaN(value)) throw error ?? NOT_A_FLOAT;
    return value;
  }

  end(): void {
    if (this.remaining <= 0) return;
    throw new ReplyError(`ERR unknown or unsupported argument '${this.request.excerpt(this.advance())}'`);
  }

  /** Past its words, a request would read those of other clients. */
  private advance(): number {
    const { position, request } = this;
    if (position >>> 0 >= request.count) throw wrongArgumentCount(request.excerpt(0).toLowerCase());
    this.position = position + 1;
    return position;
  }
}
