/**
 * The list of an AOF's files, as Redis 7 writes it: a base, the increments to replay after it, and the files that a
 * rewrite has replaced but that have not been deleted.
 *
 *   file appendonly.aof.2.base.rdb seq 2 type b
 *   file appendonly.aof.2.incr.aof seq 2 type i
 */
import { decodeUtf8, encodeUtf8, quoteIfNeeded, splitArguments, withoutByteOrderMark } from '@cinnabar/bytes';
import { LoadError } from '../loading.ts';

const LONGEST_LINE = 1024;

export interface Part {
  readonly name: string;
  readonly sequence: number;
}

export interface Manifest {
  readonly base: Part | undefined;
  readonly increments: readonly Part[];
  readonly history: readonly Part[];
}

export const NO_FILES: Manifest = { base: undefined, increments: [], history: [] };

/** The files that hold the data, in the order in which they are loaded. */
export function partsOf({ base, increments }: Manifest): Part[] {
  return base === undefined ? [...increments] : [base, ...increments];
}

export function formatManifest({ base, increments, history }: Manifest): Buffer {
  const linesOf = (parts: readonly Part[], type: string): string[] =>
    parts.map(({ name, sequence }) => `file ${quoteIfNeeded(encodeUtf8(name))} seq ${sequence} type ${type}\n`);
  return Buffer.from(
    [...linesOf(base ? [base] : [], 'b'), ...linesOf(history, 'h'), ...linesOf(increments, 'i')].join(''),
  );
}

/** Throws a LoadError that names `path`, the line and the cause. */
export function parseManifest(bytes: Buffer, path: string): Manifest {
  const lines = withoutByteOrderMark(bytes.toString('latin1'))
    .trimEnd()
    .split(/\r\n?|\n/);
  const parts: Record<string, Part[]> = { b: [], i: [], h: [] };
  if (lines.join('') === '') throw new LoadError(`Found an empty AOF manifest: ${path}`);
  for (const [index, line] of lines.entries()) {
    const refuse = (cause: string): LoadError => new LoadError(`${cause}, at line ${index + 1} of ${path}`);
    if (line.startsWith('#')) continue;
    const { type, ...part } = parseLine(line, refuse);
    if (!/^[bih]$/.test(type)) throw refuse('Unknown AOF file type');
    const previous = parts[type]!.at(-1);
    if (type === 'b' && previous !== undefined) throw refuse('Found duplicate base file information');
    if (type === 'i' && part.sequence <= (previous?.sequence ?? 0))
      throw refuse('Found a non-monotonic sequence number');
    parts[type]!.push(part);
  }
  return { base: parts.b![0], increments: parts.i!, history: parts.h! };
}

/** A line is pairs of a name and a value. Those that we do not know are from a later version, and are passed over. */
function parseLine(line: string, refuse: (cause: string) => LoadError): Part & { type: string } {
  const invalid = (cause: string): LoadError => refuse(`Invalid AOF manifest file format (${cause})`);
  if (line.length > LONGEST_LINE) throw refuse('The AOF manifest file contains too long line');
  const words = splitArguments(line);
  if (words === undefined) throw invalid('a quote is not closed');
  if (words.length === 0) throw invalid('a blank line');
  const values = new Map<string, string | undefined>();
  for (let i = 0; i < words.length; i += 2) values.set(words[i]!.toLowerCase(), words[i + 1]);
  if (values.size < words.length / 2) throw invalid('a name comes twice, as if two lines were joined');
  const [file, sequence = '', type] = ['file', 'seq', 'type'].map((name) => values.get(name));
  if (!file || !type || !/^0*[1-9]\d{0,14}$/.test(sequence) || words.length % 2 !== 0)
    throw invalid('expected: file NAME seq NUMBER type LETTER');
  if (/[/\\\0]/.test(file)) throw refuse("File can't be a path, just a filename");
  return { name: decodeUtf8(file), sequence: Number(sequence), type: type.toLowerCase() };
}
