import type { Slice } from '@cinnabar/bytes';
import {
  type Arguments,
  type Call,
  type Ending,
  keyAfter,
  keyAt,
  ReplyError,
  Suspended,
  SYNTAX_ERROR,
  secretsAfter,
} from '@cinnabar/kernel';
import { type Database, dataCommandGroup } from '@cinnabar/keyspace';
import { Codecs, dumpValue } from '@cinnabar/rdb';
import { ServerError, type Word } from '@cinnabar/resp';
import { NULL } from '@cinnabar/structures';
import { type MigrationLink, MigrationLinks } from './migration-links.ts';

const KEY_AT = 3;
const FIRST_OPTION = 6;
const DEFAULT_TIMEOUT_MS = 1000;
const HIGHEST_PORT = 65535;
const KEY_FLAGS = 'RW access delete';

const KEY_AND_KEYS = new ReplyError(
  'ERR When using MIGRATE KEYS option, the key argument must be set to the empty string',
);
const CANNOT_CONNECT = new ReplyError('IOERR error or timeout connecting to the client');
const NO_ANSWER = new ReplyError('IOERR error or timeout reading to target instance');

/** How many arguments follow each option. */
const OPTIONS = { copy: 0, replace: 0, auth: 1, auth2: 2, keys: 0 } as const;

interface Options {
  /** By option, the place of the argument after it. */
  readonly given: Map<keyof typeof OPTIONS, number>;
  readonly isValid: boolean;
}

function readOptions(args: Arguments): Options {
  const given: Options['given'] = new Map();
  const names = Object.keys(OPTIONS) as (keyof typeof OPTIONS)[];
  for (let i = FIRST_OPTION; i < args.count && !given.has('keys'); ) {
    const name = names.find((candidate) => args.is(i, candidate));
    if (name === undefined || i + OPTIONS[name] >= args.count) return { given, isValid: false };
    given.set(name, i + 1);
    i += 1 + OPTIONS[name];
  }
  return { given, isValid: true };
}

function keyPlaces(args: Arguments, { given }: Options): number[] {
  const first = given.get('keys');
  return first === undefined ? [KEY_AT] : Array.from({ length: args.count - first }, (_, i) => first + i);
}

function loginOf(args: Arguments, { given }: Options): Word[] | undefined {
  const both = given.get('auth2');
  const at = both ?? given.get('auth');
  if (at === undefined) return undefined;
  return both === undefined ? ['AUTH', args.text(at)] : ['AUTH', args.text(at), args.text(at + 1)];
}

interface Parcel {
  readonly key: Slice;
  readonly request: Word[];
}

function pack({ db, args, kernel }: Call<Database>, options: Options): Parcel[] {
  const restore = kernel.mode === 'cluster' ? 'RESTORE-ASKING' : 'RESTORE';
  return keyPlaces(args, options).flatMap((place) => {
    const entry = db.read(args.at(place));
    if (entry === NULL) return [];
    const key = args.at(place).clone();
    const deadline = db.deadlineOf(entry);
    const ttl = deadline === undefined ? 0n : BigInt(deadline) - BigInt(kernel.nowMs) || 1n;
    const payload = dumpValue(kernel.get(Codecs), db.keyspace.values.of(entry));
    return [
      { key, request: [restore, key, String(ttl), payload, ...(options.given.has('replace') ? ['REPLACE'] : [])] },
    ];
  });
}

interface Delivery {
  /** The keys that the target has taken. */
  readonly keys: Slice[];
  readonly error: ReplyError | undefined;
}

/** No key is sent until the login and the database are known to be right. */
async function deliver(
  link: MigrationLink,
  login: Word[] | undefined,
  database: number,
  parcels: Parcel[],
): Promise<Delivery> {
  const { client } = link;
  const describe = (cause: unknown): ReplyError =>
    cause instanceof ServerError
      ? new ReplyError(`ERR Target instance replied with error: ${cause.message}`)
      : NO_ANSWER;
  try {
    await client.connected;
  } catch {
    return { keys: [], error: CANNOT_CONNECT };
  }
  try {
    if (login !== undefined) await client.call(...login);
    if (link.database !== database) await client.call('SELECT', database);
    link.database = database;
  } catch (cause) {
    return { keys: [], error: describe(cause) };
  }
  const results = await Promise.allSettled(parcels.map(({ request }) => client.call(...request)));
  const failure = results.find((result) => result.status === 'rejected');
  const keys = parcels.filter((_, i) => results[i]!.status === 'fulfilled').map(({ key }) => key);
  return { keys, error: failure && describe(failure.reason) };
}

function deleteMoved(call: Call<Database>, keys: Slice[]): void {
  const { db } = call;
  const deleted = keys.filter((key) => {
    const entry = db.write(key);
    if (entry !== NULL) db.delete(key, entry);
    return entry !== NULL;
  });
  if (deleted.length > 0) call.propagateAll(['DEL', ...deleted]);
}

function run(call: Call<Database>): Ending {
  const { args, kernel } = call;
  const options = readOptions(args);
  if (!options.isValid) throw SYNTAX_ERROR;
  if (options.given.has('keys') && args.at(KEY_AT).length > 0) throw KEY_AND_KEYS;
  const timeoutMs = args.integer(5);
  const database = args.integerIn(4, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  const login = loginOf(args, options);
  const parcels = pack(call, options);
  if (parcels.length === 0) return call.reply.status('NOKEY');
  const [host, port] = [args.text(1), Number(args.text(2))];
  if (!Number.isInteger(port) || port < 1 || port > HIGHEST_PORT || !/^[!-~]+$/.test(host)) throw CANNOT_CONNECT;
  const link = kernel.get(MigrationLinks).to(host, port, timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS);
  return Suspended.on(deliver(link, login, database, parcels), ({ keys, error }) => {
    if (!options.given.has('copy')) deleteMoved(call, keys);
    if (error !== undefined) throw error;
    call.reply.ok();
  });
}

export const migrate = dataCommandGroup('generic')({
  name: 'migrate',
  summary: 'Moves keys to another server. No other command runs until it has answered or the time is up.',
  syntax:
    'host port:integer (key | "") destination-db:integer timeout:integer [COPY] [REPLACE] [AUTH password | AUTH2 username password] [KEYS key...]',
  arity: -6,
  flags: ['write'],
  categories: ['keyspace', 'dangerous'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(KEY_AT, KEY_FLAGS), keyAfter('KEYS', -2, `${KEY_FLAGS} incomplete`, { last: -1 })],
  findKeys: (args) => keyPlaces(args, readOptions(args)).map((index) => ({ index, flags: KEY_FLAGS })),
  findSecrets: secretsAfter({ auth: 1, auth2: 2 }),
  run,
});
