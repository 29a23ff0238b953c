const GENERATED_NOTE = '<!-- Generated from the declarations by `npm run docs`. Change those, not this file. -->';

export function code(text: string): string {
  return `\`${text}\``;
}

/** Unpadded, so that a row's change stays one line. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}

export function page(...blocks: string[]): string {
  return `${[GENERATED_NOTE, ...blocks].join('\n\n')}\n`;
}

export function byName(a: { readonly name: string }, b: { readonly name: string }): number {
  return a.name < b.name ? -1 : 1;
}
