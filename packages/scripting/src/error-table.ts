/** A Redis error as a script sees it: the table `{err = "CODE message"}`. */
import { asMessage, hashString, LuaError, LuaTable, type LuaValue, toText, upToNul } from '@cinnabar/lua';

const ERR_HASH = hashString('err');
/** Marks an error that INFO errorstats has counted already, as its command failed. */
const IS_COUNTED = 'ignore_error_stats_update';

/** What a script's text gives as a status or an error. */
export function lineOf(text: string): string {
  return upToNul(asMessage(text));
}

/** `text` starts with its code. One that is a single word gets the code ERR. */
export function errorTable(text: string): LuaTable {
  const space = text.indexOf(' ');
  const message = text.slice(space + 1).replace(/^[\r\n]+|(?<![\r\n])[\r\n]+$/g, '');
  return LuaTable.of({ err: `${space < 0 ? 'ERR' : text.slice(0, space)} ${message}` });
}

export function countedErrorTable(text: string): LuaTable {
  const table = errorTable(text);
  table.set(IS_COUNTED, true);
  return table;
}

/** For the `redis` library to throw. */
export function apiError(message: string): LuaError {
  return new LuaError(errorTable(`ERR ${message}`));
}

export function errorFieldOf(table: LuaTable): LuaValue {
  return table.getField('err', ERR_HASH);
}

export function errorTextOf(table: LuaTable): string {
  return lineOf(toText(errorFieldOf(table)) ?? 'ERR unknown error');
}

export function isCounted(table: LuaTable): boolean {
  return table.get(IS_COUNTED) === true;
}
