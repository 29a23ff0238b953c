/** What FT.CREATE and FT.ALTER say of an index. */
import { Slice } from '@cinnabar/bytes';
import { type Arguments, type Bytes, CommandError } from '../api/index.ts';
import { type Path, parsePath } from '../json/path.ts';
import { DEFAULT_STOP_WORDS } from './words.ts';

const MOST_FIELDS = 1024;
const FLAGS = { TEXT: ['NOSTEM'], TAG: ['CASESENSITIVE'], NUMERIC: [] } as const;
const COMMON_FLAGS = ['SORTABLE', 'UNF', 'NOINDEX'] as const;
const UNSUPPORTED_OPTIONS = ['PHONETIC', 'WITHSUFFIXTRIE', 'INDEXEMPTY', 'INDEXMISSING'];
const OPTIONS = [...Object.values(FLAGS).flat(), ...COMMON_FLAGS, ...UNSUPPORTED_OPTIONS, 'WEIGHT', 'SEPARATOR'];

type FieldType = keyof typeof FLAGS;
type Flag = (typeof FLAGS)[FieldType][number] | (typeof COMMON_FLAGS)[number];

/** Something in a document: a hash's field, or what a path names in JSON. */
export interface Location {
  readonly identifier: string;
  readonly field: Bytes;
  readonly path: Path | undefined;
}

export interface Field extends Location {
  readonly name: string;
  readonly type: FieldType;
  readonly flags: Flag[];
  weight: number;
  /** Empty if a tag is never split. */
  separator: string;
}

export function unsupported(what: string): CommandError {
  return new CommandError(`ERR ${what} is not supported`);
}

/** A count, and so many words. */
export function readList(args: Arguments): string[] {
  return Array.from({ length: args.integer(0, args.remaining - 1) }, () => args.text());
}

/** Both languages are handled alike: Chinese is always segmented, and English always stemmed. */
export function readLanguage(args: Arguments): string {
  const language = args.keyword().toLowerCase();
  if (language !== 'english' && language !== 'chinese') throw unsupported(`the language '${language}'`);
  return language;
}

function readIsJson(args: Arguments): boolean {
  const kind = args.keyword();
  if (kind !== 'JSON' && kind !== 'HASH') throw unsupported(`ON ${kind}`);
  return kind === 'JSON';
}

/**
 * Whether `identifier AS name type` comes next, as each field does in `toCommand`. FT.ALTER can add a field whose
 * identifier is also an option of the one before. In `option as AS name` it is the identifier that is `as`.
 */
function startsNamedField(args: Arguments): boolean {
  if (args.remaining < 4) return false;
  const { position } = args;
  const [, link, name, type] = Array.from({ length: 4 }, () => args.keyword());
  args.position = position;
  return link === 'AS' && name !== 'AS' && Object.hasOwn(FLAGS, type!);
}

export class Schema {
  readonly name: string;
  readonly fields: Field[] = [];
  isJson = false;
  prefixes = [''];
  language = 'english';
  score = 1;
  stopWords = new Set(DEFAULT_STOP_WORDS.split(' '));
  skipsInitialScan = false;

  /** Reads the arguments of FT.CREATE. */
  constructor(args: Arguments) {
    this.name = args.text();
    while (!args.accept('schema')) {
      if (args.remaining === 0) throw new CommandError('ERR No schema found');
      if (args.accept('on')) this.isJson = readIsJson(args);
      else if (args.accept('prefix')) this.prefixes = readList(args);
      else if (args.accept('language')) this.language = readLanguage(args);
      else if (args.accept('score')) this.score = args.number();
      else if (args.accept('stopwords')) this.stopWords = new Set(readList(args).map((word) => word.toLowerCase()));
      else if (args.accept('skipinitialscan')) this.skipsInitialScan = true;
      else args.end();
    }
    if (this.score < 0 || this.score > 1) throw new CommandError('ERR SCORE must be between 0 and 1');
    if (this.prefixes.length === 0) this.prefixes = [''];
    this.addFields(args);
  }

