/** Bit offsets as arguments, and strings that are long enough for them. */
import { type Int64, parseInt64, type Slice } from '@cinnabar/bytes';
import { LONGEST_BULK, ReplyError } from '@cinnabar/kernel';
import type { Database } from '@cinnabar/keyspace';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';

const BAD_OFFSET = new ReplyError('ERR bit offset is not an integer or out of range');

/** The integer that follows a one-letter prefix. It uses up `word`. */
export function integerAfterPrefix(word: Slice): Int64 | undefined {
  return parseInt64(word.set(word.view, word.start + 1, word.length - 1));
}

/** With a `fieldWidth`, "#n" is the offset of the nth such field. */
export function bitOffsetAt({ kernel, client, args }: DataCall, index: number, fieldWidth = 0): number {
  const word = args.at(index);
  const countsFields = fieldWidth > 0 && word.length > 0 && word.byteAt(0) === 0x23;
  const given = countsFields ? integerAfterPrefix(word) : parseInt64(word);
  if (typeof given !== 'number') throw BAD_OFFSET;
  const offset = countsFields ? given * fieldWidth : given;
  if (offset < 0 || offset >= 8 * (client.isReplaying ? LONGEST_BULK : kernel.clients.longestBulk)) throw BAD_OFFSET;
  return offset;
}

export function lengthOf(db: Database, entry: Pointer): number {
  return entry === NULL ? 0 : db.strings.bytesOf(entry).length;
}
