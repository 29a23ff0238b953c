/** The fields of INFO, or of a reply laid out like it. */
export function parseInfo(text: string): Readonly<Record<string, string | undefined>> {
  return Object.fromEntries(Array.from(text.matchAll(/^([^:\r\n]*):([^\r\n]*)/gm), ([, name, value]) => [name, value]));
}