  /** The FT.CREATE that gives this schema. */
  toCommand(): string[] {
    const { prefixes, stopWords } = this;
    const fields = this.fields.flatMap(({ identifier, name, type, weight, separator, flags }) => [
      ...[identifier, 'AS', name, type],
      ...(type === 'TEXT' ? ['WEIGHT', weight] : type === 'TAG' ? ['SEPARATOR', separator] : []),
      ...flags,
    ]);
    return [
      ...['FT.CREATE', this.name, 'ON', this.isJson ? 'JSON' : 'HASH', 'PREFIX', prefixes.length, ...prefixes],
      ...[
        'LANGUAGE',
        this.language,
        'SCORE',
        this.score,
        'STOPWORDS',
        stopWords.size,
        ...stopWords,
        'SCHEMA',
        ...fields,
      ],
    ].map(String);
  }

  /** Adds all the fields that the remaining arguments describe, or none. */
  addFields(args: Arguments): void {
    const all = [...this.fields];
    do {
      const field = this.readField(args);
      if (all.some(({ name }) => name === field.name))
        throw new CommandError(`Duplicate field in schema - ${field.name}`);
      // It could not be told from an option of the field before when the saved schema is read; see `startsNamedField`.
      if (all.length > 0 && field.name.toUpperCase() === 'AS' && OPTIONS.includes(field.identifier.toUpperCase()))
        throw unsupported(`naming the field '${field.identifier}' '${field.name}'`);
      if (all.push(field) > MOST_FIELDS) throw new CommandError(`ERR Schema is limited to ${MOST_FIELDS} fields`);
    } while (args.remaining > 0);
    this.fields.push(...all.slice(this.fields.length));
  }

  find(name: string): Field | undefined {
    return this.fields.find((field) => field.name === name);
  }

  mustFind(name: string): Field {
    const field = this.find(name);
    if (field === undefined) throw new CommandError(`ERR Unknown field '${name}'`);
    return field;
  }

  /** A field by its name, or else anything in the document by its identifier. */
  locate(name: string): Location {
    return this.find(name) ?? this.locationOf(name);
  }

  private locationOf(identifier: string): Location {
    return {
      identifier,
      field: Slice.fromText(identifier, 'utf8'),
      path: this.isJson ? parsePath(identifier) : undefined,
    };
  }

  private readField(args: Arguments): Field {
    const location = this.locationOf(args.text());
    const name = args.accept('as') ? args.text() : location.identifier;
    const type = args.keyword() as FieldType;
    if (!Object.hasOwn(FLAGS, type)) throw unsupported(`the type '${type}' of the field '${name}'`);
    const field: Field = { ...location, name, type, flags: [], weight: 1, separator: this.isJson ? '' : ',' };
    while (!startsNamedField(args) && this.readOption(args, field));
    if (field.weight < 0 || field.weight === Infinity)
      throw new CommandError('ERR WEIGHT must be finite, and not negative');
    if (field.separator.length > 1) throw new CommandError('ERR Tag separator must be a single character');
    return field;
  }

  /** Returns whether there was one. */
  private readOption(args: Arguments, field: Field): boolean {
    const accepts = (keyword: string): boolean => args.accept(keyword.toLowerCase());
    const { position } = args;
    const refused = UNSUPPORTED_OPTIONS.find(accepts);
    if (refused !== undefined) throw unsupported(refused);
    const flag = [...FLAGS[field.type], ...COMMON_FLAGS].find(accepts);
    if (flag !== undefined) field.flags.push(flag);
    else if (field.type === 'TEXT' && accepts('WEIGHT')) {
      // It may be the name of the next field.
      if (['AS', ...Object.keys(FLAGS)].some(accepts)) args.position = position;
      else field.weight = args.number();
    } else if (field.type === 'TAG' && accepts('SEPARATOR')) field.separator = args.text();
    return args.position > position;
  }
}
