/** Libraries in the RDB format, for snapshots and for FUNCTION DUMP and RESTORE: each is an opcode and its source. */
import { keywords, ReplyError, subcommandSyntaxError } from '@cinnabar/kernel';
import {
  COMMON_VERSION,
  Opcode,
  openPayload,
  RdbError,
  type RdbReader,
  RdbWriter,
  type Section,
  sealPayload,
} from '@cinnabar/rdb';
import { command } from '../running-commands.ts';
import { Scripting } from '../scripting.ts';
import { change, TO_ALL_SHARDS } from './commands.ts';
import type { Libraries } from './libraries.ts';

const POLICIES = keywords('append', 'replace', 'flush');
/** What a release candidate of Redis 7.0 wrote. */
const PREVIEW_OPCODE = 246;

function save(libraries: Libraries, writer: RdbWriter): void {
  for (const { source } of libraries.all()) {
    writer.byte(Opcode.Function);
    writer.text(source);
  }
}

export function librarySection(libraries: Libraries): Section {
  return {
    opcode: Opcode.Function,
    save: (writer) => save(libraries, writer),
    toCommands: () => libraries.all().map(({ source }) => ['FUNCTION', 'LOAD', source]),
    beginLoad() {
      const incoming = libraries.createEmpty();
      return {
        read(reader) {
          const source = reader.string().toString();
          try {
            incoming.load(source, false);
          } catch (error) {
            throw error instanceof ReplyError
              ? new RdbError(`a function library does not load (${error.text})`)
              : error;
          }
        },
        commit: (isMerging) => libraries.adopt(incoming, isMerging ? 'override' : 'flush'),
      };
    },
  };
}

function* sourcesIn(reader: RdbReader): Generator<string> {
  try {
    while (!reader.isAtEnd) {
      const opcode = reader.byte();
      if (opcode === PREVIEW_OPCODE) throw new ReplyError('ERR Pre-GA function format not supported');
      if (opcode !== Opcode.Function) throw new ReplyError('ERR given type is not a function');
      yield reader.string().toString();
    }
  } catch (error) {
    throw error instanceof ReplyError ? error : new ReplyError('ERR Failed loading library payload');
  }
}

const dump = command({
  name: 'function|dump',
  summary: 'Returns every library, as a payload for FUNCTION RESTORE.',
  arity: 2,
  flags: ['noscript'],
  run({ kernel, reply }) {
    const writer = new RdbWriter();
    save(kernel.get(Scripting).libraries, writer);
    reply.bulk(sealPayload(writer, COMMON_VERSION));
  },
});

const restore = command({
  name: 'function|restore',
  summary: 'Loads the libraries of a payload from FUNCTION DUMP.',
  syntax: 'serialized-value [FLUSH|APPEND|REPLACE]',
  arity: -3,
  flags: ['write', 'denyoom', 'noscript'],
  tips: TO_ALL_SHARDS,
  run(call) {
    const { args, reply } = call;
    if (args.count > 4) throw subcommandSyntaxError(call);
    const policy = args.count === 4 ? args.lookUp(3, POLICIES) : 'append';
    if (policy === undefined) {
      throw new ReplyError('ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.');
    }
    const payload = openPayload(args.at(2));
    if (payload === undefined) throw new ReplyError('ERR DUMP payload version or checksum are wrong');
    change(call, (libraries, limitMs) => {
      const incoming = libraries.createEmpty();
      for (const source of sourcesIn(payload.reader)) incoming.load(source, false, limitMs);
      libraries.adopt(incoming, policy);
    });
    reply.ok();
  },
});

export const storageCommands = [dump, restore];
