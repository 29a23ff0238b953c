/** DUMP and RESTORE. */
import { addInt64, Block, type Int64, type Slice } from '@cinnabar/bytes';
import { type Call, type Kernel, keyAt, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { type Database, dataCommandGroup } from '@cinnabar/keyspace';
import { COMMON_VERSION, Codecs, dumpValue, openPayload, RdbError, typeOfByte, ValueLoader } from '@cinnabar/rdb';
import { NULL } from '@cinnabar/structures';

const command = dataCommandGroup('generic');

const BUSY_KEY = new ReplyError('BUSYKEY Target key name already exists.');
const INVALID_TTL = new ReplyError('ERR Invalid TTL value, must be >= 0');
const INVALID_IDLE_TIME = new ReplyError('ERR Invalid IDLETIME value, must be >= 0');
const INVALID_FREQUENCY = new ReplyError('ERR Invalid FREQ value, must be >= 0 and <= 255');
const INVALID_EXPIRE_TIME = new ReplyError("ERR invalid expire time in 'restore' command");
const WRONG_FOOTER = new ReplyError('ERR DUMP payload version or checksum are wrong');
const BAD_FORMAT = new ReplyError('ERR Bad data format');

const SCRATCH_BYTES = 4096;

/** What DUMP, MIGRATE and RESTORE keep from one key to the next. */
export class Payloads {
  /** A test of damaged payloads turns it off. */
  checksChecksum = true;
  /** For one payload at a time. */
  readonly scratch = { block: new Block(SCRATCH_BYTES) };
  private madeLoader: ValueLoader | undefined;
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.everySecond.add(() => {
      // Its cursors would keep freed memory alive.
      this.madeLoader = undefined;
      if (this.scratch.block.capacity > SCRATCH_BYTES) this.scratch.block = new Block(SCRATCH_BYTES);
    });
  }

  get loader(): ValueLoader {
    this.madeLoader ??= new ValueLoader(this.kernel.get(Codecs));
    return this.madeLoader;
  }

  /** A load that failed part-way may have left a cursor with something staged. */
  abandonLoad(): void {
    this.madeLoader?.discard();
    this.madeLoader = undefined;
  }
}

const dump = command({
  name: 'dump',
  summary: "Gives a key's value in the form that RESTORE takes.",
  syntax: 'key',
  arity: 2,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RO access')],
  run({ db, args, reply, kernel }) {
    const entry = db.read(args.at(1));
    if (entry === NULL) reply.null();
    else reply.bulk(dumpValue(kernel.get(Codecs), db.keyspace.values.of(entry), kernel.get(Payloads).scratch));
  },
});

interface RestoreOptions {
  mayReplace?: true;
  isAbsolute?: true;
  idleSeconds?: number;
  frequency?: number;
}

function readOptions({ args }: Call): RestoreOptions {
  const options: RestoreOptions = {};
  for (let i = 4; i < args.count; i++) {
    const hasValue = i + 1 < args.count;
    if (args.is(i, 'replace')) options.mayReplace = true;
    else if (args.is(i, 'absttl')) options.isAbsolute = true;
    else if (args.is(i, 'idletime') && hasValue && options.frequency === undefined) {
      options.idleSeconds = args.integer(++i);
      if (options.idleSeconds < 0) throw INVALID_IDLE_TIME;
    } else if (args.is(i, 'freq') && hasValue && options.idleSeconds === undefined) {
      options.frequency = args.integer(++i);
      if (options.frequency < 0 || options.frequency > 255) throw INVALID_FREQUENCY;
    } else throw SYNTAX_ERROR;
  }
  return options;
}

function readDeadline({ args, kernel }: Call, { isAbsolute }: RestoreOptions): Int64 | undefined {
  const ttl = args.int64(2);
  if (ttl < 0) throw INVALID_TTL;
  if (ttl === 0) return undefined;
  const deadline = isAbsolute ? ttl : addInt64(ttl, kernel.nowMs);
  if (deadline === undefined) throw INVALID_EXPIRE_TIME;
  return deadline;
}

