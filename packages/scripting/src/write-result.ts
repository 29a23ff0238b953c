/** Turns what a script returns into a reply. */
import { type Call, ReplyError } from '@cinnabar/kernel';
import { asMessage, LuaTable, type LuaValue, toLong, upToNul } from '@cinnabar/lua';
import type { Protocol } from '@cinnabar/resp';
import { errorFieldOf, errorTextOf, isCounted, lineOf } from './error-table.ts';

/** Also what ends a table that contains itself. */
const MAX_DEPTH = 1000;

export function writeError(call: Call, text: string, isAlreadyCounted: boolean): void {
  call.command.failedCalls++;
  if (isAlreadyCounted) call.reply.error(text);
  else call.kernel.dispatcher.executor.replyError(call, new ReplyError(text));
}

/** `scriptProtocol` is what `redis.setresp` chose, which decides what a boolean means. */
export function writeResult(call: Call, value: LuaValue, scriptProtocol: Protocol, depth = 0): void {
  const { reply } = call;
  if (typeof value === 'string') reply.bulkText(value);
  else if (typeof value === 'number') reply.integer(toInteger(value));
  else if (value instanceof LuaTable) {
    if (depth === MAX_DEPTH) writeError(call, 'ERR reached lua stack limit', false);
    else if (!(value.hasNodes && writeTagged(call, value, scriptProtocol, depth + 1))) {
      writeArray(call, value, scriptProtocol, depth + 1);
    }
  } else if (typeof value === 'boolean' && scriptProtocol === 3) reply.boolean(value);
  else if (value === true) reply.integer(1);
  else reply.null();
}

function toInteger(value: number): number | bigint {
  const whole = toLong(value);
  return Number.isSafeInteger(whole) ? whole : BigInt(whole);
}

/** The array ends at the first nil. */
function writeArray(call: Call, table: LuaTable, scriptProtocol: Protocol, depth: number): void {
  let length = 0;
  while (table.get(length + 1) !== undefined) length++;
  call.reply.array(length);
  for (let index = 1; index <= length && !call.reply.isDiscarding; index++) {
    writeResult(call, table.get(index), scriptProtocol, depth);
  }
}

/** Writes a table such as `{ok = "text"}` or `{map = {...}}`, if it is one. */
function writeTagged(call: Call, table: LuaTable, scriptProtocol: Protocol, depth: number): boolean {
  const { reply } = call;
  if (typeof errorFieldOf(table) === 'string') {
    writeError(call, errorTextOf(table), isCounted(table));
    return true;
  }
  const status = table.get('ok');
  if (typeof status === 'string') {
    reply.status(lineOf(status));
    return true;
  }
  const [double, bigNumber, map, set] = ['double', 'big_number', 'map', 'set'].map((tag) => table.get(tag));
  const verbatim = verbatimOf(table.get('verbatim_string'));
  if (typeof double === 'number') reply.double(double);
  else if (typeof bigNumber === 'string') reply.bigNumber(asMessage(bigNumber).replace(/[\r\n]/g, ' '));
  else if (verbatim !== undefined) reply.verbatim(verbatim.text, verbatim.format);
  else if (map instanceof LuaTable) writeEntries(call, 'map', map, scriptProtocol, depth);
  else if (set instanceof LuaTable) writeEntries(call, 'set', set, scriptProtocol, depth);
  else return false;
  return true;
}

function verbatimOf(fields: LuaValue): { text: string; format: string } | undefined {
  const [text, format] = fields instanceof LuaTable ? [fields.get('string'), fields.get('format')] : [];
  if (typeof text !== 'string' || typeof format !== 'string') return undefined;
  return { text, format: upToNul(format).slice(0, 3).padEnd(3) };
}

function writeEntries(call: Call, kind: 'map' | 'set', table: LuaTable, scriptProtocol: Protocol, depth: number): void {
  call.reply[kind](table.census().count);
  for (let at = table.advance(0); at !== 0 && !call.reply.isDiscarding; at = table.advance(at)) {
    writeResult(call, table.keyAt(at), scriptProtocol, depth);
    if (kind === 'map') writeResult(call, table.valueAt(at), scriptProtocol, depth);
  }
}
