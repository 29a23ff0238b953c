import { addInt64, Block, Slice } from '@cinnabar/bytes';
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
import { RespWriter, ServerError, toPlainReply, type Word } from '@cinnabar/resp';
import { NULL } from '@cinnabar/structures';
import { Payloads } from './dump.ts';
import { type MigrationLink, MigrationLinks } from './migration-links.ts';

const KEY_AT = 3;
const FIRST_OPTION = 6;
const DEFAULT_TIMEOUT_MS = 1000;
const HIGHEST_PORT = 65535;
const USUAL_REQUEST_BYTES = 128;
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
  if (first === undefined) return [KEY_AT];
  const places: number[] = [];
  for (let place = first; place < args.count; place++) places.push(place);
  return places;
}

function loginOf(args: Arguments, { given }: Options): Word[] | undefined {
  const both = given.get('auth2');
  const at = both ?? given.get('auth');
  if (at === undefined) return undefined;
  return both === undefined ? ['AUTH', args.text(at)] : ['AUTH', args.text(at), args.text(at + 1)];
}

/** The RESTOREs for the keys that exist, and where those keys are among the arguments. */
interface Parcel {
  readonly requests: RespWriter;
  readonly places: number[];
}

function pack({ db, args, kernel }: Call<Database>, options: Options): Parcel {
  const { nowMs } = kernel;
  const [codecs, { scratch }] = [kernel.get(Codecs), kernel.get(Payloads)];
  const restore = Slice.fromText(kernel.mode === 'cluster' ? 'RESTORE-ASKING' : 'RESTORE');
  const replaces = options.given.has('replace');
  const requests = new RespWriter();
  requests.moveTo(new Block(args.count * USUAL_REQUEST_BYTES));
  const places = keyPlaces(args, options).filter((place) => {
    const key = args.at(place);
    const entry = db.read(key);
    if (entry === NULL) return false;
    const deadline = db.deadlineOf(entry);
    requests.array(replaces ? 5 : 4);
    requests.bulk(restore);
    requests.bulk(key);
    requests.bulkInteger(deadline === undefined ? 0 : addInt64(deadline, -nowMs) || 1);
    requests.bulk(dumpValue(codecs, db.keyspace.values.of(entry), scratch));
    if (replaces) requests.bulkText('REPLACE');
    return true;
  });
  return { requests, places };
}

interface Delivery {
  /** Of the keys that the target has taken. */
  readonly places: number[];
  readonly error: ReplyError | undefined;
}

function describe(cause: unknown): ReplyError {
  return cause instanceof ServerError
    ? new ReplyError(`ERR Target instance replied with error: ${cause.message}`)
    : NO_ANSWER;
}

/** No key is sent until the login and the database are known to be right. */
async function deliver(
  link: MigrationLink,
  login: Word[] | undefined,
  database: number,
  { requests, places }: Parcel,
): Promise<Delivery> {
  const { client } = link;
  try {
    await client.connected;
  } catch {
    return { places: [], error: CANNOT_CONNECT };
  }
  try {
    if (login !== undefined) await client.call(...login);
    if (link.database !== database) await client.call('SELECT', database);
    link.database = database;
  } catch (cause) {
    return { places: [], error: describe(cause) };
  }
  const replies = await client.sendEncoded(requests.bytes, places.length);
  const taken = places.filter((_, i) => i < replies.length && replies[i]!.type !== 'error');
  const refusal = replies.find(({ type }) => type === 'error');
  return {
    places: taken,
    error: taken.length < places.length ? describe(refusal && toPlainReply(refusal)) : undefined,
  };
}

function deleteMoved(call: Call<Database>, args: Arguments, places: readonly number[]): void {
  const { db } = call;
  const deleted = places.filter((place) => {
    const key = args.at(place);
    const entry = db.write(key);
    if (entry !== NULL) db.delete(key, entry);
    return entry !== NULL;
  });
  if (deleted.length > 0 && call.isPropagating) call.propagateAll(['DEL', ...deleted.map((place) => args.at(place))]);
}

function run(call: Call<Database>): Ending {
  const { args, kernel } = call;
  const options = readOptions(args);
  if (!options.isValid) throw SYNTAX_ERROR;
  if (options.given.has('keys') && args.at(KEY_AT).length > 0) throw KEY_AND_KEYS;
  const timeoutMs = args.integer(5);
  const database = args.integerIn(4, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  const login = loginOf(args, options);
  const parcel = pack(call, options);
  if (parcel.places.length === 0) return call.reply.status('NOKEY');
  const [host, port] = [args.text(1), Number(args.text(2))];
  if (!Number.isInteger(port) || port < 1 || port > HIGHEST_PORT || !/^[!-~]+$/.test(host)) throw CANNOT_CONNECT;
  const link = kernel.get(MigrationLinks).to(host, port, timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS);
  const kept = args.clone();
  return Suspended.on(deliver(link, login, database, parcel), ({ places, error }) => {
    if (!options.given.has('copy')) deleteMoved(call, kept, places);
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