/** Returns a loader that holds the payload's value. */
function loadPayload({ kernel }: Call, bytes: Slice): ValueLoader {
  const payloads = kernel.get(Payloads);
  const { checksChecksum, scratch, loader } = payloads;
  const payload = openPayload(bytes, checksChecksum, scratch.block);
  if (payload === undefined) throw WRONG_FOOTER;
  const { reader, version } = payload;
  try {
    const job = loader.read(typeOfByte(reader.byte(), version), reader);
    while (job !== undefined && !job.next().done);
    if (!loader.isEmpty) return loader;
  } catch (error) {
    if (!(error instanceof RdbError)) {
      payloads.abandonLoad();
      throw error;
    }
    kernel.log.verbose(`A RESTORE payload was refused: ${error.message}`);
  }
  payloads.abandonLoad();
  throw BAD_FORMAT;
}

function restoreKey(call: Call<Database>): void {
  const { db, args, reply } = call;
  const { expiry, access } = db.keyspace;
  const options = readOptions(call);
  const key = args.at(1);
  const old = db.write(key);
  if (old !== NULL && !options.mayReplace) throw BUSY_KEY;
  const deadline = readDeadline(call, options);
  db.keyspace.heap.expectRoom();
  const loader = loadPayload(call, args.at(3));

  if (deadline !== undefined && expiry.isImmediate(deadline)) {
    loader.discard();
    if (old === NULL) return reply.ok();
    db.delete(key, old);
    call.propagate('DEL', key);
    return reply.ok();
  }
  const formerType = db.vacate(key, old);
  const entry = loader.store(db, key, NULL, deadline);
  if (options.idleSeconds !== undefined) access.setIdleSeconds(entry, options.idleSeconds);
  if (options.frequency !== undefined) access.setFrequency(entry, options.frequency);
  db.changed(key, 'restore');
  db.notifyReplaced(key, formerType, db.typeOf(entry));
  if (call.isPropagating) {
    const rest = Array.from({ length: args.count - 3 }, (_, i) => args.at(i + 3));
    // Redis and Valkey both execute a payload only if it is of a version that they know.
    if (!isPortable(rest[0]!)) rest[0] = dumpValue(call.kernel.get(Codecs), db.keyspace.values.of(entry));
    const absolute = deadline === undefined || options.isAbsolute ? [] : ['ABSTTL'];
    call.propagateAll(['RESTORE', key, deadline ?? 0, ...rest, ...absolute]);
  }
  reply.ok();
}

function isPortable(payload: Slice): boolean {
  return openPayload(payload, false)!.version <= COMMON_VERSION;
}

const RESTORE = {
  syntax: 'key ttl:integer serialized-value [REPLACE] [ABSTTL] [IDLETIME seconds:integer] [FREQ frequency:integer]',
  arity: -4,
  categories: ['keyspace', 'dangerous'],
  keys: [keyAt(1, 'OW update')],
  run: restoreKey,
} as const;

const restore = command({
  ...RESTORE,
  name: 'restore',
  summary: 'Creates a key from what DUMP gave.',
  flags: ['write', 'denyoom'],
});

const restoreAsking = dataCommandGroup('server')({
  ...RESTORE,
  name: 'restore-asking',
  summary: 'RESTORE into a cluster slot that is being imported.',
  flags: ['write', 'denyoom', 'asking'],
});

const skipChecksums = dataCommandGroup('server')({
  name: 'debug|set-skip-checksum-validation',
  summary: "With 1, has RESTORE ignore a payload's checksum.",
  syntax: 'skip:integer',
  arity: 3,
  run({ args, kernel, reply }) {
    kernel.get(Payloads).checksChecksum = args.integer(2) === 0;
    reply.ok();
  },
});

export const dumpCommands = [dump, restore, restoreAsking, skipChecksums];
