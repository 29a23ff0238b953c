/** How the debugger shows values and replies. */
import { formatGeneral, quote } from '@cinnabar/bytes';
import { displayText, LuaTable, type LuaValue } from '@cinnabar/lua';

const MAX_DEPTH = 10;
/** A table that refers to itself many times would otherwise take for ever. */
const MOST_SHOWN_VALUES = 100_000;

export function showValue(root: LuaValue): string {
  let budget = MOST_SHOWN_VALUES;
  const show = (value: LuaValue, depth: number): string => {
    if (depth === MAX_DEPTH) return '<max recursion level reached! Nested table?>';
    if (typeof value === 'string') return quote(value);
    if (typeof value === 'number') return formatGeneral(value, 6);
    if (value === undefined || typeof value === 'boolean') return displayText(value);
    if (!(value instanceof LuaTable)) return `"${displayText(value).replace(': ', '@')}"`;
    const entries = [...value.entries()];
    const isList = entries.every(([key], index) => key === index + 1);
    budget -= entries.length;
    if (budget < 0) return '{...}';
    const shown = entries.map(([key, item]) => (isList ? '' : `[${show(key, depth + 1)}]=`) + show(item, depth + 1));
    return `{${shown.join('; ')}}`;
  };
  return show(root, 0);
}

/** `value` is a reply as a script gets it. */
export function showReply(value: LuaValue): string {
  if (typeof value === 'string') return quote(value);
  if (value === false) return 'NULL';
  if (value === undefined) return '(null)';
  if (!(value instanceof LuaTable)) return value === true ? '#true' : `${value}`;
  const [status, error, double, map, set] = ['ok', 'err', 'double', 'map', 'set'].map((tag) => value.get(tag));
  if (status !== undefined || error !== undefined) return quote(status === undefined ? `-${error}` : `+${status}`);
  if (double !== undefined) return `(double) ${double}`;
  if (map instanceof LuaTable) return `{${[...map.entries()].map((pair) => pair.map(showReply).join(' => '))}}`;
  if (set instanceof LuaTable) return `~(${[...set.entries()].map(([member]) => showReply(member))})`;
  return `[${[...value.entries()].map(([, element]) => showReply(element))}]`;
}
