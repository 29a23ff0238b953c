/** What any mode needs to read a reply, and the formats in which `Printer` shows one. */
import type { ParsedReply } from '@cinnabar/resp';

export type Format = 'standard' | 'raw' | 'csv' | 'json' | 'quoted-json';

export interface Style {
  format: Format;
  /** In the raw format: between the items of a reply, and after each reply. */
  itemDelimiter: string;
  replyDelimiter: string;
}

export function itemsOf(reply: ParsedReply | undefined): ParsedReply[] {
  return reply !== undefined && 'items' in reply ? reply.items : [];
}

/** The text of a reply that is not an aggregate. */
export function textOf(reply: ParsedReply | undefined): string {
  return reply !== undefined && 'text' in reply ? reply.text() : '';
}
