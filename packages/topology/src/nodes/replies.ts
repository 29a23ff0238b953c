/** Readers of the replies that describe a server. */
import type { PlainReply } from '@cinnabar/resp';

export type Fields = Readonly<Record<string, string | undefined>>;

function splitFields(text: string): Fields {
  return Object.fromEntries(
    text.split(',').flatMap((pair) => {
      const at = pair.indexOf('=');
      return at < 0 ? [] : [[pair.slice(0, at), pair.slice(at + 1)]];
    }),
  );
}

export function modeOf(info: Fields): string | undefined {
  return info.redis_mode ?? info.server_mode;
}

/** The INFO fields that are numbered, such as `db0:keys=1,expires=0` for the prefix `db`. */
export function numberedFields(info: Fields, prefix: string): Fields[] {
  return Object.entries(info)
    .filter(([name]) => name.startsWith(prefix) && /^\d+$/.test(name.slice(prefix.length)))
    .map(([, value]) => splitFields(value!));
}

export function countKeys(info: Fields): number {
  return numberedFields(info, 'db').reduce((sum, { keys }) => sum + Number(keys), 0);
}

export function countKeysOutsideDatabase0(info: Fields): number {
  return countKeys({ ...info, db0: 'keys=0' });
}

/** A list of maps, as SENTINEL MASTERS gives. */
export function parseRecords(reply: PlainReply): Fields[] {
  return (reply as string[][]).map((flat) =>
    Object.fromEntries(flat.flatMap((name, at) => (at % 2 === 0 ? [[name, flat[at + 1]]] : []))),
  );
}
