import type { Slice } from '@cinnabar/bytes';
import type { Value, ValueType } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import type { DataCall } from './call.ts';
import type { Population } from './random-members.ts';
import { beginScanReply, cursorAt, scanOptionsAt } from './scan.ts';

interface Scannable extends Value, Pick<Population, 'replyValue'> {
  /** Appends the places of about `wanted` members, and returns the next cursor. */
  scan(cursor: number, wanted: number, places: number[]): number;
  memberAt(place: number): Slice;
  /** In place of `replyValue`, where that is not a bulk string. */
  replyValueText?(reply: Reply, place: number): void;
}

/** A whole command of the form `key cursor [options]`. */
export function replyMemberScan(call: DataCall, type: ValueType<Scannable>, extra?: 'novalues'): void {
  const { db, args, reply } = call;
  const cursor = cursorAt(call, 2);
  const collection = db.find(type, args.at(1));
  if (collection === undefined) return reply.end(beginScanReply(reply, 0), 'array', 0);
  const { count: wanted, glob, omitsValues } = scanOptionsAt(call, 3, extra);
  const places: number[] = [];
  const mark = beginScanReply(reply, collection.scan(cursor, wanted, places));
  let count = 0;
  for (const place of places) {
    const member = collection.memberAt(place);
    if (glob !== undefined && !glob.matches(member)) continue;
    reply.bulk(member);
    count++;
    if (omitsValues || collection.replyValue === undefined) continue;
    if (collection.replyValueText === undefined) collection.replyValue(reply, place);
    else collection.replyValueText(reply, place);
    count++;
  }
  reply.end(mark, 'array', count);
}
