/** What the Lua debugger says: an array of status lines for each command. */
import type { ParsedReply } from '@cinnabar/resp';
import type { Context } from './connect.ts';
import { itemsOf, textOf } from './format.ts';

const END = '<endsession>';
/** The first that matches a line gives its terminal attributes. */
const COLOURS: readonly (readonly [RegExp, string])[] = [
  [/^.>.\d/, '0;33'],
  [/^..#\d/, '1;37'],
  [/<value>|<retval>/, '0;35'],
  [/<hint>/, '1;37'],
  [/<error>/, '0;31'],
  [/<reply>/, '0;36'],
  [/<redis>/, '0;32'],
  [/<debug>/, '1;37'],
];

function coloured(line: string): string {
  return `\x1b[${COLOURS.find(([pattern]) => pattern.test(line))?.[1] ?? '0;37'};49m${line}\x1b[0m`;
}

export function endsDebugging(reply: ParsedReply): boolean {
  return itemsOf(reply).some((line) => textOf(line) === END);
}

export function formatDebuggerReply(reply: ParsedReply, { output }: Context): string {
  const lines = ('items' in reply ? reply.items : [reply]).map(textOf);
  return `${lines.map((line) => (line === END ? '' : output.hasColour ? coloured(line) : line)).join('\n')}\n`;
}
